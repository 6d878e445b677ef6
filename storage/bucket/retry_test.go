package bucket

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An ailing client fails every listing until a time.
type ailing struct {
	distantDir
	err      error
	until    time.Time
	requests int
}

func (a *ailing) list(context.Context, string, string) ([]object, string, error) {
	if a.requests++; time.Now().After(a.until) {
		return nil, "", nil
	}
	return nil, "", a.err
}

func TestHowLongFailuresAreBorne(t *testing.T) {
	slowDown, ever := httpFailure(http.StatusServiceUnavailable, "SlowDown", nil), time.Hour
	comeBack := httpFailure(http.StatusServiceUnavailable, "ServerBusy", http.Header{"Retry-After": {"10"}})
	for name, test := range map[string]struct {
		err      error
		lasts    time.Duration
		attempts int

		requests    int // or 0 for any number
		least, most time.Duration
	}{
		"short throttling":      {err: slowDown, lasts: 2 * time.Second, most: 4 * time.Second},
		"30 s of throttling":    {err: slowDown, lasts: patience - 1, most: 32 * time.Second},
		"endless throttling":    {err: slowDown, lasts: ever, least: patience, most: 32 * time.Second},
		"attempts are set":      {err: slowDown, lasts: ever, attempts: 3, requests: 3, most: time.Second},
		"Retry-After":           {err: comeBack, lasts: time.Second, requests: 2, least: 10 * time.Second, most: 10 * time.Second},
		"Retry-After, attempts": {err: comeBack, lasts: ever, attempts: 3, requests: 3, least: 20 * time.Second, most: 20 * time.Second},
		"a failing store":       {err: httpFailure(http.StatusInternalServerError, "", nil), lasts: ever, requests: 5, most: time.Second},
		"a refused connection":  {err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}, lasts: ever, requests: 5, most: time.Second},
		"a wrong host":          {err: &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}, lasts: ever, requests: 1},
		"a wrong bucket":        {err: httpFailure(http.StatusNotFound, "NoSuchBucket", nil), lasts: ever, requests: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			store := &ailing{err: test.err, until: began.Add(test.lasts)}
			_, err := storeOf(store, test.attempts).List(t.Context(), "")
			assert.Equal(t, test.lasts == ever, err != nil, "%s: %v", name, err)
			assert.WithinRange(t, time.Now(), began.Add(test.least), began.Add(test.most), name)
			if test.requests > 0 {
				assert.Equal(t, test.requests, store.requests, name)
			}
		})
	}
}

func TestNoSDKRetriesOnItsOwn(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		f.options.Attempts = 3
		f.suffer(slices.Repeat([]mishap{failWith(503), failWith(500), failWith(429)}, 9)...)
		_, err := f.open(t, "").Open(t.Context(), "f")
		require.ErrorContains(t, err, "429")
		require.Len(t, f.taken(), 3)
	})
}

func TestEachSDKPassesRetryAfterOn(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		var seen error
		f.options.Attempts, f.options.Observe = 1, func(r Request) { seen = r.Err }
		f.suffer(func(w http.ResponseWriter, r *http.Request, good *httptest.ResponseRecorder) {
			w.Header().Set("Retry-After", "7")
			failWith(503)(w, r, good)
		})
		_, err := f.open(t, "").List(t.Context(), "")
		require.Error(t, err)
		var failed *failure
		require.ErrorAs(t, seen, &failed)
		require.Equal(t, busy, failed.outlook)
		require.Equal(t, 7*time.Second, failed.retryAfter)
	})
}
