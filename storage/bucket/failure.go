package bucket

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
)

// An outlook says whether a request that failed may succeed if it is repeated.
type outlook int

const (
	lasting     outlook = iota // it will not
	passing                    // the store or the network failed
	interrupted                // the reply broke off or stalled
	busy                       // the store asks for patience
)

// A failure is why a request failed. It leaves out the reply's text, which may quote a signature.
type failure struct {
	text, advice string
	class        error // what errors.Is finds, if anything
	outlook      outlook
	retryAfter   time.Duration // how long the store asks to be left alone
}

func (f *failure) Error() string { return strings.TrimSuffix(f.text+"; "+f.advice, "; ") }
func (f *failure) Unwrap() error { return f.class }

var (
	errCutShort = &failure{text: "the store's reply was cut short", outlook: interrupted}
	errStalled  = &failure{text: "the store did not answer in time", outlook: interrupted}
	errPastEnd  = errors.New("the range lies past the end of the file")
)

var (
	busyCodes = []string{"SlowDown", "Throttling", "ThrottlingException", "RequestLimitExceeded", "ServerBusy", "OperationTimedOut"}
	// After these, the SDK has corrected its clock or gets new credentials.
	passingCodes = []string{"RequestTimeout", "RequestTimeTooSkewed", "ExpiredToken", "InvalidToken"}
)

// httpFailure describes an answer by its status, the store's own code for it, and its headers.
func httpFailure(status int, code string, header http.Header) *failure {
	f := &failure{text: strings.TrimSpace(fmt.Sprintf("the store answered %d %s", status, cmp.Or(code, http.StatusText(status))))}
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, slices.Contains(busyCodes, code):
		f.outlook, f.retryAfter = busy, retryAfter(header)
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError, slices.Contains(passingCodes, code):
		f.outlook, f.retryAfter = passing, retryAfter(header)
	}
	switch status {
	case http.StatusNotFound:
		f.class = fs.ErrNotExist
	case http.StatusRequestedRangeNotSatisfiable:
		f.class = errPastEnd
	case http.StatusUnauthorized, http.StatusForbidden:
		f.class, f.advice = fs.ErrPermission, "check the credentials, and that they may list and read"
	}
	return f
}

// retryAfter reads a pause in seconds, as a date, or in Azure's milliseconds. It may be negative.
func retryAfter(header http.Header) time.Duration {
	if n, err := strconv.ParseInt(cmp.Or(header.Get("Retry-After-Ms"), header.Get("X-Ms-Retry-After-Ms")), 10, 32); err == nil {
		return time.Duration(n) * time.Millisecond
	} else if n, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(n) * time.Second
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}

// sanitize replaces an SDK's error with one of ours. It never wraps the original, which could
// reveal a secret, or match io.EOF and be mistaken for the end of the file.
func (s *store) sanitize(err error) error {
	if errors.As(err, new(*failure)) || errors.Is(err, fault.ErrCorrupt) || errors.Is(err, errReplaced) {
		return err
	} else if answer := s.client().failure(err); answer != nil {
		return answer
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutShort
	}
	f := &failure{text: withoutSecrets(err.Error())}
	if isNetworkMishap(err) {
		f.outlook = passing
	}
	return f
}

// isNetworkMishap is false for a wrong host name or certificate, and for a search for credentials that gave up.
func isNetworkMishap(err error) bool {
	if lookUp, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookUp.IsNotFound
	}
	return errors.As(err, new(*net.OpError)) ||
		errors.As(err, new(*url.Error)) && !errors.As(err, new(*tls.CertificateVerificationError)) && !errors.Is(err, context.DeadlineExceeded)
}

// secretParts matches the user and the query of a URL.
var secretParts = regexp.MustCompile(`(://)(?:[^/\s@]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)

func withoutSecrets(text string) string { return secretParts.ReplaceAllString(text, "$1$2") }
