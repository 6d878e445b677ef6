package bucket

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"hudiflight/internal/fault"
)

// The services, by their usual schemes.
const (
	local        = "file"
	s3Service    = "s3"
	gcsService   = "gs"
	azureService = "azblob"
	hdfsService  = "hdfs"
)

// An address is a parsed location.
type address struct {
	service string
	bucket  string // or a name node, or a nameservice
	host    string // of an Azure account, if the location names one
	prefix  string // with no slash at either end; or a local path
}

var (
	urlForm    = regexp.MustCompile(`(?is)^([a-z][a-z0-9+.-]+)://([^/]*)(.*)$`)
	bucketForm = regexp.MustCompile(`^[\w$][\w.-]*$`)
	// hdfsForm also takes hdfs:/PATH and hdfs:///PATH, which are in the default file system.
	hdfsForm    = regexp.MustCompile(`(?is)^hdfs:(?://([^/]*)|/)(.*)$`)
	clusterForm = regexp.MustCompile(`^(([\w.-]+|\[[[:xdigit:]:.]+\])(:\d{1,5})?)?$`)
)

// parseLocation takes prefixes literally, as Hadoop and the vendors' tools do.
// Its errors do not quote the location, which may hold a secret.
func parseLocation(location string) (address, error) {
	parts := urlForm.FindStringSubmatch(location)
	switch lower := strings.ToLower(location); {
	case location == "":
		return address{}, fault.Invalid("the path is empty")
	case strings.HasPrefix(lower, "file:/"):
		return parseFileURL(location)
	case strings.HasPrefix(lower, "hdfs:/"):
		return parseHDFSURL(location)
	case parts == nil:
		return address{service: local, prefix: location}, nil
	}
	scheme, at := strings.ToLower(parts[1]), address{bucket: parts[2], prefix: path.Clean("/" + parts[3])[1:]}
	switch scheme {
	case "s3", "s3a", "s3n":
		at.service = s3Service
	case gcsService, azureService:
		at.service = scheme
	case "abfs", "abfss", "wasb", "wasbs":
		at.service = azureService
		if at.bucket, at.host, _ = strings.Cut(strings.ToLower(at.bucket), "@"); !bucketForm.MatchString(at.host) {
			endpoint := map[byte]string{'a': "dfs", 'w': "blob"}[scheme[0]]
			return address{}, fault.Invalid("write the path as %s://CONTAINER@ACCOUNT.%s.core.windows.net/PREFIX", scheme, endpoint)
		} else if strings.HasPrefix(scheme, "wasb") {
			at.host = strings.Replace(at.host, ".blob.", ".dfs.", 1) // A file has one location, however it is spelled.
		}
	case "webhdfs", "swebhdfs", "viewfs":
		return address{}, fault.Unsupported("%s:// paths are not supported; give the table's hdfs:// path", scheme)
	default:
		return address{}, fault.Unsupported("%s:// paths are not supported; use a directory, s3://, gs://, azblob://, abfss:// or hdfs://", scheme)
	}
	if !bucketForm.MatchString(at.bucket) || strings.Contains(at.prefix, "?") {
		return address{}, fault.Invalid("write a path as %s://BUCKET/PREFIX; credentials and endpoints belong in the settings", scheme)
	}
	return at, nil
}

func parseHDFSURL(location string) (address, error) {
	parts := hdfsForm.FindStringSubmatch(location)
	if !clusterForm.MatchString(parts[1]) {
		return address{}, fault.Invalid("write a path as hdfs://NAMENODE:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH; the user belongs in the settings")
	}
	return address{service: hdfsService, bucket: parts[1], prefix: path.Clean("/" + parts[2])[1:]}, nil
}

func parseFileURL(location string) (address, error) {
	u, err := url.Parse(location)
	if err == nil && (u.Host == "" || u.Host == "localhost") && !strings.ContainsAny(location, "?#") {
		return address{service: local, prefix: u.Path}, nil
	} else if plain := location[len("file:"):]; !strings.HasPrefix(plain, "//") {
		return address{service: local, prefix: plain}, nil // Hadoop writes file:/PATH, and escapes nothing.
	}
	return address{}, fault.Invalid("write a file URL as file:///PATH, or give the plain path")
}

// key returns the name of an object in the bucket. ".." cannot leave the prefix.
func (p address) key(name string) string { return path.Join(p.prefix, path.Clean("/" + name)[1:]) }

func (p address) Location(name string) string {
	if p.host != "" {
		return "abfss://" + path.Join(p.bucket+"@"+p.host, p.key(name))
	}
	return p.service + "://" + path.Join(p.bucket, p.key(name))
}

// parseEndpoint returns an endpoint's URL without a trailing slash. "" stays so.
func parseEndpoint(endpoint string) (string, error) {
	if endpoint == "" {
		return "", nil
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return "", errors.New("write the endpoint as https://HOST or http://HOST:PORT, without credentials")
	}
	return strings.TrimRight(u.String(), "/"), nil
}
