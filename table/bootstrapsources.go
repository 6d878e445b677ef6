package table

import (
	"path"
	"regexp"
	"strings"

	"hudiflight/storage"
)

// BootstrapSources are the directories from which the source files of bootstrapped tables may be
// read. A table names those files by absolute paths, so whoever can write a table could otherwise
// have any file served. Tables can share one.
type BootstrapSources struct {
	stores map[string]storage.Store // by canonical location, with a slash at the end
}

// NewBootstrapSources allows the files under some directories. Each key is a directory's absolute
// path or URL as tables record it, and its store is where to read that directory: normally the
// same place, or another if the files have been moved.
func NewBootstrapSources(directories map[string]storage.Store) *BootstrapSources {
	sources := &BootstrapSources{map[string]storage.Store{}}
	for location, store := range directories {
		sources.stores[strings.TrimSuffix(canonicalLocation(location), "/")+"/"] = store
	}
	return sources
}

// find returns the store of the innermost directory that holds a location, or nil, and the
// location's name there.
func (b *BootstrapSources) find(location string) (storage.Store, string) {
	location = canonicalLocation(location)
	for end := len(location); b != nil && end > 0; end-- {
		if store := b.stores[location[:end]]; store != nil {
			return store, location[end:]
		}
	}
	return nil, ""
}

var locationForm = regexp.MustCompile(`(?s)^([A-Za-z][\w+.-]*):(?://([^/]*))?(.*)$`)

// canonicalLocation spells alike the locations that Hadoop's file systems take for the same, and
// resolves "..". Like Hadoop, it takes a path literally, without decoding it.
func canonicalLocation(location string) string {
	parts := locationForm.FindStringSubmatch(location)
	if parts == nil {
		return path.Clean(location)
	}
	scheme, host, name := strings.ToLower(parts[1]), strings.ToLower(parts[2]), path.Clean("/"+parts[3])
	switch scheme {
	case "file":
		if host == "" || host == "localhost" {
			return name
		}
	case "s3a", "s3n":
		scheme = "s3"
	case "abfs", "abfss", "wasb", "wasbs":
		scheme, host = "abfss", strings.Replace(host, ".blob.", ".dfs.", 1)
	case "hdfs":
		host = strings.TrimSuffix(host, ":8020")
	}
	return scheme + "://" + host + name
}
