package table_test

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/table"
)

// record formats an Avro record of fields given as "name type".
func record(fields ...string) string {
	for i, field := range fields {
		name, kind, _ := strings.Cut(field, " ")
		if kind[0] != '{' {
			kind = `"` + kind + `"`
		}
		fields[i] = fmt.Sprintf(`{"name":%q,"type":%s}`, name, kind)
	}
	return `{"type":"record","name":"r` + fmt.Sprint(len(fields)) + `","fields":[` + strings.Join(fields, ",") + `]}`
}

// commitWith completes a write to some partitions, with extra metadata.
func (s *scripted) commitWith(instant, operation string, extra map[string]string, partitions ...string) {
	writes := map[string][]table.Write{}
	for _, partition := range partitions {
		writes[partition] = nil
		s.write(path.Join(partition, ".hoodie_partition_metadata"), "")
	}
	content, err := json.Marshal(map[string]any{"operationType": operation, "extraMetadata": extra, "partitionToWriteStats": writes})
	require.NoError(s, err)
	s.write(path.Join(s.dir, instant+".commit"), string(content))
}

func withSchema(fields ...string) map[string]string {
	return map[string]string{"schema": record(fields...)}
}

func formatSchema(schema *arrow.Schema) string {
	var fields []string
	for _, field := range schema.Fields() {
		fields = append(fields, fmt.Sprint(field.Name, " ", field.Type))
	}
	return strings.NewReplacer(" nullable", "", "\x00not yet added", "?").Replace(strings.Join(fields, ", "))
}

const noMetaFields = "hoodie.populate.meta.fields=false"

func TestSchemaIsTheNewestThatAWriterRecorded(t *testing.T) {
	s := script(t, "6", noMetaFields, "hoodie.table.create.schema="+record("created int"))
	require.Equal(t, "created int32", formatSchema(s.latest().Schema()))
	s.commitWith("1", "UPSERT", withSchema("a int"))
	s.commitWith("2", "UPSERT", withSchema("_hoodie_commit_time string", "a long", `at {"type":"long","logicalType":"timestamp-millis"}`))
	s.commitWith("3", "COMPACT", withSchema("a int"))
	s.commitWith("4", "DELETE", map[string]string{"schema": `"null"`})
	require.Equal(t, "a int64, at timestamp[us, tz=UTC]", formatSchema(s.latest().Schema()))

	past, err := s.latest().Timeline().AsOf(t.Context(), "1")
	require.NoError(t, err)
	require.Equal(t, "a int32", formatSchema(past.Schema()))
	require.NotEqual(t, s.latest().SchemaID(), past.SchemaID())
	require.Equal(t, 5, script(t, "9").latest().Schema().NumFields(), "a new table has only meta columns")
}

func TestStoredSchemaFollowsFieldIDs(t *testing.T) {
	const (
		first = `{"version_id":2,"fields":[{"id":1,"name":"old","type":"int"},{"id":2,"name":"again","type":"int"},
			{"id":3,"name":"s","type":{"fields":[{"id":4,"name":"x","type":"int"}]}}]}`
		second = `{"version_id":4,"fields":[{"id":1,"name":"new","type":"int"},{"id":5,"name":"again","type":"int"},
			{"id":3,"name":"s","type":{"fields":[{"id":4,"name":"y","type":"int"}]}}]}`
	)
	s := script(t, "6", noMetaFields)
	s.commitWith("4", "ALTER_SCHEMA", map[string]string{"schema": record("new int", "again int", "s "+record("y int")), "latest_schema": second})
	_, err := s.latest().StoredSchema(t.Context(), "1")
	require.ErrorContains(t, err, ".hoodie/.schema")
	s.write(".hoodie/.schema/4.schemacommit", "")
	_, err = s.latest().StoredSchema(t.Context(), "1")
	require.ErrorIs(t, err, table.ErrCorrupt)

	s.write(".hoodie/.schema/4.schemacommit", `{"schemas":[`+second+`,`+first+`]}`)
	for instant, want := range map[string]string{
		"1": "old int32, again? int32, s struct<x: int32>",
		"3": "old int32, again? int32, s struct<x: int32>",
		"4": "new int32, again int32, s struct<y: int32>",
	} {
		stored, err := s.latest().StoredSchema(t.Context(), instant)
		require.NoError(t, err)
		require.Equal(t, want, formatSchema(stored), instant)
	}
}

func TestPathOnlyColumnsAreTypedWithoutLoss(t *testing.T) {
	for _, c := range []struct{ active, archived, declared, want string }{
		{active: "2024-01-09 p=2024-01-10 __HIVE_DEFAULT_PARTITION__", want: "date32"},
		{active: "-2 10", archived: "0", want: "int32"},
		{active: "10 3000000000", want: "int64"},
		{active: "10 09", want: "utf8"},
		{active: "10", archived: "09", want: "utf8"},
		{active: "10 2024-01-09", want: "utf8"},
		{active: "2024/1", want: "utf8"},
		{active: "__HIVE_DEFAULT_PARTITION__", want: "utf8"},
		{active: "10", declared: "string", want: "utf8"},
		{active: "10", declared: "double", want: "float64"},
	} {
		properties := []string{noMetaFields, "hoodie.table.partition.fields=p", "hoodie.datasource.write.drop.partition.columns=true"}
		if c.declared != "" {
			properties = append(properties, "hoodie.table.create.schema="+record("p "+c.declared))
		}
		s := script(t, "6", properties...)
		s.write(path.Join(c.archived, ".hoodie_partition_metadata"), "")
		s.commitWith("1", "INSERT", withSchema("a int"), strings.Fields(c.active)...)
		require.Equal(t, "a int32, p "+c.want, formatSchema(s.latest().Schema()), c)
		require.Equal(t, []string{"p"}, s.latest().PathColumns(""))
	}
}

func TestPathOnlyTypesAreNotKeptFromAnUnfinishedCopy(t *testing.T) {
	s := script(t, "6", noMetaFields, "hoodie.table.partition.fields=p", "hoodie.datasource.write.drop.partition.columns=true")
	s.write(".hoodie/2.commit", `{"partitionToWriteStats": {"10": [{"path": "10/f_0_2.parquet", "totalWriteBytes": 1}]},
		"extraMetadata": {"schema": `+strconv.Quote(record("a int"))+`}}`)
	require.Equal(t, "a int32, p int32", formatSchema(s.latest().Schema()))
	s.write("09/f_0_1.parquet", "")
	s.write("10/f_0_2.parquet", "")
	require.Equal(t, "a int32, p utf8", formatSchema(s.latest().Schema()))
	require.Same(t, s.latest(), s.latest())
}
