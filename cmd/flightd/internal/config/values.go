package config

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hudiflight/catalog"
	"hudiflight/fileindex"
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

const (
	minMemory   = 256 << 20
	minKeyBytes = 16
)

// check finds the settings that make no sense together.
func (c *Config) check() error {
	switch {
	case c.Memory != 0 && c.Memory < minMemory:
		return fmt.Errorf("memory: %s is too little; give at least %s", c.Memory, Size(minMemory))
	case c.Key != "" && len(c.Key) < minKeyBytes:
		return fmt.Errorf("key: needs at least %d characters; make one with `openssl rand -hex 32`", minKeyBytes)
	case (c.TLS.Cert == "") != (c.TLS.Key == ""):
		return errors.New("tls.cert and tls.key go together; give both")
	case c.TLS.ClientCA != "" && c.TLS.Cert == "":
		return errors.New("tls.client_ca needs tls.cert and tls.key")
	case c.JWT.JWKS == "" && (c.JWT.Issuer != "" || c.JWT.Audience != ""):
		return errors.New("jwt.issuer and jwt.audience need jwt.jwks")
	}
	spellings := map[catalog.Name]string{}
	for name, settings := range c.Tables {
		folded := catalog.ParseName(strings.ToLower(name))
		if other, ok := spellings[folded]; ok {
			return fmt.Errorf("tables: %s and %s are the same table; keep one", min(name, other), max(name, other))
		}
		spellings[folded] = name
		if len(settings.Buckets.Fields) > 0 && settings.Buckets.Count == 0 {
			return fmt.Errorf("tables.%s.buckets: give the count too", name)
		}
		for _, index := range settings.DisabledIndexes {
			if err := fileindex.CheckIndexName(index); err != nil {
				return fmt.Errorf("tables.%s.disabled_indexes: %w", name, err)
			}
		}
	}
	return nil
}
