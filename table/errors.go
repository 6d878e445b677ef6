package table

import (
	"errors"
	"fmt"
	"io/fs"

	"hudiflight/internal/fault"
)

// The classes of error that flightd's packages return. Test with [errors.Is].
var (
	ErrInvalid     = fault.ErrInvalid     // the request is wrong
	ErrNotFound    = fault.ErrNotFound    // there is no such table
	ErrUnsupported = fault.ErrUnsupported // the table uses a feature that flightd lacks
	ErrCorrupt     = fault.ErrCorrupt     // a file is damaged or missing
	ErrGone        = fault.ErrGone        // a past state can no longer be read
)

// FileError adds to an error the name of the file that it is about, relative to the table, and
// advice if the file is missing or damaged. It returns nil for nil.
func FileError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return missingFile{name}
	case errors.Is(err, fault.ErrCorrupt):
		return fmt.Errorf("%s is damaged: %w; restore the file from a backup", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

type missingFile struct{ name string }

func (e missingFile) Unwrap() []error { return []error{fault.ErrCorrupt, fs.ErrNotExist} }

func (e missingFile) Error() string {
	return e.name + " is missing; if the cleaner removed it during the query, run the query again, or else restore the file from a backup"
}
