package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

const (
	maxRequests  = 128 // the most that one store has in flight
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 2 * time.Second
)

// A client is a vendor's SDK, bound to one bucket. It retries the requests that the store fails.
// Replies that break off are retried by store.request.
type client interface {
	// list returns a page of what is directly under prefix, and the token of the next.
	list(ctx context.Context, prefix, token string) (page []object, next string, err error)
	// get returns up to length bytes from offset on.
	get(ctx context.Context, key string, offset, length int64) (reply, error)
	// statusError returns the HTTP error that the store answered with, or nil if err is of another
	// kind.
	statusError(err error) *statusError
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

// A statusError is an HTTP error. It leaves out the reply's text, which may quote a signature.
type statusError struct {
	status int
	code   string
	advice string
}

func (r *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the store answered %d %s", r.status, cmp.Or(r.code, http.StatusText(r.status))))
	if r.advice != "" {
		return text + "; " + r.advice
	} else if r.Is(fs.ErrPermission) {
		return text + "; check the credentials, and that they may list and read"
	}
	return text
}

func (r *statusError) Is(target error) bool {
	return target == fs.ErrNotExist && r.status == http.StatusNotFound ||
		target == errPastEnd && r.status == http.StatusRequestedRangeNotSatisfiable ||
		target == fs.ErrPermission && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden)
}

var (
	errCutShort = errors.New("the store's reply was cut short")
	errPastEnd  = errors.New("the range lies past the end of the file")
	errStalled  = errors.New("the store did not answer in time")
	// secretParts matches the user and the query of a URL.
	secretParts = regexp.MustCompile(`(://)(?:[^/\s@]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)
)

func withoutSecrets(text string) string { return secretParts.ReplaceAllString(text, "$1$2") }

func backoff(attempt int) time.Duration {
	limit := min(firstBackoff<<min(attempt-1, 10), maxBackoff)
	return limit/2 + rand.N(limit/2)
}

// A call uses a client once. It reports each step of a transfer to progress.
type call func(ctx context.Context, progress func(bytes int)) error

// request makes a call, and repeats it if its reply breaks off or stalls.
func (s *store) request(ctx context.Context, operation string, do call) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
	}
	for attempt := 1; ctx.Err() == nil; attempt++ {
		err := s.attempt(ctx, operation, do)
		if attempt == s.options.Attempts || !errors.Is(err, errCutShort) && !errors.Is(err, errStalled) {
			return err
		}
		select {
		case <-time.After(backoff(attempt)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (s *store) attempt(ctx context.Context, operation string, do call) error {
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(s.options.Timeout, cancel)
	defer watchdog.Stop()
	report, began := Request{Service: s.service, Operation: operation}, time.Now()
	err := do(watched, func(bytes int) {
		report.Bytes += int64(bytes)
		watchdog.Reset(s.options.Timeout)
	})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case watched.Err() != nil:
		err = errStalled
	default:
		err = s.sanitize(err)
	}
	report.Duration, report.Err = time.Since(began), err
	s.observe(report)
	return err
}

// sanitize replaces an SDK's error with one of ours. It never wraps the original, which could
// reveal a secret, or match io.EOF and be mistaken for the end of the file.
func (s *store) sanitize(err error) error {
	if refused := s.client.statusError(err); refused != nil && refused.status >= http.StatusMultipleChoices {
		return refused
	} else if errors.Is(err, errCutShort) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutShort
	} else if errors.Is(err, fault.ErrCorrupt) || errors.Is(err, errReplaced) {
		return err
	}
	return errors.New(withoutSecrets(err.Error()))
}

func (s *store) observe(r Request) {
	if s.options.Observe != nil {
		s.options.Observe(r)
	}
}
