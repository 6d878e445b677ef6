package planner_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

var bothDialects = []planner.Dialect{planner.DuckDB, planner.Spark}

// answer returns the names of a statement's columns, and then its rows.
func (l *lake) answer(request planner.Request) []string {
	l.t.Helper()
	result, _, err := l.Describe(l.t.Context(), request)
	require.NoError(l.t, err, request.SQL)
	var names []string
	for _, field := range result.Fields() {
		names = append(names, field.Name)
	}
	return append([]string{strings.Join(names, " ")}, l.rowsFor(request)...)
}

// The columns and rows are those of Spark 3.5 with Hudi 1.2, or for "t$timeline" the columns of Trino.
func TestHudisStatements(t *testing.T) {
	l := open(t, "trips", "sql_h12", "old sales/by day", "partitions_typed_kept_h12", "replaced", "replaced_h12", "pending", "pending_compaction_h12")
	const commitColumns = "commit_time state_transition_time action total_bytes_written total_files_added total_files_updated " +
		"total_partitions_written total_records_written total_update_records_written total_errors"
	lastCommits := []string{
		commitColumns,
		`["20261225191010629","20261225191015503","deltacommit",927,0,1,1,0,0,0]`,
		`["20261225190959836","20261225191009944","deltacommit",7341,1,2,3,3,2,0]`,
	}
	for sql, want := range map[string][]string{
		"show partitions replaced;": {"partition", `["lima"]`, `["pune"]`},
		"SHOW PARTITIONS `old sales`.`by day` PARTITION (HOUR = 2, day = DATE '2024-01-10')": {"partition", `["day=2024-01-10/hour=2"]`},
		"-- a comment\r\nSHOW TBLPROPERTIES trips ('type')":                                  {"key value", `["type","mor"]`},
		"SHOW TBLPROPERTIES default.trips (hoodie.table.version)":                            {"key value", `["hoodie.table.version","9"]`},
		"CALL show_commits(limit => 2, table => 'trips')":                                    lastCommits,
		`call system.SHOW_COMMITS("trips", 2)`:                                               lastCommits,
		"SELECT * FROM hudi_query_timeline('pending')": {
			"Timestamp Action State Completion_Time File_Name Total_Bytes_Written Total_Files_Updated Total_Partitions_Written " +
				"Total_Records_Written Total_Updated_Records_Written Total_Write_Errors",
			`["20261225173726613","deltacommit","COMPLETED","20261225173728353","20261225173726613_20261225173728353.deltacommit",5612,0,1,3,0,0]`,
			`["20261225173728479","deltacommit","COMPLETED","20261225173729970","20261225173728479_20261225173729970.deltacommit",1065,1,1,1,1,0]`,
			`["20261225173730177","compaction","REQUESTED",null,"20261225173730177.compaction.requested",-1,-1,-1,-1,-1,-1]`,
			`["20261225173730421","deltacommit","COMPLETED","20261225173732272","20261225173730421_20261225173732272.deltacommit",1065,1,1,1,1,0]`,
		},
		"SELECT * FROM main.`replaced$timeline`": {
			"timestamp action state", `["20261225173735007","deltacommit","COMPLETED"]`,
			`["20261225173737640","replacecommit","COMPLETED"]`, `["20261225173739773","replacecommit","COMPLETED"]`,
		},
		"SELECT File_ID, Partition_Path, Base_Instant_Time, Base_File_Size, Log_File_Count, Log_File_Size, Log_File_Scheduled, Log_File_Unscheduled " +
			"FROM hudi_filesystem_view('trips', 'os*/')": {
			"File_ID Partition_Path Base_Instant_Time Base_File_Size Log_File_Count Log_File_Size Log_File_Scheduled Log_File_Unscheduled",
			`["a2c7e819-1637-4775-aaa3-168aa36df44d-0","oslo","20261225190952773",5510,1,1034,0,1034]`,
		},
	} {
		for _, dialect := range bothDialects {
			assert.Equal(t, want, l.answer(planner.Request{SQL: sql, Dialect: dialect}), "%s in %s", sql, dialect)
		}
	}
	assert.Len(t, l.rows("FROM hudi_filesystem_view('replaced')"), 6, "replaced groups keep their files")
}

func TestDefinitionsOfATable(t *testing.T) {
	l := open(t, "t", "types_parquet_h12")
	described := l.answer(planner.Request{SQL: "DESC TABLE EXTENDED t"})
	assert.Equal(t, "col_name data_type comment", described[0])
	assert.Subset(t, described, []string{
		`["wall","timestamp_ntz",null]`, `["# Partition Information","",""]`, `["Provider","hudi",""]`, `["Database","default",""]`,
	})
	assert.Equal(t, []string{"info_name info_value", `["col_name","small"]`, `["data_type","decimal(7,2)"]`, `["comment","NULL"]`},
		l.answer(planner.Request{SQL: "DESCRIBE t SMALL", Dialect: planner.Spark}))

	created := l.texts(planner.Request{SQL: "SHOW CREATE TABLE t"})[0]
	assert.Contains(t, created, "CREATE TABLE default.t (\n  _hoodie_commit_time STRING,\n")
	assert.Contains(t, created, "  deep ARRAY<STRUCT<x: INT, m: MAP<STRING, ARRAY<DOUBLE>>>>,\n  city STRING)\nUSING hudi\nPARTITIONED BY (city)\nLOCATION '"+l.dir)
	assert.Contains(t, created, "TBLPROPERTIES (\n  'orderingFields' = 'ts',\n  'primaryKey' = 'id',\n  'type' = 'mor')\n")
}

// texts returns the first column, which must be text.
func (l *lake) texts(request planner.Request) (texts []string) {
	for _, row := range l.rowsFor(request) {
		var values []any
		require.NoError(l.t, json.Unmarshal([]byte(row), &values))
		texts = append(texts, values[0].(string))
	}
	return texts
}

func TestTheOlderLogsOfAVersion6TableStayWithTheirSlice(t *testing.T) {
	l := open(t, "t", "life_mor_h015")
	assert.Equal(t, []string{`["20261225173127557",0,0]`, `["20261225173122419",2,1839]`},
		l.rows("SELECT Base_Instant_Time, Log_File_Count, Log_File_Scheduled FROM hudi_filesystem_view('t') WHERE File_ID LIKE '9615ddd1%'"))
}

func TestTheFileSystemViewsLatestSlicesHaveTheTablesLogs(t *testing.T) {
	for _, name := range []string{"nonblocking_h12", "pending_compaction_h015", "version10_log_compaction_made"} {
		l := open(t, "t", name)
		assert.Equal(t, l.rows("SELECT sum(log_files)::INT, sum(log_bytes)::INT FROM hudi_partitions('t')"),
			l.rows(`SELECT sum(Log_File_Count)::INT, sum(Log_File_Size)::INT FROM (FROM hudi_filesystem_view('t')
				QUALIFY Base_Instant_Time >= max(Base_Instant_Time) FILTER (Base_File_Size > 0) OVER (PARTITION BY Partition_Path, File_ID))`), name)
	}
}

func TestTheArchivedTimelineIsShownOnRequest(t *testing.T) {
	l := open(t, "t", "archived_h12")
	assert.Len(t, l.rows("FROM hudi_query_timeline('t')"), 4)
	assert.Equal(t, []string{"[14,true]"}, l.rows("SELECT count(*), bool_and(Total_Bytes_Written > 0) FROM hudi_query_timeline('t', 'TRUE')"))
}

// The figures are those of Hudi 1.2's own function: for each type of record, the rows, the files' bytes and the counted values.
func TestMetadataRecordsAreMergedAsHudiMergesThem(t *testing.T) {
	for name, want := range map[string][]string{
		"sql_h12":             {"[1,1,0,0]", "[2,4,24813,0]", "[3,56,0,120]", "[6,32,0,120]"},
		"secondary_index_h12": {"[1,1,0,0]", "[2,1,25870,0]", "[5,31,0,0]", "[7,31,0,0]"},
		"key_bloom_h12":       {"[1,1,0,0]", "[2,1,22740,0]", "[4,4,0,0]"},
	} {
		assert.Equal(t, want, open(t, "t", name).rows(`SELECT type, count(*),
			coalesce(sum(list_sum([file.size FOR file IN map_values(filesystemMetadata)])), 0)::INT, coalesce(sum(ColumnStatsMetadata.valueCount), 0)::INT
			FROM hudi_metadata('t') GROUP BY 1 ORDER BY 1`), name)
	}
	l := open(t, "t", "column_stats_h12", "old", "record_index_h015")
	assert.Equal(t, []string{`["b0-0","b3-2",13]`}, l.rows(`SELECT s.minValue.member6.value, s.maxValue.member6.value, s.valueCount
		FROM (SELECT ColumnStatsMetadata AS s FROM hudi_metadata('t') WHERE type = 6) WHERE s.columnName = 'rider'`))
	assert.ElementsMatch(t, l.rows("SELECT _hoodie_record_key, _hoodie_partition_path FROM old"),
		l.rows("SELECT key, recordIndexMetadata.partitionName FROM hudi_metadata('old') WHERE type = 5"))
}

func TestSparksOwnFormsOfShowAndDescribe(t *testing.T) {
	l := open(t, "trips", "sql_h12", "sales/it's", "composite_key_h12", "sales/orders", "composite_key_h12")
	for sql, want := range map[string][]string{
		"SHOW TABLES":                                 {"namespace tableName isTemporary", `["default","trips",false]`},
		`SHOW TABLES IN Sales LIKE "IT\'*|x"`:         {"namespace tableName isTemporary", `["sales","it's",false]`},
		"SHOW DATABASES":                              {"namespace", `["default"]`, `["sales"]`},
		"SHOW CURRENT SCHEMA":                         {"catalog namespace", `["hudi","default"]`},
		"DESCRIBE QUERY SELECT fare, City FROM trips": {"col_name data_type comment", `["fare","double",null]`, `["City","string",null]`},
	} {
		assert.Equal(t, want, l.answer(planner.Request{SQL: sql, Dialect: planner.Spark}), sql)
	}
	inSpark := func(sql string) []string { return l.texts(planner.Request{SQL: sql, Dialect: planner.Spark}) }
	columns := l.texts(planner.Request{SQL: "DESCRIBE sales.orders"})
	assert.Equal(t, columns, inSpark("SHOW COLUMNS FROM `it's` IN sales"))
	assert.Equal(t, columns, inSpark("DESCRIBE sales.orders")[:len(columns)])
	assert.ElementsMatch(t, columns, inSpark(`DESCRIBE hudi_query("sales.it\'s", 'snapshot')`))
	assert.Equal(t, []string{"fare"}, inSpark("SUMMARIZE SELECT fare FROM trips"))
	assert.Contains(t, inSpark("DESCRIBE information_schema.tables"), "table_name")
	_, err := l.try(planner.Request{SQL: "SHOW TABLES IN nowhere LIKE 'x'", Dialect: planner.Spark})
	assert.ErrorContains(t, err, "there is no schema nowhere")
	// DuckDB has no DISTRIBUTE BY, so these pass only through the translator.
	for _, explain := range []string{"EXPLAIN", "EXPLAIN FORMATTED", "explain analyze", "EXPLAIN (FORMAT JSON)"} {
		assert.NotEmpty(t, inSpark(explain+" SELECT id FROM trips DISTRIBUTE BY id"))
	}
}

func TestCommandsRespectRightsAndRefuseTheRest(t *testing.T) {
	l := open(t, "trips", "sql_h12", "partitions", "sql_h12")
	for _, dialect := range bothDialects {
		for _, sql := range []string{
			"SHOW PARTITIONS trips", "SHOW CREATE TABLE trips", "SHOW TBLPROPERTIES trips", "DESCRIBE EXTENDED trips", "DESCRIBE trips",
			"CALL show_commits('trips')", "SELECT * FROM `trips$timeline`", "SELECT * FROM hudi_metadata('trips')",
			"SELECT * FROM hudi_filesystem_view('trips')", "SELECT * FROM hudi_query_timeline('trips')", "DESCRIBE SELECT * FROM trips",
		} {
			_, err := l.try(planner.Request{SQL: sql, Dialect: dialect, Allowed: func(name catalog.Name) bool { return name.Table != "trips" }})
			assert.ErrorIs(t, err, fault.ErrNotFound, "%s in %s", sql, dialect)
		}
	}
	l.fails("CALL run_clean(table => 'trips')", fault.ErrForbidden, "run_clean is not allowed")
	l.fails("SHOW PARTITIONS trips; SELECT 1", fault.ErrForbidden, "a second statement")
	l.fails("SHOW PARTITIONS trips PARTITION (fare = 1)", fault.ErrInvalid, "fare is not a partition column; those are (city)")
	l.fails("SHOW PARTITIONS trips PARTITION (city", fault.ErrInvalid, "ends too soon")
	l.fails("CALL show_commits('trips', -1)", fault.ErrInvalid, "the limit is a whole number")
	l.fails("CALL show_commits(table => 'trips'', 1) --')", fault.ErrNotFound, "there is no table trips'")
	assert.Equal(t, l.rows("DESCRIBE partitions"), l.rows("SHOW partitions"), "a table may have a keyword's name")
}

func TestAnIndexesExpressionRunsAndPrunes(t *testing.T) {
	for _, name := range []string{"expression_index_h11", "expression_bloom_h12"} {
		l := open(t, "t", name)
		for _, dialect := range bothDialects {
			ask := func(sql string) []string { return l.texts(planner.Request{SQL: sql, Dialect: dialect}) }
			expressions := ask("SELECT expression FROM hudi_indexes('t') WHERE kind = 'expr_index'")
			require.NotEmpty(t, expressions)
			for _, expression := range expressions {
				value := ask("SELECT " + expression + " FROM t ORDER BY id")[0]
				all := l.dataFilesOpened()
				assert.NotEmpty(t, ask("SELECT rider FROM t WHERE "+expression+" = "+sqltext.Text(value)))
				assert.Less(t, l.dataFilesOpened(), all, "%s in %s", expression, dialect)
			}
		}
	}
}

func TestASettingTakesTheEscapesOfAQuery(t *testing.T) {
	got, err := planner.ParseAssignment(`SET a = '\uD83D\uDE00\U0001F600\101\%'`, planner.Spark)
	require.NoError(t, err)
	assert.Equal(t, `😀😀A\%`, got.Value)
}

func TestWhatTheSessionGivesSparksDialect(t *testing.T) {
	request := planner.Request{
		SQL:     "SELECT current_user(), user(), current_database(), current_timezone(), hour(timestamp_seconds(0))",
		Dialect: planner.Spark, User: "ann", Schema: "sales", TimeZone: "+05:30",
	}
	assert.Equal(t, []string{`["ann","ann","sales","+05:30",5]`}, open(t).rowsFor(request))
}

func TestParseAssignment(t *testing.T) {
	for sql, want := range map[string]planner.Assignment{
		"use `my db`;":                     {Verb: "USE", Name: "schema", Value: "my db"},
		"USE DATABASE spark_catalog.sales": {Verb: "USE", Name: "schema", Value: "sales"},
		"USE schema":                       {Verb: "USE", Name: "schema", Value: "schema"},
		"/* a */ SET SESSION dialect TO 'spark' -- b":           {Verb: "SET", Name: "dialect", Value: "spark"},
		"SET spark.sql.session.timeZone=America/Port-au-Prince": {Verb: "SET", Name: "spark.sql.session.timeZone", Value: "America/Port-au-Prince"},
		`SET TIME ZONE "+05:30"`:                                {Verb: "SET", Name: "timezone", Value: "+05:30"},
		"SET TIME ZONE INTERVAL '-8' HOUR":                      {Verb: "SET", Name: "timezone", Value: "-08:00"},
		"SET TIME ZONE INTERVAL '5:30' HOUR TO MINUTE":          {Verb: "SET", Name: "timezone", Value: "+05:30"},
		"SET TIME ZONE LOCAL":                                   {Verb: "RESET", Name: "timezone"},
		"SET dialect = DEFAULT":                                 {Verb: "RESET", Name: "dialect"},
		"RESET":                                                 {Verb: "RESET"},
		"SET dialect":                                           {Verb: "SHOW", Name: "dialect"},
	} {
		for _, dialect := range bothDialects {
			got, err := planner.ParseAssignment(sql, dialect)
			require.NoError(t, err, sql)
			assert.Equal(t, &want, got, sql)
		}
	}
	for _, sql := range []string{
		"USE", "USE a b", "SET dialect =", "SET dialect = spark; SELECT 1", "SET GLOBAL threads = 1", "SET TIME ZONE INTERVAL 1 DAY",
		"SET TIME ZONE INTERVAL '1' HOUR '30' MINUTE", "USE `a``", "SET a = " + strings.Repeat("''", 1<<20),
	} {
		_, err := planner.ParseAssignment(sql, planner.Spark)
		assert.Error(t, err, sql)
	}
	got, err := planner.ParseAssignment("SELECT 'SET'", planner.DuckDB)
	require.NoError(t, err)
	assert.Nil(t, got)
}

// No case has most kinds of expression index, so this checks that each reaches the scan under the name that an index is matched by.
func TestEveryIndexedFunctionIsRecognisedAsItIsPrinted(t *testing.T) {
	l := open(t, "t", "types_parquet_h12")
	result, _, err := l.Describe(t.Context(), planner.Request{SQL: "FROM t"})
	require.NoError(t, err)
	options := map[string]string{"format": "yyyy-MM-dd", "days": "3", "pos": "2", "len": "2", "trimString": "x", "pattern": `\d+`, "idx": "0", "replacement": "y"}
	for function, columns := range map[string]string{
		"date_format": "moment day text", "from_unixtime": "i32 i64", "unix_timestamp": "text moment", "to_date": "text", "to_timestamp": "text",
		"date_add": "moment text", "date_sub": "day moment", "year": "moment text", "month": "day moment", "day": "day moment", "hour": "moment",
		"lower": "text", "upper": "text", "length": "text", "substring": "text", "trim": "text", "ltrim": "text", "rtrim": "text",
		"regexp_extract": "text", "regexp_replace": "text",
	} {
		for column := range strings.FieldsSeq(columns) {
			indexed, ok := spark.Indexed(function, options, result.Field(result.FieldIndices(column)[0]).Type, nil)
			require.True(t, ok, function, column)
			value := map[arrow.Type]string{arrow.STRING: "'a'", arrow.INT64: "2", arrow.DATE32: "DATE '2024-01-01'", arrow.TIMESTAMP: "TIMESTAMP '2024-01-01 00:00:00'"}[indexed.Result.ID()]
			for dialect, text := range map[planner.Dialect]func(string) string{planner.DuckDB: sqltext.Text, planner.Spark: spark.Text} {
				sql := "SELECT id FROM t WHERE " + spark.IndexedSQL(function, options, column, dialect == planner.Spark) + " = " + value
				steps, err := l.try(planner.Request{SQL: "SELECT detail FROM hudi_explain(" + text(sql) + ")", Dialect: dialect})
				if assert.NoError(t, err, sql) {
					term, _ := json.Marshal(spark.TermSQL(filter.Term{Column: column, Call: indexed.Call}))
					assert.Contains(t, strings.Join(steps, ""), strings.Trim(string(term), `"`), "%s in %s", sql, dialect)
				}
			}
		}
	}
}
