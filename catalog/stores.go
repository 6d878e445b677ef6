package catalog

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// hadoopPath matches a scheme, an authority if there is one, and a path.
var hadoopPath = regexp.MustCompile(`(?is)^([a-z][a-z0-9+.-]*):(?://([^/]*))?(/.*)?$`)

// splitLocation returns a location's bucket or file system as a URL, which is empty for this machine's, and the path in it.
func splitLocation(location string) (root, dir string) {
	parts := hadoopPath.FindStringSubmatch(location)
	if parts == nil {
		return "", location
	}
	scheme, authority, dir := strings.ToLower(parts[1]), parts[2], path.Clean("/"+parts[3])
	if scheme == "file" && (authority == "" || authority == "localhost") {
		return "", dir
	}
	return scheme + "://" + authority, dir
}

func cleanLocation(location string) string {
	root, dir := splitLocation(location)
	if dir == "" {
		return root
	}
	return root + path.Clean(dir)
}

// A storeSet opens the locations that entries name. The tables of one bucket share
// its store, and so its connections and credentials.
type storeSet struct {
	openRoot func(ctx context.Context, location string) (storage.Store, error)
	roots    sync.Map // of storage.Store, by URL
}

func (s *storeSet) open(location string) (storage.Store, error) {
	root, dir := splitLocation(location)
	switch {
	case !path.IsAbs(dir):
		return nil, fault.Invalid("its location in the catalog, %q, is neither a URL nor an absolute path; correct it there", location)
	case root == "":
		return storage.Local(dir)
	case s.openRoot == nil:
		return nil, fault.Unsupported("it is at %s, and the catalog's options have no Open", location)
	}
	store, ok := s.roots.Load(root)
	if !ok {
		opened, err := s.openRoot(context.Background(), root+"/") // The store outlives the query that first needs it.
		if err != nil {
			return nil, fmt.Errorf("opening its location in the catalog: %w", err)
		}
		store, _ = s.roots.LoadOrStore(root, opened)
	}
	return storage.Sub(store.(storage.Store), dir[1:]), nil
}
