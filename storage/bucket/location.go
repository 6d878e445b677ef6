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
)

// An address is a parsed location.
type address struct {
	service string
	bucket  string
	host    string // of an Azure account, if the location names one
	prefix  string // with no slash at either end; or a local path
}

var (
	urlForm    = regexp.MustCompile(`(?is)^([a-z][a-z0-9+.-]+)://([^/]*)(.*)$`)
	bucketForm = regexp.MustCompile(`^[\w$][\w.-]*$`)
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
	case parts == nil:
		return address{service: local, prefix: location}, nil
	}
	scheme, at := strings.ToLower(parts[1]), address{bucket: parts[2], prefix: path.Clean("/" + parts[3])[1:]}
	switch scheme {
	case "s3", "s3a":
		at.service = s3Service
	case gcsService, azureService:
		at.service = scheme
	case "abfs", "abfss":
		at.service = azureService
		if at.bucket, at.host, _ = strings.Cut(strings.ToLower(at.bucket), "@"); !bucketForm.MatchString(at.host) {
			return address{}, fault.Invalid("write an %s:// path as %[1]s://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX", scheme)
		}
	case "hdfs", "webhdfs", "viewfs":
		return address{}, fault.Unsupported("HDFS (%s://) is not supported; mount it as a directory, or copy the tables to a bucket", scheme)
	default:
		return address{}, fault.Unsupported("%s:// paths are not supported; use a directory, s3://, gs://, azblob:// or abfss://", scheme)
	}
	if !bucketForm.MatchString(at.bucket) || strings.Contains(at.prefix, "?") {
		return address{}, fault.Invalid("write a path as %s://BUCKET/PREFIX; credentials and endpoints belong in the settings", scheme)
	}
	return at, nil
}

func parseFileURL(location string) (address, error) {
	u, err := url.Parse(location)
	if err != nil || u.Host != "" && u.Host != "localhost" || strings.ContainsAny(location, "?#") {
		return address{}, fault.Invalid("write a file URL as file:///PATH, or give the plain path")
	}
	return address{service: local, prefix: u.Path}, nil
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
