package substrait_test

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"hudiflight/flight/internal/substrait"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/testlake"
)

// A recording is a real producer's plan, kept by interop/substrait/record.py.
type recording struct {
	Name, SQL string
	Ordered   bool
	Plan      []byte
}

func recordings(t testing.TB) (all []recording) {
	file, err := os.Open("testdata/plans.jsonl.gz")
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	for lines := json.NewDecoder(unzipped); lines.More(); {
		var r recording
		require.NoError(t, lines.Decode(&r))
		all = append(all, r)
	}
	require.NotEmpty(t, all)
	return all
}

func database(t *testing.T, statements ...string) *sql.DB {
	db, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	for _, statement := range append(statements, "SET GLOBAL TimeZone = 'UTC'") {
		_, err := db.Exec(statement)
		require.NoError(t, err)
	}
	return db
}

// rows returns a line for each row. Numbers have six digits after the point at
// most, as DataFusion declares for a quotient of decimals.
func rows(t *testing.T, db *sql.DB, query string) []string {
	t.Helper()
	result, err := db.Query(query)
	require.NoError(t, err, query)
	defer result.Close()
	names, err := result.Columns()
	require.NoError(t, err)
	lines := []string{}
	for result.Next() {
		cells := make([]any, len(names))
		for i := range cells {
			cells[i] = &cells[i]
		}
		require.NoError(t, result.Scan(cells...))
		texts := make([]string, len(cells))
		for i, cell := range cells {
			if d, ok := cell.(duckdb.Decimal); ok {
				cell = d.Float64()
			}
			texts[i] = fmt.Sprint(cell)
			if f, ok := cell.(float64); ok {
				texts[i] = strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.6f", f), "0"), ".")
			}
		}
		lines = append(lines, strings.Join(texts, " "))
	}
	require.NoError(t, result.Err())
	return lines
}

func TestPlansOfRealProducersMeanWhatTheirSQLDoes(t *testing.T) {
	baseFiles := func(table, name string) string {
		files := sqltext.Text(testlake.Unpack(t, name, t.TempDir()) + "/*/*.parquet")
		return "CREATE TABLE " + table + " AS FROM read_parquet(" + files + ", hive_partitioning = false)"
	}
	db := database(t, baseFiles("trips", "sql_h12"), baseFiles("kinds", "types_parquet_h12"), "CALL dbgen(sf = 0.01)")
	for _, r := range recordings(t) {
		t.Run(r.Name, func(t *testing.T) {
			translated, err := substrait.ToSQL(r.Plan)
			require.NoError(t, err)
			want, got := rows(t, db, r.SQL), rows(t, db, translated)
			if !r.Ordered {
				slices.Sort(want)
				slices.Sort(got)
			}
			require.Equal(t, want, got, translated)
		})
	}
}
