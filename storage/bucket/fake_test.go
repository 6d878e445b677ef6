package bucket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/storage"
)

const (
	fakePageSize = 400
	secret       = "c2VjcmV0c2VjcmV0"
)

var written = time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC)

// A fake speaks enough of each service's protocol to serve a bucket named lake.
type fake struct {
	service string
	url     string
	options Options

	mu       sync.Mutex
	objects  map[string][]byte
	requests []*http.Request
	mishaps  []mishap // for the next requests
}

// A mishap sends something in place of a good reply.
type mishap func(w http.ResponseWriter, r *http.Request, good *httptest.ResponseRecorder)

func eachService(t *testing.T, test func(*testing.T, *fake)) {
	for _, service := range []string{s3Service, gcsService, azureService} {
		t.Run(service, func(t *testing.T) { test(t, newFake(t, service)) })
	}
}

func newFake(t *testing.T, service string) *fake {
	f := &fake{service: service, objects: map[string][]byte{}}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.url = server.URL
	f.options = Options{
		S3:    S3Options{Endpoint: f.url + "/", Region: "us-east-1", AccessKeyID: "id", SecretAccessKey: secret, SessionToken: secret},
		GCS:   GCSOptions{Endpoint: f.url, Anonymous: true},
		Azure: AzureOptions{Endpoint: f.url + "/account", Account: "account", SASToken: "?sv=1&sig=" + secret},
	}
	// The SDKs are to see nothing of the machine's own settings or identity.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") || name == "STORAGE_EMULATOR_HOST" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "none"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "none"))
	f.options.HDFS = HDFSOptions{ConfigDir: hadoopConfig(t), User: "reader"}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	return f
}

func (f *fake) open(t *testing.T, prefix string) storage.Store {
	t.Helper()
	store, err := Open(t.Context(), f.service+"://lake/"+prefix, f.options)
	require.NoError(t, err)
	return store
}

func (f *fake) put(key string, content []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects[key] = content
}

func (f *fake) suffer(mishaps ...mishap) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.mishaps = mishaps
}

// taken returns the requests since it was last called.
func (f *fake) taken() []*http.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	good, send := httptest.NewRecorder(), cutAt(1)
	f.mu.Lock()
	f.answer(good, r)
	f.requests = append(f.requests, r)
	if len(f.mishaps) > 0 {
		send, f.mishaps = f.mishaps[0], f.mishaps[1:]
	}
	f.mu.Unlock()
	send(w, r, good)
}

// cutAt sends a share of the body, and hangs up unless that is all of it.
func cutAt(share float64) mishap {
	return func(w http.ResponseWriter, _ *http.Request, good *httptest.ResponseRecorder) {
		maps.Copy(w.Header(), good.Header())
		w.Header().Set("Content-Length", strconv.Itoa(good.Body.Len()))
		w.WriteHeader(good.Code)
		_, _ = w.Write(good.Body.Next(int(share * float64(good.Body.Len())))) // The client may have left.
	}
}

// failWith answers with a status, and quotes the request as real stores do.
func failWith(status int) mishap {
	return func(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
		http.Error(w, "<Error><Message>"+html.EscapeString(fmt.Sprint(r.URL, r.Header))+"</Message></Error>", status)
	}
}

func hangUp(http.ResponseWriter, *http.Request, *httptest.ResponseRecorder) {
	panic(http.ErrAbortHandler)
}

func stall(_ http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
	<-r.Context().Done()
}

func version(content []byte) string { return fmt.Sprint(1 + int64(crc32.ChecksumIEEE(content))) }

func (f *fake) answer(w *httptest.ResponseRecorder, r *http.Request) {
	root := map[string]string{s3Service: "/lake", gcsService: "/storage/v1/b/lake/o", azureService: "/account/lake"}[f.service]
	key, ok := strings.CutPrefix(r.URL.Path, root)
	key = strings.TrimPrefix(key, "/")
	content, exists := f.objects[key]
	switch query := r.URL.Query(); {
	case ok && key == "":
		f.list(w, query.Get("prefix"), query.Get("continuation-token")+query.Get("pageToken")+query.Get("marker"))
	case !ok || !exists:
		w.WriteHeader(http.StatusNotFound)
	case len(content) == 0:
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
	default:
		if azure := r.Header.Get("X-Ms-Range"); azure != "" {
			r.Header.Set("Range", azure)
		}
		w.Header().Set("ETag", strconv.Quote(version(content)))
		w.Header().Set("X-Goog-Generation", version(content))
		http.ServeContent(w, r, "", written, bytes.NewReader(content))
	}
}

func (f *fake) list(w *httptest.ResponseRecorder, prefix, after string) {
	var names []string
	for key := range f.objects {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			if name := prefix + strings.SplitAfter(rest, "/")[0]; name > after {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	var next, xml string
	if names = slices.Compact(names); len(names) > fakePageSize {
		names, next = names[:fakePageSize], names[fakePageSize-1]
	}
	var items []map[string]any
	var prefixes []string
	for _, name := range names {
		content, isDir := f.objects[name], name != prefix && strings.HasSuffix(name, "/")
		switch text := html.EscapeString(name); {
		case f.service == gcsService && isDir:
			prefixes = append(prefixes, name)
		case f.service == gcsService:
			items = append(items, map[string]any{"name": name, "size": strconv.Itoa(len(content)), "updated": written, "generation": version(content)})
		case f.service == s3Service && isDir:
			xml += "<CommonPrefixes><Prefix>" + text + "</Prefix></CommonPrefixes>"
		case f.service == s3Service:
			xml += fmt.Sprintf("<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified><ETag>%s</ETag></Contents>",
				text, len(content), written.Format(time.RFC3339), version(content))
		case isDir:
			xml += "<BlobPrefix><Name>" + text + "</Name></BlobPrefix>"
		default:
			xml += fmt.Sprintf("<Blob><Name>%s</Name><Properties><Content-Length>%d</Content-Length><Last-Modified>%s</Last-Modified><Etag>%s</Etag></Properties></Blob>",
				text, len(content), written.Format(http.TimeFormat), version(content))
		}
	}
	switch f.service {
	case s3Service:
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>%s</ListBucketResult>", next != "", next, xml)
	case gcsService:
		_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "prefixes": prefixes, "nextPageToken": next}) // It writes to memory.
	default:
		fmt.Fprintf(w, "<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", xml, next)
	}
}
