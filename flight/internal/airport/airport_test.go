package airport

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/testlake"
)

func schemaOf(kind arrow.DataType, names ...string) *arrow.Schema {
	fields := make([]arrow.Field, len(names))
	for i, name := range names {
		fields[i] = arrow.Field{Name: name, Type: kind}
	}
	return arrow.NewSchema(fields, nil)
}

func TestFiltersFromDuckDBLoseNoRow(t *testing.T) {
	db, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	defer db.Close()
	files := sqltext.Text(testlake.Unpack(t, "types_parquet_h12", t.TempDir()) + "/*/*.parquet")
	_, err = db.Exec("CREATE TABLE kinds AS FROM read_parquet(" + files + ", hive_partitioning = false)")
	require.NoError(t, err)
	selected := func(condition string) (ids []int) {
		var list string
		require.NoError(t, db.QueryRow("SELECT coalesce(list(id), [])::VARCHAR FROM kinds WHERE "+condition).Scan(&list), condition)
		require.NoError(t, json.Unmarshal([]byte(list), &ids))
		return ids
	}
	var names string
	require.NoError(t, db.QueryRow("SELECT string_agg(column_name) FROM (DESCRIBE kinds)").Scan(&names))
	columns := schemaOf(arrow.Null, strings.Split(names, ",")...).Fields()

	for _, version := range []string{"1", "2"} {
		zipped, err := os.ReadFile("testdata/filters_" + version + ".jsonl.gz")
		require.NoError(t, err)
		unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
		require.NoError(t, err)
		for lines := json.NewDecoder(unzipped); lines.More(); {
			var recorded struct {
				Condition, Bound, Filters string
				IDs                       []int
			}
			require.NoError(t, lines.Decode(&recorded))
			t.Run(version+"/"+recorded.Condition, func(t *testing.T) {
				condition := whereCondition(recorded.Filters, columns)
				if condition == "" {
					condition = "true"
				}
				require.NotEmpty(t, recorded.IDs)
				require.Subset(t, selected(condition), recorded.IDs, condition)
				require.Subset(t, selected(recorded.Bound), selected(condition), condition)
			})
		}
	}
}

func TestScanSQL(t *testing.T) {
	known := schemaOf(arrow.PrimitiveTypes.Int32, "a", `b"`, "rowid")
	const column = `{"type": "BOUND_COLUMN_REF", "binding": {"column_index": 0}}`
	const one = `{"type": "VALUE_CONSTANT", "value": {"type": {"id": "INTEGER"}, "value": 1}}`
	const isNull = `{"type": "OPERATOR_IS_NULL", "children": [` + column + `]}`
	on := func(name, filter string) string {
		return `{"filters": [` + filter + `], "column_binding_names_by_index": ["` + name + `"]}`
	}
	for _, c := range []struct {
		Parameters
		want string
	}{
		{Parameters{Columns: []uint64{1, 0, 1}}, `SELECT "a", "b""" FROM t`},
		{Parameters{Columns: []uint64{math.MaxUint64}}, `SELECT "a" FROM t`},
		{Parameters{AtUnit: "version", AtValue: "1')"}, `SELECT "a" FROM t AT (VERSION => '1'')')`},
		{Parameters{Filters: on("a", isNull)}, `SELECT "a" FROM t WHERE (("a" IS NULL))`},
		{
			Parameters{Filters: on("a", `{"type": "COMPARE_BETWEEN", "input": `+column+`, "lower": `+one+`, "upper": `+one+`, "upper_inclusive": true}`)},
			`SELECT "a" FROM t WHERE (("a" > CAST(1 AS INTEGER) AND "a" <= CAST(1 AS INTEGER)))`,
		},
		{Parameters{Filters: on("unknown", isNull)}, `SELECT "a" FROM t`},
		{Parameters{Filters: on("rowid", isNull), Columns: []uint64{2}}, `SELECT "rowid" FROM t`},
		{Parameters{Filters: on("a", `null, {"type": "COMPARE_EQUAL"}`)}, `SELECT "a" FROM t`},
		{Parameters{Filters: on("a", strings.Repeat(`{"type": "OPERATOR_NOT", "children": [`, 99)+isNull+strings.Repeat("]}", 99))}, `SELECT "a" FROM t`},
		{Parameters{Filters: on("a", strings.Repeat(isNull+",", 20_000)+isNull)}, `SELECT "a" FROM t`},
	} {
		scan, err := NewScan("t", known, c.Parameters)
		require.NoError(t, err)
		require.Equal(t, c.want, scan.SQL)
	}
	for _, parameters := range []Parameters{{Columns: []uint64{3}}, {AtUnit: "SNAPSHOT", AtValue: "1"}, {AtUnit: "VERSION"}, {AtValue: "1"}} {
		_, err := NewScan("t", known, parameters)
		require.ErrorIs(t, err, fault.ErrInvalid)
	}
}

func TestOnlyAddedColumnsLeaveAnAttachedTableReadable(t *testing.T) {
	narrow, wide := arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	descriptor, err := attachedDescriptor(catalog.Name{Schema: "s", Table: "t"}, schemaOf(narrow, "a", "b"))
	require.NoError(t, err)
	table, ok := ParseAttached(descriptor)
	require.True(t, ok)
	known, err := table.Known(schemaOf(narrow, "a", "c", "b"))
	require.NoError(t, err)
	require.True(t, known.Equal(schemaOf(narrow, "a", "b")))
	for _, changed := range []*arrow.Schema{schemaOf(narrow, "a"), schemaOf(narrow, "a", "renamed"), schemaOf(wide, "a", "b")} {
		_, err := table.Known(changed)
		require.ErrorContains(t, err, "airport_clear_cache")
	}
	scan, err := NewScan("t", known, Parameters{Columns: []uint64{1}})
	require.NoError(t, err)
	require.NoError(t, scan.Check(schemaOf(narrow, "b")))
	require.ErrorIs(t, scan.Check(schemaOf(wide, "b")), fault.ErrUnsupported)
}

func TestMalformedBodiesAreRefused(t *testing.T) {
	for _, body := range []string{
		"", "\x01", "\x81\xaadescriptor\xdb\xff\xff\xff\xff",
		"\x81\xaaparameters\x81\xaacolumn_ids\xdd\xff\xff\xff\xff",
		"\x81\xa1x" + strings.Repeat("\x91", 16<<20),
	} {
		_, err := ParseRequest([]byte(body))
		require.ErrorIs(t, err, fault.ErrInvalid)
	}
}
