package catalog

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// hadoopPath matches a scheme, an authority if there is one, and a path. It passes over keys,
// as in s3n://ID:SECRET@lake, which flightd neither uses nor may show.
var hadoopPath = regexp.MustCompile(`(?is)^([a-z][a-z0-9+.-]*):(?://(?:[^/@]*:[^/]*@)?([^/]*))?(/.*)?$`)

// cleanLocation returns an [Entry.Location] as a URL, or as a path if it is on this machine.
func cleanLocation(location string) string {
	parts := hadoopPath.FindStringSubmatch(location)
	if parts == nil {
		return location
	}
	scheme, authority, dir := strings.ToLower(parts[1]), parts[2], path.Clean("/"+parts[3])
	if scheme == "file" && (authority == "" || authority == "localhost") {
		return dir
	}
	return scheme + "://" + authority + dir
}

// openLocation opens a location that is clean.
func (c *Catalog) openLocation(location string) (storage.Store, error) {
	switch {
	case path.IsAbs(location):
		return storage.Local(location)
	case !hadoopPath.MatchString(location):
		return nil, fault.Invalid("its location in the catalog, %q, is neither a URL nor an absolute path; correct it there", location)
	case c.options.Open == nil:
		return nil, fault.Unsupported("it is at %s, and the catalog's options have no Open", location)
	}
	store, err := c.options.Open(context.Background(), location) // The store outlives the query that first needs it.
	if err != nil {
		return nil, fmt.Errorf("opening its location in the catalog: %w", err)
	}
	return store, nil
}
