package duckdb

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// ReadFile yields the rows of a local file, after a first batch that has none. The file is Parquet if its name says so, and
// otherwise CSV. It is read by a database of its own, which may open no other file.
func ReadFile(ctx context.Context, name string) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		err := readFile(ctx, name, func(batch arrow.RecordBatch) error {
			if !yield(batch, nil) {
				return errAbandoned
			}
			return nil
		})
		if err != nil && !errors.Is(err, errAbandoned) {
			yield(nil, withoutCSVOptions(err))
		}
	}
}

var csvFault = regexp.MustCompile(`(?s)^Invalid Input Error: (.*?)\s*\n(?:Possible |The search space)`)

// withoutCSVOptions replaces DuckDB's advice on a bad CSV file, which is about options that the user cannot set.
func withoutCSVOptions(err error) error {
	found := csvFault.FindStringSubmatch(err.Error())
	if found == nil {
		return err
	}
	return fault.Invalid("%s\nSave it as CSV in UTF-8, with one kind of line ending and the same number of cells in each line", found[1])
}

func readFile(ctx context.Context, name string, emit func(arrow.RecordBatch) error) error {
	name, err := filepath.Abs(name) // DuckDB would take some relative names for URLs.
	if err != nil {
		return err
	}
	addToAllocationLimit(allocationLimit(0)) // The process may have no engine, and so no allowance yet.
	defer addToAllocationLimit(-allocationLimit(0))
	file := sqltext.Text(name)
	db, err := openDatabase(map[string]string{"temp_directory": ""}, maxStreamBytes, func(c *conn) error { return c.exec("SET allowed_paths = [" + file + "]") })
	defer db.close()
	if err != nil {
		return err
	}
	call := "read_parquet(" + file + ", hive_partitioning = false)"
	if !slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(name))) {
		if call, err = db.csvCall(ctx, file); err != nil {
			return err
		}
	}
	return db.prepare(ctx, Query{SQL: "FROM " + call}, func(statement capi.PreparedStatement, out exporter) error {
		schema, err := out.resultSchema(statement)
		if err == nil {
			schema, err = withoutEnums(schema)
		}
		if err == nil {
			err = emit(array.NewRecordBuilder(memory.NewGoAllocator(), schema).NewRecordBatch())
		}
		if err != nil {
			return err
		}
		return stream(ctx, statement, out, emit)
	})
}

// csvRules stop DuckDB from guessing that some lines are titles or comments, and dropping them without a word.
const csvRules = `skip = 0, comment = '', quote = '"', escape = '"'`

// A csvLayout is what DuckDB has detected of a file.
type csvLayout struct {
	Delimiter, DateFormat, TimestampFormat string
	HasHeader                              bool
	Columns                                []csvColumn
}

type csvColumn struct{ Name, Type string }

// csvCall returns the call that reads a CSV file, with the types that suit all of its rows.
func (db *database) csvCall(ctx context.Context, file string) (string, error) {
	detected, err := db.selectText(ctx, "to_json(layout) FROM sniff_csv("+file+", sample_size = -1, "+csvRules+") AS layout")
	if err != nil {
		return "", err
	}
	var layout csvLayout
	if err := json.Unmarshal([]byte(detected), &layout); err != nil {
		return "", err
	}
	if len(layout.Columns) == 1 {
		layout.expectDelimiter()
	}
	var columns []string
	for _, column := range layout.Columns {
		// 01/02/2024 may be in January or in February, so only a date that starts with its century is read as one.
		if format := layout.formatOf(column.Type); format != "" && !strings.HasPrefix(format, "%Y-%m-%d") {
			column.Type = "VARCHAR"
		}
		columns = append(columns, sqltext.Text(column.Name)+": "+sqltext.Text(column.Type))
	}
	return "read_csv(" + file + ", auto_detect = false, hive_partitioning = false, " + csvRules + ", header = " + strconv.FormatBool(layout.HasHeader) +
		", delim = " + sqltext.Text(layout.Delimiter) + ", columns = {" + strings.Join(columns, ", ") + "})", nil
}

// expectDelimiter is for a file that seems to have one column, which is also what DuckDB makes of lines
// that differ in their number of cells. Reading such a file then fails, and names the line.
func (l *csvLayout) expectDelimiter() {
	heading := l.Columns[0].Name
	l.Delimiter = ","
	if at := strings.IndexAny(heading, ",;\t|"); at >= 0 {
		l.Delimiter, l.Columns = heading[at:at+1], nil
		for i, name := range strings.Split(heading, l.Delimiter) {
			l.Columns = append(l.Columns, csvColumn{cmp.Or(name, "column"+strconv.Itoa(i)), "VARCHAR"})
		}
	}
}

func (l *csvLayout) formatOf(sqlType string) string {
	if sqlType == "DATE" {
		return l.DateFormat
	} else if strings.HasPrefix(sqlType, "TIMESTAMP") {
		return l.TimestampFormat
	}
	return ""
}
