package bucket

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	defaultAttempts = 5
	// patience is for how long a busy store is asked again, unless a number of attempts is set.
	patience      = 30 * time.Second
	firstBackoff  = 50 * time.Millisecond
	maxBackoff    = 2 * time.Second
	maxRetryAfter = time.Minute
)

// A call uses a client once. It reports each step of a transfer to progress.
type call func(ctx context.Context, progress func(bytes int)) error

// request makes a call, and repeats it while that may help. It keeps its slot during the pauses,
// so that a busy store gets no more requests in its place.
func (s *store) request(ctx context.Context, operation string, do call) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
	}
	budget := retryBudget{attempts: s.attempts}
	for attempt := 1; ctx.Err() == nil; attempt++ {
		began := time.Now()
		err := s.attempt(ctx, operation, do)
		failed, ok := errors.AsType[*failure](err)
		if !ok || !budget.allowsAnother(failed.outlook, began) {
			return err
		}
		select {
		case <-time.After(max(backoff(attempt), min(failed.retryAfter, maxRetryAfter))):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// A retryBudget counts one request's failures.
type retryBudget struct {
	attempts              int // as set, or 0
	failed, interruptions int
	busySince             time.Time
}

// allowsAnother records the failure of the attempt that began at a time.
func (b *retryBudget) allowsAnother(o outlook, began time.Time) bool {
	count := &b.failed
	switch {
	case o == lasting:
		return false
	case o == busy && b.attempts == 0:
		b.busySince = cmp.Or(b.busySince, time.Now())
		return began.Sub(b.busySince) < patience
	case o == interrupted:
		count = &b.interruptions
	}
	*count++
	return *count < cmp.Or(b.attempts, defaultAttempts)
}

func backoff(attempt int) time.Duration {
	limit := min(firstBackoff<<min(attempt-1, 10), maxBackoff)
	return limit/2 + rand.N(limit/2)
}

func (s *store) attempt(ctx context.Context, operation string, do call) error {
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(s.timeout, cancel)
	defer watchdog.Stop()
	report, began := Request{Service: s.service, Operation: operation}, time.Now()
	err := do(watched, func(bytes int) {
		report.Bytes += int64(bytes)
		watchdog.Reset(s.timeout)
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

func (s *store) observe(r Request) {
	if s.observer != nil {
		s.observer(r)
	}
}
