// Package hivetable tells what an entry of a Hive metastore is: a Hudi table, a view, or something else.
// AWS Glue keeps the same fields as Hive does.
package hivetable

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"hudiflight/catalog"
)

// A Table is the fields of an entry that matter to a reader.
type Table struct {
	Database, Name string
	// Type is EXTERNAL_TABLE, VIRTUAL_VIEW or the like.
	Type                        string
	Location, InputFormat       string
	Parameters, SerdeParameters map[string]string
	// Columns include the partition keys. They are used for their comments, and as a view's declaration.
	Columns                            []catalog.ViewColumn
	Description                        string // Glue's alone
	ViewOriginalText, ViewExpandedText string
}

const providerKey = "spark.sql.sources.provider"

// Entry returns what the table is to a catalog.
func (t Table) Entry() catalog.Entry {
	entry := catalog.Entry{Name: catalog.Name{Schema: t.Database, Table: t.Name}}
	switch {
	case t.Type == "VIRTUAL_VIEW":
		if entry.View = t.view(); entry.View == nil {
			entry.Foreign = "a view whose definition cannot be read"
		} else {
			entry.Comments = t.comments(entry.View.Columns)
		}
	case t.isHudi():
		entry.Location, entry.ReadOptimized = t.location(), t.isReadOptimized()
		entry.Comments = t.comments(append(t.sparkColumns(), t.Columns...))
	default:
		entry.Foreign = t.kind()
	}
	return entry
}

// format returns the table format that the writer declared, in lower case. Each engine has its own key for it.
func (t Table) format() string {
	p := t.Parameters
	return strings.ToLower(cmp.Or(p[providerKey], p["table_type"], p["connector"], p["flink.connector"], p["classification"]))
}

func (t Table) isHudi() bool {
	return strings.Contains(t.InputFormat, ".hudi.") || strings.Contains(t.InputFormat, ".hoodie.") ||
		slices.Contains([]string{"hudi", "org.apache.hudi"}, t.format())
}

// location falls back on the path that Spark or Flink records, for a table that they could not describe to Hive.
func (t Table) location() string {
	location := t.Location
	if strings.HasSuffix(location, "-__PLACEHOLDER__") {
		location = ""
	}
	return strings.TrimSpace(cmp.Or(t.Parameters["flink.path"], location, t.SerdeParameters["path"], t.Parameters["path"]))
}

// isReadOptimized goes by what Hudi records. Without that, the input format alone cannot tell, since it is also a
// copy-on-write table's, and Spark reads a merge-on-read table of that format whole.
func (t Table) isReadOptimized() bool {
	if recorded, ok := t.SerdeParameters["hoodie.query.as.ro.table"]; ok {
		return strings.EqualFold(recorded, "true")
	}
	return strings.HasSuffix(strings.ToLower(t.Name), "_ro") && !strings.Contains(t.InputFormat, "Realtime")
}

// kinds are told by a word in a table's format or input format. Table formats come before file formats.
var kinds = []struct{ word, kind string }{
	{"iceberg", "an Iceberg table"}, {"delta", "a Delta Lake table"}, {"paimon", "a Paimon table"},
	{"parquet", "a plain Parquet table"}, {"orc", "a plain ORC table"}, {"avro", "a plain Avro table"},
	{"json", "a table of JSON files"}, {"csv", "a table of CSV files"}, {"text", "a table of text files"},
}

func (t Table) kind() string {
	if t.Type == "MATERIALIZED_VIEW" {
		return "a materialized view"
	}
	for _, known := range kinds {
		if strings.Contains(t.format(), known.word) || t.format() == "" && strings.Contains(strings.ToLower(t.InputFormat), known.word) {
			return known.kind
		}
	}
	if format := cmp.Or(t.format(), t.InputFormat); format != "" {
		return "a table of the format " + format
	}
	return "a table of no known format"
}

// comments returns nil if there are none. Of two comments on one column, the later is taken.
func (t Table) comments(columns []catalog.ViewColumn) *catalog.Comments {
	comments := catalog.Comments{Table: validText(cmp.Or(t.Parameters["comment"], t.Description)), Columns: map[string]string{}}
	if comments.Table == trinoViewComment {
		comments.Table = validText(t.Description)
	}
	for _, column := range columns {
		if column.Comment != "" && column.Comment != "from deserializer" { // Hive's stand-in for no comment.
			comments.Columns[strings.ToLower(column.Name)] = validText(column.Comment)
		}
	}
	if comments.Table == "" && len(comments.Columns) == 0 {
		return nil
	}
	return &comments
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// sparkColumns returns the names and comments in Spark's own copy of the schema, which keeps the names' letter case.
func (t Table) sparkColumns() (columns []catalog.ViewColumn) {
	const key = "spark.sql.sources.schema"
	var schema struct {
		Fields []struct {
			Name     string
			Metadata struct{ Comment string }
		}
	}
	if json.Unmarshal([]byte(cmp.Or(t.Parameters[key], strings.Join(t.numbered(key+".part."), ""))), &schema) != nil {
		return nil // Hive's columns serve.
	}
	for _, field := range schema.Fields {
		columns = append(columns, catalog.ViewColumn{Name: field.Name, Comment: field.Metadata.Comment})
	}
	return columns
}

// numbered returns the parameters whose keys are a prefix and 0, 1, 2 and so on.
func (t Table) numbered(prefix string) (values []string) {
	for {
		value, ok := t.Parameters[prefix+strconv.Itoa(len(values))]
		if !ok {
			return values
		}
		values = append(values, value)
	}
}
