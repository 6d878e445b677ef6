// Package fault sorts errors into the few classes that callers respond to
// differently. Test for a class with errors.Is; an error of no class is a bug
// or a failure of the machine.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// The classes.
var (
	ErrInvalid     = errors.New("invalid request")
	ErrNotFound    = errors.New("not found")
	ErrForbidden   = errors.New("not allowed")
	ErrUnsupported = errors.New("unsupported")
	ErrCorrupt     = errors.New("damaged")
	ErrGone        = errors.New("no longer available")
	ErrLimit       = errors.New("limit exceeded")
	ErrUnavailable = errors.New("unavailable")
)

// ErrNoMemory is a cause of [ErrLimit]. The same query may succeed once others have ended.
var ErrNoMemory = errors.New("out of memory")

// classified attaches a class to an error without changing its message.
type classified struct{ class, cause error }

func (e classified) Error() string   { return e.cause.Error() }
func (e classified) Unwrap() []error { return []error{e.class, e.cause} }

// Invalid reports a request that is wrong whatever the tables hold.
func Invalid(format string, args ...any) error {
	return classified{ErrInvalid, fmt.Errorf(format, args...)}
}

// NotFound reports a table, path or handle that does not exist.
func NotFound(format string, args ...any) error {
	return classified{ErrNotFound, fmt.Errorf(format, args...)}
}

// Forbidden reports a request that the safety check refuses.
func Forbidden(format string, args ...any) error {
	return classified{ErrForbidden, fmt.Errorf(format, args...)}
}

// Unsupported reports well-formed input that uses a feature flightd lacks.
func Unsupported(format string, args ...any) error {
	return classified{ErrUnsupported, fmt.Errorf(format, args...)}
}

// Corrupt reports stored bytes that break their format, or a missing file.
func Corrupt(format string, args ...any) error {
	return classified{ErrCorrupt, fmt.Errorf(format, args...)}
}

// Gone reports a past state of a table that can no longer be read.
func Gone(format string, args ...any) error {
	return classified{ErrGone, fmt.Errorf(format, args...)}
}

// Limit reports input past a stated limit.
func Limit(format string, args ...any) error {
	return classified{ErrLimit, fmt.Errorf(format, args...)}
}

// Unavailable reports that a service, such as a metastore, does not answer. The same request may succeed later.
func Unavailable(format string, args ...any) error {
	return classified{ErrUnavailable, fmt.Errorf(format, args...)}
}

// Reworded returns an error that has the classes of its cause, but a message of its own.
func Reworded(cause error, format string, args ...any) error {
	return reworded{fmt.Sprintf(format, args...), cause}
}

type reworded struct {
	message string
	cause   error
}

func (e reworded) Error() string { return e.message }
func (e reworded) Unwrap() error { return e.cause }

// Recover turns a panic into *err, when deferred. Every goroutine and callback
// that touches a user's input defers it, so that a bug fails one query only.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("recovered from a panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error, please report it: %v", cause)
	}
}

// ClassGivenBy returns the class if err is the very error that one of this package's functions made,
// and nil if it only wraps one.
func ClassGivenBy(err error) error {
	made, _ := err.(classified) //nolint:errorlint // It must not unwrap.
	return made.class
}
