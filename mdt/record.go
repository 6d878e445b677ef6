package mdt

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
)

// A record is one version of a key. Its value is a HoodieMetadataRecord in Avro:
//
//	optional string   for each meta column, if the schema has them
//	string            key, left blank
//	int               type
//	optional          one field for each payload, of which at most one is set
//
// Releases have only ever appended fields, so records are decoded by position,
// once the schema is known to agree.
type record struct {
	layer      *layer
	key, value []byte // without a value, the key is deleted
}

// A payload is the part of a record that one kind of index uses.
type payload int

const (
	filesPayload payload = iota
	bloomPayload
	statsPayload
	locationPayload
	secondaryPayload
)

// knownFields lists each payload's name, followed by the names of its fields.
var knownFields = [...]string{
	filesPayload:     "filesystemMetadata size isDeleted",
	bloomPayload:     "BloomFilterMetadata type timestamp bloomFilter isDeleted",
	statsPayload:     "ColumnStatsMetadata fileName columnName minValue maxValue valueCount nullCount totalSize totalUncompressedSize isDeleted isTightBound valueType",
	locationPayload:  "recordIndexMetadata partitionName fileIdHighBits fileIdLowBits fileIndex fileId instantTime fileIdEncoding position",
	secondaryPayload: "SecondaryIndexMetadata isDeleted",
}

// A layout describes the parts of the record schema that differ between Hudi releases.
type layout struct {
	metaColumns int
	fields      [len(knownFields)]int // how many each payload has; 0 if it is absent or unknown
}

func parseLayout(ctx context.Context, c *cache.Cache, text string) (*layout, error) {
	schema, err := avro.ParseCached(ctx, c, text)
	if err != nil {
		return nil, err
	}
	fields := schema.Fields()
	l := &layout{metaColumns: slices.IndexFunc(fields, func(f arrow.Field) bool { return !strings.HasPrefix(f.Name, "_hoodie_") })}
	if l.metaColumns < 0 || len(fields) < l.metaColumns+2 || fields[l.metaColumns].Name != "key" || fields[l.metaColumns+1].Name != "type" {
		return nil, fault.Unsupported("the schema is not that of a metadata table")
	}
	for i, field := range fields[l.metaColumns+2 : min(len(fields), l.metaColumns+2+len(knownFields))] {
		if entries, ok := field.Type.(*arrow.MapType); ok {
			field.Type = entries.ItemType()
		}
		names, known := []string{field.Name}, strings.Fields(knownFields[i])
		if members, ok := field.Type.(*arrow.StructType); ok {
			for _, member := range members.Fields() {
				names = append(names, member.Name)
			}
		}
		if len(names) <= len(known) && slices.Equal(names, known[:len(names)]) {
			l.fields[i] = len(names) - 1
		}
	}
	return l, nil
}

// decode calls read with a cursor at the start of a payload, and reports whether the record has
// that payload. A record without it deletes its key.
func (r record) decode(p payload, read func(c *avro.Cursor)) (bool, error) {
	if len(r.value) == 0 {
		return false, nil
	} else if r.layer.layout.fields[p] == 0 {
		return false, r.layer.withPath(fault.Unsupported("the schema of its records is not supported"))
	}
	c := avro.NewCursor(r.value)
	for range r.layer.layout.metaColumns {
		optionalBytes(c)
	}
	c.Bytes()
	c.Long()
	for range p {
		c.Index(1) // The payloads before this one must be null.
	}
	set := present(c)
	if set {
		read(c)
	}
	return set, r.layer.withPath(c.Err())
}

func present(c *avro.Cursor) bool { return c.Index(2) == 1 }

func optionalBytes(c *avro.Cursor) []byte {
	if present(c) {
		return c.Bytes()
	}
	return nil
}

// optionalLong returns -1 for null.
func optionalLong(c *avro.Cursor) int64 {
	if present(c) {
		return c.Long()
	}
	return -1
}
