package mdt

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/format/avro"
)

// RecordSchema returns the columns of a metadata table, as Spark shows those of Hudi 1.2.
func RecordSchema() *arrow.Schema {
	text, flag, blob := arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean, arrow.BinaryTypes.Binary
	integer, long := arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	var members []arrow.Field
	for i, wrapped := range []arrow.DataType{
		flag, integer, long, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, blob, text,
		integer, &arrow.Decimal128Type{Precision: 30, Scale: wrapperScale}, long, long, integer,
	} {
		members = append(members, fieldsNamed(fmt.Sprint("member", i), structOf("value", wrapped))...)
	}
	bounds := arrow.StructOf(members...)
	payloads := [...]arrow.DataType{
		filesPayload: arrow.MapOf(text, payloadOf(filesPayload, long, flag)),
		bloomPayload: payloadOf(bloomPayload, text, text, blob, flag),
		statsPayload: payloadOf(statsPayload, text, text, bounds, bounds, long, long, long, long, flag, flag,
			structOf("typeOrdinal additionalInfo", integer, text)),
		locationPayload:  payloadOf(locationPayload, text, long, long, integer, text, long, integer, long),
		secondaryPayload: payloadOf(secondaryPayload, flag),
	}
	fields := fieldsNamed("key type", text, integer)
	for p, known := range knownFields {
		fields = append(fields, fieldsNamed(known, payloads[p])...)
	}
	return arrow.NewSchema(fields, nil)
}

// fieldsNamed gives each type the name at its place in a list.
func fieldsNamed(list string, types ...arrow.DataType) []arrow.Field {
	fields, names := make([]arrow.Field, len(types)), strings.Fields(list)
	for i, t := range types {
		fields[i] = arrow.Field{Name: names[i], Type: t, Nullable: true}
	}
	return fields
}

func structOf(names string, types ...arrow.DataType) arrow.DataType {
	return arrow.StructOf(fieldsNamed(names, types...)...)
}

func payloadOf(p payload, types ...arrow.DataType) arrow.DataType {
	_, names, _ := strings.Cut(knownFields[p], " ")
	return structOf(names, types...)
}

// header returns a record's type, and the payload that it has. It reports false for one that deletes its key.
func (r record) header() (recordType int64, p payload, live bool, _ error) {
	if len(r.value) == 0 {
		return 0, 0, false, nil
	}
	c := avro.NewCursor(r.value)
	for range r.layer.layout.metaColumns {
		optionalBytes(c)
	}
	c.Bytes()
	for recordType = c.Long(); c.Len() > 0 && int(p) < len(knownFields) && c.Err() == nil; p++ {
		if present(c) {
			return recordType, p, true, nil
		}
	}
	return recordType, 0, false, r.layer.withPath(c.Err())
}

// mergeVersions returns the row of a key as Hudi merges it, or nil if the key has been deleted.
func mergeVersions(versions []record) (row []any, _ error) {
	var merged any // the payload so far, or nil
	var addedAt string
	for _, version := range versions {
		recordType, p, live, err := version.header()
		older := merged
		if merged = nil; live {
			_, err = version.decode(p, func(c *avro.Cursor) { merged = readPayload(c, p, version.layer.layout.fields[p], older) })
		}
		switch {
		case err != nil:
			return nil, err
		case merged != nil:
			row, addedAt = make([]any, 2+len(knownFields)), version.layer.instant
			row[0], row[1], row[2+p] = string(version.key), recordType, merged
		case row != nil && row[2+secondaryPayload] != nil && addedAt == version.layer.instant:
			// A commit that moves a row both adds and deletes its entry, in no set order.
		default:
			row = nil
		}
	}
	if s, isStats := merged.(fullStats); isStats {
		row[2+statsPayload] = s.row()
	}
	return row, nil
}

// readPayload returns nil for one that is marked as deleted. fields is how many the writer's release had.
func readPayload(c *avro.Cursor, p payload, fields int, older any) any {
	switch p {
	case filesPayload:
		files, _ := older.(map[string]any)
		return readFiles(c, files)
	case bloomPayload:
		return unlessDeleted([]any{string(c.Bytes()), string(c.Bytes()), string(c.Bytes()), false}, c.Bool())
	case statsPayload:
		s := readFullStats(c, fields)
		if before, ok := older.(fullStats); ok && !s.tight {
			s.widen(before)
		}
		return unlessDeleted(s, s.deleted)
	case locationPayload:
		location := []any{nullableText(c), nullableLong(c), nullableLong(c), nullableLong(c), nullableText(c), nullableLong(c), c.Long(), nil}
		if fields == len(location) {
			location[fields-1] = nullableLong(c)
		}
		return location
	}
	return unlessDeleted([]any{false}, c.Bool())
}

func unlessDeleted(payload any, deleted bool) any {
	if deleted {
		return nil
	}
	return payload
}

func readFiles(c *avro.Cursor, files map[string]any) map[string]any {
	if files == nil {
		files = map[string]any{}
	}
	c.Items(func() {
		name, size := string(c.Bytes()), c.Long()
		if older, listed := files[name].([]any); listed {
			size = max(size, older[0].(int64))
		}
		if files[name] = []any{size, false}; c.Bool() {
			delete(files, name)
		}
	})
	return files
}

func nullableText(c *avro.Cursor) any {
	if present(c) {
		return string(c.Bytes())
	}
	return nil
}

func nullableLong(c *avro.Cursor) any {
	if present(c) {
		return c.Long()
	}
	return nil
}

// fullStats is all of a HoodieMetadataColumnStats, of which [stats] has what pruning needs.
type fullStats struct {
	file, column any
	min, max     bound
	// counts are of values, nulls, compressed bytes and bytes.
	counts         [4]any
	deleted, tight bool
	valueType      any
	decimal        bool
}

func readFullStats(c *avro.Cursor, fields int) fullStats {
	s := fullStats{file: nullableText(c), column: nullableText(c), min: readBound(c), max: readBound(c)}
	for i := range s.counts {
		s.counts[i] = nullableLong(c)
	}
	s.deleted, s.tight = c.Bool(), fields > 9 && c.Bool()
	if s.decimal = s.min.wrapper == decimalWrapper; fields > 10 && present(c) {
		ordinal := c.Long()
		s.valueType, s.decimal = []any{ordinal, nullableText(c)}, valueType(ordinal) == decimalType
	}
	return s
}

func (s *fullStats) widen(older fullStats) {
	for i, count := range older.counts {
		before, _ := count.(int64)
		if n, known := s.counts[i].(int64); known {
			s.counts[i] = before + n
		}
	}
	if s.min.wrapper == noWrapper || s.min.wrapper == older.min.wrapper && s.compare(older.min, s.min) < 0 {
		s.min = older.min
	}
	if s.max.wrapper == noWrapper || s.max.wrapper == older.max.wrapper && s.compare(older.max, s.max) > 0 {
		s.max = older.max
	}
}

func (s *fullStats) compare(a, b bound) int {
	if s.decimal {
		return signedInteger(a.bytes).Cmp(signedInteger(b.bytes))
	}
	return cmp.Or(cmp.Compare(a.integer, b.integer), cmp.Compare(a.float, b.float), bytes.Compare(a.bytes, b.bytes))
}

func (s *fullStats) row() []any {
	return slices.Concat([]any{s.file, s.column, s.min.members(), s.max.members()}, s.counts[:], []any{false, s.tight, s.valueType})
}

// members returns the bound as Spark shows a union: a struct of which one member is set.
func (b bound) members() any {
	var value any = b.integer
	switch b.wrapper {
	case noWrapper:
		return nil
	case boolWrapper:
		value = b.integer == 1
	case floatWrapper, doubleWrapper:
		value = b.float
	case bytesWrapper, stringWrapper:
		value = string(b.bytes)
	case decimalWrapper:
		value = decimalBound(b.bytes, wrapperScale, wrapperScale).Any()
	}
	members := make([]any, wrappers-1)
	members[b.wrapper-1] = []any{value}
	return members
}
