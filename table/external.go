package table

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// Apache XTable makes a Hudi table out of the files of a Delta Lake or Iceberg table. Hudi calls
// those external. They keep their names in storage, and commits and the metadata table call them
//
//	<name>_<instant>_hudiext
//	<name>_<instant>_fg%3D<directory>_hudiext    for a file in a directory below its partition
const (
	externalSuffix  = "_hudiext"
	directoryMarker = "_fg%3D"
	xtableKey       = "XTABLE_METADATA" // in a commit's extra metadata
)

// parseExternalFile is [parseFile] for a name that had externalSuffix.
func parseExternalFile(partition, name string) (fileID string, file File) {
	name, escaped, _ := strings.Cut(name, directoryMarker)
	directory, err := url.PathUnescape(escaped)
	if name, file.Instant = cutLast(name, "_"); err != nil || name == "" || !isInstant(file.Instant) {
		return "", File{}
	}
	name = path.Join(directory, name)
	file.Path, file.external = path.Join(partition, name), true
	return externalFileID(name), file
}

var hudiFileName = regexp.MustCompile(`^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}-\d)_[0-9a-fA-F-]+_\d+\.`)

// externalFileID returns the ID of an external file's group, which is its name. XTable calls a
// file that Hudi once wrote sometimes by its name and sometimes by its first ID, which stands for both here.
func externalFileID(name string) string {
	if parts := hudiFileName.FindStringSubmatch(name); parts != nil {
		return parts[1]
	}
	return name
}

// identifyExternalFiles gives a commit's external files the IDs that [parseFile] does, and
// reports whether the commit is about such files.
func identifyExternalFiles(c *Commit) bool {
	_, external := c.Extra[xtableKey]
	for _, writes := range c.Writes {
		for i, write := range writes {
			if strings.HasSuffix(write.Path, externalSuffix) {
				writes[i].FileID, _, _ = ParseFileName(path.Base(write.Path))
				external = true
			}
		}
	}
	if external {
		for _, ids := range c.Replaced {
			for i, id := range ids {
				ids[i] = externalFileID(id)
			}
		}
	}
	return external
}

// IsExternal reports whether the file belongs to a table of another format, such as Delta Lake.
// See [Snapshot.ExternalSchema] and [Snapshot.OmittedValue] for how to read it.
func (f *File) IsExternal() bool { return f.external }

// Version tells apart, in cache keys, the files that have had one path. It is "" for Hudi's own
// files, whose names never recur.
func (f *File) Version() string {
	if f.external {
		return f.Instant
	}
	return ""
}

// outlives reports whether a base file, which may be nil, is live although its group was replaced
// at an instant. The other format can add again a file that it removed, as Delta's RESTORE does.
func (f *File) outlives(replacedAt string) bool {
	return f != nil && f.external && f.Instant >= replacedAt
}

// HasExternalFiles reports whether the table is made of external files. Listing its directories is
// then of no use: their names tell neither when they were added nor whether they have been removed.
func (s *Snapshot) HasExternalFiles() bool { return s.partitioning.external }

func (t *Timeline) hasExternalFiles() bool {
	return slices.ContainsFunc(t.commits, func(c *Commit) bool { return c.external })
}

// StatisticsHold reports whether the metadata table's statistics of a column can be relied on.
// Those of external files are copied from the other format. That rounds the bounds of text and
// times and leaves out NaN, and where it goes by field IDs, a name may have been another column's.
func (s *Snapshot) StatisticsHold(column arrow.Field) bool {
	return !s.HasExternalFiles() || arrow.IsInteger(column.Type.ID()) && s.schema.numbered == nil
}

// namedSegments returns for each field the segment of a path that has the form field=value, or "".
// Other formats add segments of their own, such as a hash, or ts_day=2024-01-31 for a field ts.
func (p *partitioning) namedSegments(dir string) []string {
	texts, named := make([]string, len(p.fields)), false
	for segment := range strings.SplitSeq(dir, "/") {
		name, _, hasName := strings.Cut(segment, "=")
		if named && !hasName { // A value may have a slash that was not escaped.
			return make([]string, len(p.fields))
		} else if named = hasName; !hasName {
			continue
		}
		if at := slices.IndexFunc(p.fields, func(f partitionField) bool { return f.name == name }); at >= 0 {
			texts[at] = segment
		}
	}
	return texts
}
