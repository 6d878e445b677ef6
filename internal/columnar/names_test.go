package columnar

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"
)

func named(names string) (fields []arrow.Field) {
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32})
	}
	return fields
}

func TestSQLNames(t *testing.T) {
	for names, want := range map[string]string{
		"id É é":           "id É é",
		"name id NAME":     "name_1 id NAME_2",
		"NAME Name name":   "NAME_3 Name_2 name_1",
		"name NAME Name_1": "name_2 NAME_3 Name_1",
	} {
		require.Equal(t, named(want), SQLNames(named(names)))
	}
	nested := func(names string) arrow.DataType {
		return arrow.MapOf(arrow.BinaryTypes.String, arrow.ListOf(arrow.StructOf(named(names)...)))
	}
	require.True(t, arrow.TypeEqual(nested("x_1 X_2"), SQLNames([]arrow.Field{{Type: nested("x X")}})[0].Type))
}

func TestAFilesColumnServesOnlyOneOfTheTables(t *testing.T) {
	file := named("id name")
	require.Equal(t, 1, FindStored(file, "NAME", arrow.NewSchema(named("id NAME"), nil).HasField))
	require.Equal(t, -1, FindStored(file, "NAME", arrow.NewSchema(named("id name NAME"), nil).HasField))
}
