package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"

	"github.com/magiconair/properties"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

const (
	metaDir        = ".hoodie"
	propertiesFile = metaDir + "/hoodie.properties"
	versionKey     = "hoodie.table.version"
)

// A Config is a table's hoodie.properties.
type Config struct {
	Version     int
	MergeOnRead bool
	// MetaFields reports whether rows carry all the _hoodie_* columns.
	MetaFields bool
	// KeyFields make up the record key; there are none if Hudi generates keys.
	KeyFields []string

	values      map[string]string
	metaColumns []string // those that writers fill
}

// Get returns a property, or "" if it is not set.
func (c *Config) Get(key string) string { return strings.TrimSpace(c.values[key]) }

// List returns the elements of a comma-separated property.
func (c *Config) List(key string) []string {
	var elements []string
	for element := range strings.SplitSeq(c.values[key], ",") {
		if element = strings.TrimSpace(element); element != "" {
			elements = append(elements, element)
		}
	}
	return elements
}

// All returns every property.
func (c *Config) All() map[string]string { return maps.Clone(c.values) }

func (c *Config) enabled(key string) bool { return strings.EqualFold(c.Get(key), "true") }

// hasCompletionTimes reports whether the timeline records when each instant completed. The
// same table version changed the timeline's layout and the names of log files.
func (c *Config) hasCompletionTimes() bool { return c.Version >= 8 }

// hasNativeLogs reports whether writers make logs that are whole Parquet files, or HFiles in the metadata table.
func (c *Config) hasNativeLogs() bool { return c.Version >= 10 }

// isEarly reports whether the table is of Hudi 0.10 or 0.11. Their writers may leave the key
// generator unrecorded, and name the partition of nulls "default".
func (c *Config) isEarly() bool { return c.Version < 5 }

// BuiltIndexes returns the names of the metadata table's indexes that can be read. Before table
// version 5 there are none: the metadata table was young then, and listing directories is safer.
// From version 10 there are none either, since package mdt does not read native logs.
func (c *Config) BuiltIndexes() []string {
	if c.isEarly() || c.hasNativeLogs() {
		return nil
	}
	return c.List("hoodie.table.metadata.partitions")
}

func (c *Config) timelineDir() string {
	if !c.hasCompletionTimes() {
		return metaDir
	}
	return joinWithin(metaDir, cmp.Or(c.Get("hoodie.timeline.path"), "timeline"))
}

func (c *Config) historyDir() string {
	if !c.hasCompletionTimes() {
		return joinWithin(metaDir, cmp.Or(c.Get("hoodie.archivelog.folder"), "archived"))
	}
	return joinWithin(c.timelineDir(), cmp.Or(c.Get("hoodie.timeline.history.path"), "history"))
}

// joinWithin joins dir and a path found in metadata. The result stays inside dir even if the
// path has "..".
func joinWithin(dir, name string) string { return path.Join(dir, path.Clean("/" + name)[1:]) }

// readProperties returns hoodie.properties or, while a writer is replacing that, its backup.
func readProperties(ctx context.Context, store storage.Store) ([]byte, error) {
	data, err := storage.ReadFile(ctx, store, propertiesFile)
	if bytes.Contains(data, []byte(versionKey)) {
		return data, err
	}
	if backup, err := storage.ReadFile(ctx, store, propertiesFile+".backup"); err == nil {
		return backup, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound("%s is missing, so this is not a Hudi table", propertiesFile)
	}
	return data, FileError(propertiesFile, err)
}

// parseConfig parses hoodie.properties, and refuses a table that flightd would misread.
func parseConfig(data []byte) (*Config, error) {
	parsed, err := (&properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}).LoadBytes(data)
	if err != nil {
		return nil, FileError(propertiesFile, fault.Corrupt("%w", err))
	}
	c := &Config{values: parsed.Map()}
	if c.Get("hoodie.table.name") == "" && c.Get(versionKey) == "" {
		return nil, FileError(propertiesFile, fault.Corrupt("it gives neither a name nor a version"))
	}
	version := cmp.Or(c.Get(versionKey), "0")
	if c.Version, _ = strconv.Atoi(version); c.Version < 3 || c.Version > 10 || c.Version == 7 {
		wayOut := "which Hudi can upgrade or downgrade to"
		if c.Version < 3 {
			wayOut = "and one write with Hudi 0.14 or 0.15 upgrades the table to 6; Hudi 1.1 and later refuse to"
		}
		return nil, fault.Unsupported("table version %s is not supported; flightd reads versions 3 to 6 and 8 to 10, %s", version, wayOut)
	}
	if format := cmp.Or(c.Get("hoodie.table.format"), "native"); !strings.EqualFold(format, "native") {
		return nil, fault.Unsupported("the table format %s is not supported, only Hudi's native one", format)
	}
	switch format := strings.ToUpper(c.Get("hoodie.table.base.file.format")); format {
	case "", "PARQUET", "ORC", "HFILE":
	default:
		return nil, fault.Unsupported("%s base files are not supported; rewrite the table with Parquet", format)
	}
	switch kind := strings.ToUpper(c.Get("hoodie.table.type")); kind {
	case "", "COPY_ON_WRITE":
	case "MERGE_ON_READ":
		c.MergeOnRead = true
	default:
		return nil, fault.Unsupported("the table type %s is not supported", kind)
	}
	switch layout := strings.ToLower(c.Get(layoutKey)); layout {
	case "", "default", "lsm_tree":
	default:
		return nil, fault.Unsupported("the %s %s is not supported", layoutKey, layout)
	}
	if err := c.readMetaFields(); err != nil {
		return nil, err
	}
	c.KeyFields = c.List("hoodie.table.recordkey.fields")
	return c, nil
}
