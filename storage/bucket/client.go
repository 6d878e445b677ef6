package bucket

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"hudiflight/storage"
)

// A client is a vendor's SDK, bound to one bucket. It makes each request once, and store.request
// repeats it. Making a client takes no request.
type client interface {
	// list returns a page of what is directly under prefix, and the token of the next.
	list(ctx context.Context, prefix, token string) (page []object, next string, err error)
	// get returns up to length bytes from offset on.
	get(ctx context.Context, key string, offset, length int64) (reply, error)
	// failure returns what the store answered with, or nil if err is of another kind.
	failure(err error) *failure
	// origin identifies the bucket among those of the same name at other endpoints.
	origin() string
}

// An object is an entry of a listing. Its Name is its whole key, which ends with a slash for a
// directory.
type object struct {
	storage.Entry
	version string
}

// A reply is the store's answer to a request for a range of an object.
type reply struct {
	body    io.ReadCloser
	offset  int64 // of the body
	size    int64 // of the whole object
	version string
}

// newReply reads the headers of a reply to a request for a range.
func newReply(body io.ReadCloser, contentRange string, contentLength *int64, etag string) (reply, error) {
	r := reply{body: body, size: *cmp.Or(contentLength, new(int64(unknownSize))), version: etag}
	if contentRange != "" {
		if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &r.offset, new(int64), &r.size); err != nil {
			body.Close()
			return reply{}, fmt.Errorf("the store answered with the range %q", contentRange)
		}
	}
	return r, nil
}

// value returns what an SDK's optional field holds, or zero.
func value[T any](field *T) T { return *cmp.Or(field, new(T)) }

// keepConnections lets parallel requests find their connections open.
func keepConnections(t *http.Transport) {
	t.MaxIdleConns, t.MaxIdleConnsPerHost = maxRequests, maxRequests
}
