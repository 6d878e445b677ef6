package parquet

import "strconv"

// This file decodes the parts of parquet.thrift that the package uses; the case
// labels are its field ids. arrow-go's decoder does not serve: it allocates by
// counts that it has not checked, and refuses a whole file for one column of an
// unknown type.

type physicalType int32

const (
	typeBoolean physicalType = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeByteArray
	typeFixedLenByteArray
	typeGroup physicalType = -1
)

type repetition int32

const (
	required repetition = iota
	optional
	repeated
)

// fileMetadata is a FileMetaData.
type fileMetadata struct {
	rows        int64
	groups      []rowGroupMetadata
	keyValues   map[string]string
	createdBy   string
	typeOrdered []bool // by leaf: whether min_value and max_value follow the type's order
	encrypted   bool
}

// decode leaves the schema encoded, and returns it.
func (m *fileMetadata) decode(t *thrift) (schema []byte) {
	// If damage has removed this field and the row groups, the file must not look empty.
	m.rows = -1
	for id := range t.fields {
		switch id {
		case 2:
			schema = t.encodedList()
		case 3:
			m.rows = t.int64()
		case 4:
			m.groups = decodeList(t, decodeRowGroup)
		case 5:
			m.keyValues = decodeKeyValues(t)
		case 6:
			m.createdBy = t.string()
		case 7:
			m.typeOrdered = decodeList(t, func(t *thrift) bool { return t.union() == 1 })
		case 8:
			m.encrypted = true
		}
	}
	return schema
}

// decodeList grows its result as elements arrive, never by a stored length.
func decodeList[T any](t *thrift, decode func(*thrift) T) (list []T) {
	for range t.elements {
		list = append(list, decode(t))
	}
	return list
}

const logHeaderKey = "hudi.log.format.metadata"

// LogHeader returns the header of a file that is one of Hudi's native logs, or "".
func (f *Footer) LogHeader() string { return f.meta.keyValues[logHeaderKey] }

// decodeKeyValues keeps only a log's header, and the keys that say how to read dates and times. The others
// are most of a footer: Hudi's Bloom filter, close to a megabyte, and the schema again in other forms.
func decodeKeyValues(t *thrift) (pairs map[string]string) {
	for range t.elements {
		var key, value []byte
		for id := range t.fields {
			switch id {
			case 1:
				key = t.binary()
			case 2:
				value = t.binary()
			}
		}
		switch string(key) {
		case sparkVersionKey, sparkZoneKey, legacyDateTimeKey, legacyInt96Key, logHeaderKey:
			if pairs == nil {
				pairs = map[string]string{}
			}
			pairs[string(key)] = string(value)
		}
	}
	return pairs
}

// An element is a SchemaElement: one node of the schema, in depth-first order.
type element struct {
	name       string
	physical   physicalType
	length     int // of a FIXED_LEN_BYTE_ARRAY
	repetition repetition
	children   int
	annotation annotation
	id         string // the field ID, or ""
}

func decodeElement(t *thrift) element {
	e := element{physical: typeGroup}
	var converted, logical annotation
	var precision, scale int32
	for id := range t.fields {
		switch id {
		case 1:
			e.physical = physicalType(t.size())
		case 2:
			e.length = int(t.int32())
		case 3:
			e.repetition = repetition(t.int32())
		case 4:
			e.name = t.string()
		case 5:
			e.children = t.size()
		case 6:
			converted = convertedType(t.int32())
		case 7:
			scale = t.int32()
		case 8:
			precision = t.int32()
		case 9:
			e.id = strconv.Itoa(int(t.int32()))
		case 10:
			logical = decodeLogicalType(t)
		}
	}
	converted.precision, converted.scale = precision, scale
	e.annotation = logical
	if logical.kind == kindNone || logical.kind == kindUnknown && converted.kind != kindNone {
		e.annotation = converted
	}
	if e.children > 0 {
		e.physical = typeGroup
	}
	return e
}

// rowGroupMetadata is a RowGroup.
type rowGroupMetadata struct {
	chunks []chunk // by leaf
	rows   int64
}

func decodeRowGroup(t *thrift) (g rowGroupMetadata) {
	for id := range t.fields {
		switch id {
		case 1:
			g.chunks = decodeList(t, decodeChunk)
		case 3:
			g.rows = t.int64()
		}
	}
	return g
}

// An extent is a range of a file's bytes.
type extent struct{ offset, length int64 }

func (e extent) end() int64 { return e.offset + e.length }

func (e extent) within(outer extent) bool {
	return e.offset >= outer.offset && e.length >= 0 && e.length <= outer.end()-e.offset
}

// A chunk is a ColumnChunk with its ColumnMetaData.
type chunk struct {
	pages        extent
	offsetIndex  extent
	columnIndex  extent
	entries      int64 // values and nulls
	uncompressed int64
	stats        chunkStats
	physical     physicalType
	codec        codec
	external     bool // the pages are in another file
}

func decodeChunk(t *thrift) (c chunk) {
	c.stats.nulls = -1
	for id := range t.fields {
		switch id {
		case 1:
			c.external = t.string() != ""
		case 3:
			c.decodeMetadata(t)
		case 4:
			c.offsetIndex.offset = t.int64()
		case 5:
			c.offsetIndex.length = t.int64()
		case 6:
			c.columnIndex.offset = t.int64()
		case 7:
			c.columnIndex.length = t.int64()
		}
	}
	return c
}

func (c *chunk) decodeMetadata(t *thrift) {
	var dictionary int64
	for id := range t.fields {
		switch id {
		case 1:
			c.physical = physicalType(t.int32())
		case 4:
			c.codec = codec(t.int32())
		case 5:
			c.entries = t.int64()
		case 6:
			c.uncompressed = t.int64()
		case 7:
			c.pages.length = t.int64()
		case 9:
			c.pages.offset = t.int64()
		case 11:
			dictionary = t.int64()
		case 12:
			c.stats.decode(t)
		}
	}
	// Some writers record an absent dictionary as being at 0.
	if dictionary > 0 && dictionary < c.pages.offset {
		c.pages.offset = dictionary
	}
}

// chunkStats is a Statistics. Its bounds are PLAIN values without a length.
type chunkStats struct {
	nulls    int64
	min, max string
	bounded  bool
	signed   bool // the bounds are the deprecated pair, found by signed comparison
}

func (s *chunkStats) decode(t *thrift) {
	const oldMax, oldMin, nullCount, newMax, newMin = 1, 2, 3, 5, 6
	var bound [newMin + 1]string
	var has [newMin + 1]bool
	for id := range t.fields {
		switch id {
		case oldMax, oldMin, newMax, newMin:
			bound[id], has[id] = t.string(), true
		case nullCount:
			s.nulls = t.int64()
		}
	}
	switch {
	case has[newMin] && has[newMax]:
		s.min, s.max, s.bounded = bound[newMin], bound[newMax], true
	case has[oldMin] && has[oldMax]:
		s.min, s.max, s.bounded, s.signed = bound[oldMin], bound[oldMax], true, true
	}
}
