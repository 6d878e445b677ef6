package config

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A Path is a file's name or a URL. A relative name in the configuration file is relative to that file.
type Path string

// A Secret does not show when it is printed or logged.
type Secret string

// String hides the secret.
func (Secret) String() string { return "(secret)" }

// MarshalText hides the secret.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// A Size is a number of bytes, spelled as in 512MiB or 2 GB.
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	// The library would drop a decimal comma, and read 1,5GB as 15 GB.
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size such as 512MiB or 1.5GB", text)
	}
	*s = Size(bytes)
	return nil
}

func (s Size) String() string {
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(s)))
}

// A Zone is a time zone. Its location is nil when none was given.
type Zone struct{ Location *time.Location }

// UnmarshalText reads a zone's name, or an offset such as +09:00.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if at, err := time.Parse("Z07:00", name); err == nil {
		_, offset := at.Zone()
		z.Location = time.FixedZone(name, offset)
		return nil
	}
	if strings.EqualFold(name, "UTC") {
		name = "UTC"
	}
	if z.Location, err = time.LoadLocation(name); err != nil {
		return fmt.Errorf("%q is not a time zone such as Asia/Tokyo (with its capitals), UTC or +09:00", text)
	}
	return nil
}
