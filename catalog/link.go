package catalog

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"hudiflight/internal/fault"
)

// How long a caller waits for an answer: as long as it takes, or briefly if it has an older one.
const (
	unhurried        = time.Duration(0)
	patience         = 3 * time.Second
	patienceInOutage = 200 * time.Millisecond
)

// A link carries the calls to a metastore, and knows whether it answers.
type link struct {
	metastore Metastore
	log       *slog.Logger
	calls     singleflight.Group
	// started is set once there are answers to serve. A failure before that is the caller's to report.
	started atomic.Bool
	outage  atomic.Pointer[outage] // nil while the metastore answers
}

// An outage is the last failure of a metastore.
type outage struct {
	cause error
	at    time.Time
}

// call runs a function that asks the metastore, and notes whether it was answered.
func (l *link) call(ctx context.Context, ask func(context.Context) error) (err error) {
	defer fault.Recover(&err)
	switch err = ask(ctx); {
	case ctx.Err() != nil || errors.Is(err, context.Canceled): // The metastore may have been closed.
	case err != nil && !errors.Is(err, ErrDenied):
		err = fault.Unavailable("%w", err)
		l.noteFailure(err)
	case l.outage.Swap(nil) != nil:
		l.log.Info("the catalog answers again")
	}
	return err
}

func (l *link) noteFailure(cause error) {
	if l.outage.Swap(&outage{cause, time.Now()}) == nil && l.started.Load() {
		l.log.Warn("the catalog is down; its tables are served as they were last seen", "error", cause)
	}
}

// share is call for a question that several callers may have at once, under the same key. It goes on when they give up.
// A caller with a limit to its wait gives up sooner in an outage, and just after a failure it does not ask at all.
func (l *link) share(ctx context.Context, key string, wait time.Duration, ask func(context.Context) error) error {
	var impatient <-chan time.Time
	switch outage := l.outage.Load(); {
	case wait == unhurried:
	case outage == nil:
		impatient = time.After(wait)
	case time.Since(outage.at) < recheckAfter:
		return outage.cause
	default:
		impatient = time.After(patienceInOutage)
	}
	select {
	case result := <-l.calls.DoChan(key, func() (any, error) { return nil, l.call(context.WithoutCancel(ctx), ask) }):
		return result.Err
	case <-impatient:
		cause := fault.Unavailable("it has not answered for %s", wait.Round(time.Second))
		if outage := l.outage.Load(); outage != nil {
			cause = outage.cause
		}
		l.noteFailure(cause)
		return cause
	case <-ctx.Done():
		return ctx.Err()
	}
}
