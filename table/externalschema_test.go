package table

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
)

// numbered parses fields such as "a:1 b", in which a has the ID 1 and b has none.
func numbered(text string) (fields []arrow.Field) {
	for word := range strings.FieldsSeq(text) {
		name, id, hasID := strings.Cut(word, ":")
		field := arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32}
		if hasID {
			field.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{id})
		}
		fields = append(fields, field)
	}
	return fields
}

func TestAnExternalFilesColumnsAreMatchedOrRefused(t *testing.T) {
	const refused = "refused"
	for name, c := range map[string]struct {
		table, newest, file string
		older               bool
		want                string // the file's name for each of the table's columns, or "-"
	}{
		"added":                        {"a b", "", "a _change_type", false, "a -"},
		"a partition column left out":  {"a part", "", "a gone", false, "a -"},
		"renamed":                      {"a c", "a:1 c:2", "a:1 b:2", false, "a b"},
		"renamed, and the name reused": {"b a", "b:1 a:2", "a:1", false, "a -"},
		"the name reused, not written": {"b a", "b:1", "a:1", true, "a -"},
		"dropped and added again":      {"a b", "a:1 b:3", "a:1 b:2", false, "a -"},
		"dropped, and another added":   {"a c", "a:1", "a:1 b:2", true, "a -"},
		"swapped":                      {"b a", "b:1 a:2", "a:1 b:2", true, "a b"},
		"migrated without IDs":         {"a b", "a:1 b:2", "a b", true, "a b"},
		"swapped within one commit":    {"b a", "b:1 a:2", "a:1 b:2", false, refused},
		"renamed, not written":         {"a c", "a:1 b:2", "a:1 b:2", false, refused},
		"newer than the sample":        {"a b", "a:1 b:2", "a:1 b:3", false, refused},
		"migrated, then renamed":       {"a c", "a:1 c:2", "a b", true, refused},
		"column mapping":               {"a", "col-5f:1", "col-5f:1", false, refused},
		"column mapping, without IDs":  {"a", "", "col-5f", false, refused},
	} {
		m := fieldMatcher{numbered(c.table), numbered(c.newest), numbered(c.file), c.older, []string{"part"}}
		fields, err := m.storedFields()
		if c.want == refused {
			assert.ErrorIs(t, err, ErrUnsupported, name)
			continue
		}
		var got []string
		for _, field := range fields {
			if strings.HasSuffix(field.Name, notYetAdded) {
				field.Name = "-"
			}
			got = append(got, field.Name)
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestFieldsInListsAndMapsAreMatchedByID(t *testing.T) {
	nest := func(fields string) []arrow.Field {
		inner := arrow.MapOf(arrow.BinaryTypes.String, arrow.StructOf(numbered(fields)...))
		return []arrow.Field{{Name: "stops", Type: arrow.ListOf(inner)}}
	}
	fields, err := fieldMatcher{table: nest("east"), newest: nest("east:5"), file: nest("x:5")}.storedFields()
	assert.NoError(t, err)
	assert.Equal(t, nest("x")[0].Type.String(), fields[0].Type.String())
}
