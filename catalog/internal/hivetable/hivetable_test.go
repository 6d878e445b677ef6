package hivetable

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
)

type parameters = map[string]string

// The file holds what Spark 3.5 with Hudi put in a Hive metastore.
func TestWhatSparkRegisters(t *testing.T) {
	data, err := os.ReadFile("testdata/spark.json")
	require.NoError(t, err)
	var tables []Table
	require.NoError(t, json.Unmarshal(data, &tables))
	entries := map[string]catalog.Entry{}
	for _, table := range tables {
		entries[table.Name] = table.Entry()
	}

	for name, readOptimized := range map[string]bool{"sql_mor": false, "sql_mor_rt": false, "sql_mor_ro": true} {
		require.Equal(t, "file:/lake/h12/sql_mor", entries[name].Location)
		require.Equal(t, readOptimized, entries[name].ReadOptimized, name)
	}
	require.False(t, entries["sql_cow"].ReadOptimized)
	require.Equal(t, &catalog.Comments{Table: "table comment", Columns: parameters{"rider": "who rode", "city": "where"}}, entries["sql_cow"].Comments)
	require.Equal(t, "a plain Parquet table", entries["plain_parquet"].Foreign)

	view := entries["by_city"].View
	require.Equal(t, "Etc/UTC", view.Settings["spark.sql.session.timeZone"])
	require.Equal(t, &catalog.View{
		SQL: "SELECT `city`, count(*) AS n FROM sql_cow WHERE rider <> \"x\" GROUP BY city", Engine: catalog.Spark, Schema: "h015",
		Columns: []catalog.ViewColumn{{Name: "City", Type: "string", Comment: "view column"}, {Name: "n", Type: "bigint"}},
		Outputs: []string{"city", "n"}, Settings: view.Settings,
	}, view)
	require.Equal(t, "view comment", entries["by_city"].Comments.Table)
}

func TestWhatOtherWritersRegister(t *testing.T) {
	const plain, realTime = "org.apache.hudi.hadoop.HoodieParquetInputFormat", "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
	trino := "/* Presto View: " + base64.StdEncoding.EncodeToString([]byte(`{"originalSql": "SELECT 1", "schema": "default"}`)) + " */"
	for _, c := range []struct {
		table Table
		want  catalog.Entry
	}{
		{Table{Name: "t_ro", Location: "s3://b/t", InputFormat: plain}, catalog.Entry{Location: "s3://b/t", ReadOptimized: true}},
		{Table{Name: "t", Location: "s3://b/t", InputFormat: plain}, catalog.Entry{Location: "s3://b/t"}},
		{Table{Name: "t_ro", Location: "s3://b/t", InputFormat: realTime}, catalog.Entry{Location: "s3://b/t"}},
		{
			Table{Name: "t", Location: "s3://b/t", InputFormat: plain, SerdeParameters: parameters{"hoodie.query.as.ro.table": "true"}},
			catalog.Entry{Location: "s3://b/t", ReadOptimized: true},
		},
		{
			Table{Location: "hdfs:/w/t-__PLACEHOLDER__", Parameters: parameters{providerKey: "HUDI"}, SerdeParameters: parameters{"path": "s3://b/t"}},
			catalog.Entry{Location: "s3://b/t"},
		},
		{Table{Location: "hdfs:/w/t", Parameters: parameters{"flink.connector": "hudi", "flink.path": "s3://b/t"}}, catalog.Entry{Location: "s3://b/t"}},
		{Table{Parameters: parameters{"table_type": "ICEBERG"}}, catalog.Entry{Foreign: "an Iceberg table"}},
		{Table{Parameters: parameters{providerKey: "delta"}}, catalog.Entry{Foreign: "a Delta Lake table"}},
		{Table{Parameters: parameters{providerKey: "jdbc"}}, catalog.Entry{Foreign: "a table of the format jdbc"}},
		{Table{InputFormat: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"}, catalog.Entry{Foreign: "a plain ORC table"}},
		{Table{Type: "MATERIALIZED_VIEW"}, catalog.Entry{Foreign: "a materialized view"}},
		{Table{}, catalog.Entry{Foreign: "a table of no known format"}},
		{
			Table{Database: "sales", Type: "VIRTUAL_VIEW", ViewOriginalText: "SELECT * FROM t", ViewExpandedText: "SELECT `t`.`a` FROM `sales`.`t`"},
			catalog.Entry{View: &catalog.View{SQL: "SELECT `t`.`a` FROM `sales`.`t`", Engine: catalog.Hive, Schema: "sales"}},
		},
		{
			Table{Database: "sales", Type: "VIRTUAL_VIEW", ViewOriginalText: trino, Parameters: parameters{"presto_view": "true", "comment": "Presto View"}},
			catalog.Entry{View: &catalog.View{SQL: "SELECT 1", Engine: catalog.Trino, Schema: "main"}},
		},
		{Table{Type: "VIRTUAL_VIEW", ViewOriginalText: "/* Presto View: ? */"}, catalog.Entry{Foreign: "a view whose definition cannot be read"}},
	} {
		c.want.Name = catalog.Name{Schema: c.table.Database, Table: c.table.Name}
		require.Equal(t, c.want, c.table.Entry())
	}
}
