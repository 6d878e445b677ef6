package policy

import (
	"context"
	"errors"
	"log/slog"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
)

var (
	// ErrMisfit is all that a user is told of an error from [Compiler.Compile].
	ErrMisfit = fault.Forbidden("it is closed to you, since your policy for it does not fit the columns that it has, or had at that time; " +
		"the server's log says why, so ask its operator to correct the policy")
	errFailsOnRow = fault.Forbidden("it is closed to you, since your policy for it fails on one of its values; " +
		"ask the server's operator to correct the policy, such as with TRY_CAST in place of CAST")
)

// A withheldError has the classes of its cause, but a message of its own.
type withheldError struct {
	message string
	cause   error
}

func (e withheldError) Error() string { return e.message }
func (e withheldError) Unwrap() error { return e.cause }

// Withhold returns an error of reading a table as a user with a policy may see it, and logs what that leaves
// out. A file's path holds its partition's values, and a decoder may quote one. It returns nil for nil.
func Withhold(log *slog.Logger, served *catalog.Table, err error) error {
	if _, done := errors.AsType[withheldError](err); done || err == nil {
		return err
	}
	message, harmless := harmlessPart(err)
	if !harmless {
		log.Warn("an error is withheld from a user with a policy", "table", served.Name.String(), "error", err)
		message = "it cannot be read, and the cause is withheld, since it may tell what your policy hides; ask the operator to look in the server's log"
	}
	return served.Error(withheldError{message, err})
}

// harmlessPart returns the message of an error that is about the request, the commits or
// the server's limits, without the names of the files that it has gathered on its way up.
func harmlessPart(err error) (message string, ok bool) {
	for _, ending := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, ending) {
			return ending.Error(), true
		}
	}
	for ; err != nil; err = errors.Unwrap(err) {
		switch fault.ClassGivenBy(err) {
		case fault.ErrInvalid, fault.ErrGone, fault.ErrLimit, fault.ErrForbidden: //nolint:errorlint // A class is never wrapped.
			return err.Error(), true
		}
	}
	return "", false
}
