package differential

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/internal/sqltext"
)

const (
	largeRows = 240_000
	smallRows = 2_000
	// Each of three partitions has two file groups.
	fileGroups = 6
)

// rowMacros define the row that has an id, as it is after some updates. id, i and day rise
// together, so that statistics can prune. Every other column is scattered and has nulls.
const rowMacros = `
CREATE MACRO draw(id, version, salt, n) AS (hash(id, version, salt) % n::UBIGINT)::BIGINT;
CREATE MACRO sometimes(id, version, salt, value) AS if(draw(id, version, -salt, 11) = 0, NULL, value);
CREATE MACRO real_number(n) AS CASE n WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN 'inf' WHEN 2 THEN '-inf' WHEN 3 THEN '-0.0' ELSE (n - 200) / 8 END;
CREATE MACRO word(n) AS ['', 'oslo', 'Oslo', 'lima', 'la-paz', 'it''s', 'zürich', '東京', '100%', 'a name longer than twelve bytes'][1 + n % 10]
	|| if(n < 30, '', n::VARCHAR);
CREATE MACRO rows_of(n, v) AS TABLE SELECT
	id, v::BIGINT AS version,
	sometimes(id, v, 1, draw(id, v, 1, 2) = 0) AS flag,
	sometimes(id, v, 2, (id // 500 + draw(id, v, 2, 40) - 20)::INTEGER) AS i,
	sometimes(id, v, 3, CASE draw(id, v, 0, 5000) WHEN 0 THEN 9223372036854775807 WHEN 1 THEN -9223372036854775807 ELSE draw(id, v, 3, 300000) - 30000 END) AS l,
	sometimes(id, v, 4, real_number(draw(id, v, 4, 400))::FLOAT) AS f,
	sometimes(id, v, 5, if(id % 100000 < 30000, real_number(draw(id, v, 5, 400)), id / 1000)) AS d,
	sometimes(id, v, 6, ((draw(id, v, 6, 20000) - 10000) * 0.01)::DECIMAL(12,2)) AS price,
	sometimes(id, v, 7, ((draw(id, v, 7, 2000) - 1000) * 123456789012345.678901)::DECIMAL(30,6)) AS wide,
	sometimes(id, v, 8, word(draw(id, v, 8, 300))) AS s,
	sometimes(id, v, 9, unhex(lpad(hex(draw(id, v, 9, 65536)), 4, '0'))) AS bytes,
	sometimes(id, v, 10, DATE '1969-06-01' + (id // 400 + draw(id, v, 10, 3))::INTEGER) AS day,
	sometimes(id, v, 11, make_timestamp(draw(id, v, 11, 50000) * 1000000007 - 18000000000000)::TIMESTAMPTZ) AS moment,
	sometimes(id, v, 12, make_timestamp(id * 200000000 - 18000000000000)) AS clock,
	sometimes(id, v, 13, [draw(id, v, 13, 9), NULL, id % 5][:draw(id, v, 14, 4)]::INTEGER[]) AS tags,
	sometimes(id, v, 15, {city: sometimes(id, v, 16, word(draw(id, v, 15, 40))), zip: (id % 97)::INTEGER}) AS place,
	sometimes(id, v, 17, MAP {'a': (id % 3)::INTEGER, 'k' || draw(id, v, 17, 4): NULL}) AS attributes,
	['lima', 'oslo', 'rome'][1 + id % 3] AS part
FROM range(n) AS ids(id)`

// avroTypes has the columns of rows_of, in order.
var avroTypes = [][2]string{
	{"id", `"long"`}, {"version", `"long"`}, {"flag", `"boolean"`}, {"i", `"int"`}, {"l", `"long"`}, {"f", `"float"`}, {"d", `"double"`},
	{"price", `{"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}`},
	{"wide", `{"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 6}`},
	{"s", `"string"`}, {"bytes", `"bytes"`}, {"day", `{"type": "int", "logicalType": "date"}`},
	{"moment", `{"type": "long", "logicalType": "timestamp-micros"}`}, {"clock", `{"type": "long", "logicalType": "local-timestamp-micros"}`},
	{"tags", `{"type": "array", "items": ["null", "int"]}`},
	{"place", `{"type": "record", "name": "place", "fields": [{"name": "city", "type": ["null", "string"]}, {"name": "zip", "type": ["null", "int"]}]}`},
	{"attributes", `{"type": "map", "values": ["null", "int"]}`}, {"part", `"string"`},
}

func avroSchema() string {
	var fields []string
	for _, column := range avroTypes {
		fields = append(fields, fmt.Sprintf(`{"name": %q, "type": ["null", %s], "default": null}`, column[0], column[1]))
	}
	return `{"type": "record", "name": "row", "fields": [` + strings.Join(fields, ", ") + `]}`
}

// writeLake writes the tables cow, mor, small and evolved into a directory, which it returns, and loads their latest rows into plain.
func writeLake(t *testing.T, plain *sql.DB) string {
	lake := t.TempDir()
	const updated, deleted = "(id % 7 = 0 AND id % 3 > 0)", "(id % 31 = 0 AND id % 3 = 1)"
	exec(t, plain, "SET GLOBAL TimeZone = 'UTC'; "+rowMacros)
	exec(t, plain, fmt.Sprintf(`
		CREATE TABLE inserted AS FROM rows_of(%[1]d, 0);
		CREATE TABLE updates AS FROM rows_of(%[1]d, 1) WHERE %[3]s;
		CREATE TABLE small AS FROM rows_of(%[2]d, 2);
		CREATE TABLE mor AS FROM (FROM inserted WHERE NOT %[3]s UNION ALL FROM updates) WHERE NOT %[4]s;
		CREATE TABLE cow AS FROM inserted WHERE NOT %[4]s`, largeRows, smallRows, updated, deleted))

	small := newTable(t, plain, filepath.Join(lake, "small"), "COPY_ON_WRITE")
	small.commit("commit", func(g fileGroup) { small.writeBase(g, "FROM small WHERE "+g.rows) })

	cow := newTable(t, plain, filepath.Join(lake, "cow"), "COPY_ON_WRITE")
	cow.commit("commit", func(g fileGroup) { cow.writeBase(g, "FROM inserted WHERE "+g.rows) })
	cow.commit("commit", func(g fileGroup) {
		if g.partition == "oslo" {
			cow.writeBase(g, "FROM cow WHERE "+g.rows)
		}
	})

	mor := newTable(t, plain, filepath.Join(lake, "mor"), "MERGE_ON_READ")
	mor.commit("deltacommit", func(g fileGroup) { mor.writeBase(g, "FROM inserted WHERE "+g.rows) })
	mor.commit("deltacommit", func(g fileGroup) {
		if g.partition != "lima" {
			mor.writeLog(g, logtest.Parquet, mor.parquet("FROM updates WHERE "+g.rows))
		}
	})
	mor.commit("deltacommit", func(g fileGroup) {
		if g.partition == "oslo" {
			mor.writeLog(g, logtest.Delete, mor.deletions("SELECT id FROM inserted WHERE "+deleted+" AND "+g.rows))
		}
	})
	writeEvolved(t, plain, lake)
	return lake
}

// writeEvolved writes the table evolved. Its base files are from before the columns s and day were added
// and l and d were widened, and its logs from after. Hudi widens a float by way of its text.
func writeEvolved(t *testing.T, plain *sql.DB, lake string) {
	const old, updated, deleted = "(id < 40000)", "(id % 5 = 0 AND id < 40000)", "(id % 37 = 0)"
	exec(t, plain, fmt.Sprintf(`
		CREATE TABLE narrow AS SELECT * EXCLUDE (s, day) REPLACE (try_cast(l AS INTEGER) AS l, d::FLOAT AS d) FROM inserted WHERE %[1]s;
		CREATE TABLE widened AS FROM rows_of(40000, 1) WHERE %[2]s;
		CREATE TABLE evolved AS FROM (FROM widened UNION ALL BY NAME SELECT * REPLACE (d::VARCHAR::DOUBLE AS d) FROM narrow WHERE NOT %[2]s) WHERE NOT %[3]s`, old, updated, deleted))
	w := newTable(t, plain, filepath.Join(lake, "evolved"), "MERGE_ON_READ")
	w.commit("deltacommit", func(g fileGroup) { w.writeBase(g, "FROM narrow WHERE "+g.rows) })
	w.commit("deltacommit", func(g fileGroup) { w.writeLog(g, logtest.Parquet, w.parquet("FROM widened WHERE "+g.rows)) })
	w.commit("deltacommit", func(g fileGroup) {
		w.writeLog(g, logtest.Delete, w.deletions("SELECT id FROM narrow WHERE "+deleted+" AND "+g.rows))
	})
}

func exec(t *testing.T, plain *sql.DB, statements string) {
	_, err := plain.ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

// A tableWriter writes a table of version 6 as Hudi lays it out.
type tableWriter struct {
	t       *testing.T
	plain   *sql.DB
	dir     string
	commits int
	// writeStats are those of the commit that is being written, by partition.
	writeStats map[string][]map[string]any
}

// A fileGroup holds the rows that pass a condition.
type fileGroup struct{ partition, id, rows string }

func newTable(t *testing.T, plain *sql.DB, dir, tableType string) *tableWriter {
	w := &tableWriter{t: t, plain: plain, dir: dir}
	w.put(".hoodie/hoodie.properties", []byte(`hoodie.table.name=t
hoodie.table.version=6
hoodie.timeline.layout.version=1
hoodie.table.recordkey.fields=id
hoodie.table.partition.fields=part
hoodie.table.precombine.field=version
hoodie.populate.meta.fields=false
hoodie.compaction.payload.class=org.apache.hudi.common.model.OverwriteWithLatestAvroPayload
hoodie.table.type=`+tableType))
	return w
}

func instant(commit int) string { return fmt.Sprintf("202501010000%02d000", commit) }

func (w *tableWriter) commit(action string, write func(fileGroup)) {
	w.commits, w.writeStats = w.commits+1, map[string][]map[string]any{}
	for n := range fileGroups {
		partition := []string{"lima", "oslo", "rome"}[n%3]
		w.put(partition+"/.hoodie_partition_metadata", []byte("commitTime="+instant(1)+"\npartitionDepth=1\n"))
		write(fileGroup{partition, fmt.Sprintf("g%d-0", n), fmt.Sprintf("id %% 3 = %d AND (id %% %d >= 1000) = %t", n%3, largeRows/2, n < 3)})
	}
	metadata, err := json.Marshal(map[string]any{
		"operationType": "UPSERT", "partitionToWriteStats": w.writeStats, "extraMetadata": map[string]string{"schema": avroSchema()},
	})
	require.NoError(w.t, err)
	w.put(".hoodie/"+instant(w.commits)+"."+action, metadata)
}

// writeBase leaves half of the files as DuckDB wrote them, and gives the others small pages and a page index.
func (w *tableWriter) writeBase(g fileGroup, query string) {
	data := w.parquet(query)
	if g.partition != "lima" {
		rows, err := pqarrow.ReadTable(w.t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		require.NoError(w.t, err)
		defer rows.Release()
		var paged bytes.Buffer
		require.NoError(w.t, pqarrow.WriteTable(rows, &paged, 25_000, parquet.NewWriterProperties(
			parquet.WithPageIndexEnabled(true), parquet.WithDataPageSize(8<<10), parquet.WithCompression(compress.Codecs.Snappy)), pqarrow.DefaultWriterProps()))
		data = paged.Bytes()
	}
	w.add(g, fmt.Sprintf("%s_0-0-0_%s.parquet", g.id, instant(w.commits)), data)
}

func (w *tableWriter) writeLog(g fileGroup, kind int, content []byte) {
	block := logtest.Block(kind, logtest.Header{logtest.Instant: instant(w.commits), logtest.Schema: avroSchema()}, content)
	w.add(g, fmt.Sprintf(".%s_%s.log.%d_0-0-0", g.id, instant(1), w.commits-1), block)
}

func (w *tableWriter) parquet(query string) []byte {
	name := filepath.Join(w.t.TempDir(), "rows.parquet")
	exec(w.t, w.plain, fmt.Sprintf("COPY (%s ORDER BY id) TO %s (ROW_GROUP_SIZE 20000)", query, sqltext.Text(name)))
	data, err := os.ReadFile(name)
	require.NoError(w.t, err)
	return data
}

func (w *tableWriter) deletions(query string) []byte {
	var ids []any
	require.NoError(w.t, w.plain.QueryRowContext(w.t.Context(), "SELECT list(id) FROM ("+query+")").Scan(&ids))
	var deletions []logtest.Deletion
	for _, id := range ids {
		deletions = append(deletions, logtest.Deletion{Key: strconv.FormatInt(id.(int64), 10)})
	}
	return logtest.Deletions(deletions...)
}

func (w *tableWriter) add(g fileGroup, name string, data []byte) {
	name, previous := path.Join(g.partition, name), "null"
	if w.commits > 1 {
		previous = instant(1)
	}
	w.put(name, data)
	w.writeStats[g.partition] = append(w.writeStats[g.partition], map[string]any{"fileId": g.id, "path": name, "prevCommit": previous, "totalWriteBytes": len(data)})
}

func (w *tableWriter) put(name string, data []byte) {
	name = filepath.Join(w.dir, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(w.t, os.WriteFile(name, data, 0o644))
}
