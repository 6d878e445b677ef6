package avro

import (
	"encoding/json"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/columnar"
)

func TestDefaultsOfEveryType(t *testing.T) {
	const point = `{"type":"record","name":"p","fields":[{"name":"x","type":"int"},{"name":"unit","type":"string","default":"km"}]}`
	for _, c := range []struct {
		avro, declared, want string
		required             bool
	}{
		{`"int"`, `7`, `7`, true},
		{`["long","null"]`, `9007199254740993`, `9007199254740993`, false},
		{`["null","int"]`, `null`, `null`, false},
		{`"boolean"`, `false`, `false`, true},
		{`"float"`, `0.1`, `0.1`, true},
		{`"double"`, `1`, `1`, true},
		{`"string"`, `""`, `""`, true},
		{`"bytes"`, `"\u00ff"`, `"/w=="`, true},
		{`{"type":"enum","name":"e","symbols":["A","B"]}`, `"B"`, `"B"`, true},
		{`{"type":"int","logicalType":"date"}`, `3`, `"1970-01-04"`, true},
		{`{"type":"long","logicalType":"timestamp-micros"}`, `1500000`, `"1970-01-01T00:00:01.5Z"`, true},
		{`{"type":"long","logicalType":"timestamp-millis"}`, `1500`, `"1970-01-01T00:00:01.5Z"`, true},
		{`{"type":"bytes","logicalType":"decimal","precision":4,"scale":2}`, `"\u00ff\u0085"`, `"-1.23"`, true},
		{`{"type":"array","items":"int"}`, `[]`, `[]`, true},
		{`{"type":"array","items":` + point + `}`, `[{"x":1}]`, `[{"unit":"km","x":1}]`, true},
		{`{"type":"map","values":"long"}`, `{"a":1}`, `[{"key":"a","value":1}]`, true},
		{`["string","int"]`, `"a"`, `{"member0":"a","member1":null}`, true},
	} {
		schema, err := Parse(`{"type":"record","name":"r","fields":[{"name":"a","type":` + c.avro + `,"default":` + c.declared + `}]}`)
		require.NoError(t, err)
		field, mem := schema.Fields()[0], memory.NewCheckedAllocator(memory.NewGoAllocator())
		if field.Type.ID() == arrow.TIMESTAMP {
			field.Type = arrow.FixedWidthTypes.Timestamp_us // As tables have it.
		}
		values, err := columnar.AllDefaults.Fill(mem, field, 2)
		require.NoError(t, err, c.avro)
		got, err := json.Marshal(values)
		require.NoError(t, err)
		require.Equal(t, "["+c.want+","+c.want+"]", string(got), c.avro)
		require.Equal(t, c.required, columnar.RequiredDefaults.Cover(field), c.avro)
		values.Release()
		mem.AssertSize(t, 0)
	}
}
