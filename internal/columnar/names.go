package columnar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// Find returns the index of the field with a name, or -1. Like Spark, it
// ignores letter case when nothing matches exactly.
func Find(fields []arrow.Field, name string) int {
	found := -1
	for i := range fields {
		if fields[i].Name == name {
			return i
		} else if found < 0 && strings.EqualFold(fields[i].Name, name) {
			found = i
		}
	}
	return found
}

// FindStored is [Find] among a file's fields, for the name of a table's column. If the table has
// both "name" and "NAME", the file's "name" is not a match for "NAME".
func FindStored(file []arrow.Field, name string, inTable func(name string) bool) int {
	at := Find(file, name)
	if at >= 0 && file[at].Name != name && inTable(file[at].Name) {
		return -1
	}
	return at
}

// SQLNames returns fields, nested ones too, under names that SQL can tell apart.
// Those that differ only in case are all numbered, as name_1 and NAME_2: if one
// kept its name, a query for the other would silently get its values.
func SQLNames(fields []arrow.Field) []arrow.Field {
	renamed, spellings := make([]arrow.Field, len(fields)), make(map[string][]int, len(fields))
	for i, field := range fields {
		renamed[i] = withSQLNames(field)
		folded := lowerASCII(field.Name)
		spellings[folded] = append(spellings[folded], i)
	}
	for folded, alike := range spellings {
		if len(alike) == 1 {
			continue
		}
		// Lower case comes first, so that the numbers do not depend on the columns' order.
		slices.SortStableFunc(alike, func(a, b int) int { return strings.Compare(fields[b].Name, fields[a].Name) })
		for number := 1; len(alike) > 0; number++ {
			if suffix := "_" + strconv.Itoa(number); spellings[folded+suffix] == nil {
				renamed[alike[0]].Name += suffix
				alike = alike[1:]
			}
		}
	}
	return renamed
}

func withSQLNames(field arrow.Field) arrow.Field {
	if record, ok := field.Type.(*arrow.StructType); ok {
		field.Type = arrow.StructOf(SQLNames(record.Fields())...)
	} else {
		field.Type = MapChildren(field.Type, func(_ int, child arrow.Field) arrow.Field { return withSQLNames(child) })
	}
	return field
}

// lowerASCII folds a name as DuckDB does, which tells É from é.
func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Fingerprint returns a text that differs for schemas whose names or types differ. Arrow's own does not
// mark where a name ends, so one column with a contrived name could pass for another table's columns.
func Fingerprint(schema *arrow.Schema) string {
	return string(appendNameLengths(nil, schema.Fields())) + schema.Fingerprint()
}

func appendNameLengths(text []byte, fields []arrow.Field) []byte {
	for _, field := range fields {
		text = append(strconv.AppendInt(text, int64(len(field.Name)), 10), ',')
		if nested, ok := field.Type.(arrow.NestedType); ok {
			text = appendNameLengths(text, nested.Fields())
		}
	}
	return text
}

// MapChildren rebuilds a type with change applied to its fields, its element, or its key and value.
func MapChildren(dataType arrow.DataType, change func(int, arrow.Field) arrow.Field) arrow.DataType {
	switch t := dataType.(type) {
	case *arrow.MapType:
		return arrow.MapOfFields(change(0, t.KeyField()), change(1, t.ItemField()))
	case *arrow.ListType:
		return arrow.ListOfField(change(0, t.ElemField()))
	case *arrow.StructType:
		fields := t.Fields()
		for i := range fields {
			fields[i] = change(i, fields[i])
		}
		return arrow.StructOf(fields...)
	}
	return dataType
}
