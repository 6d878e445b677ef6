package tablefunc

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/dialect"
	"hudiflight/planner/internal/source"
)

// A definition is a table or a view as Spark's catalog would hold it.
type definition struct {
	*catalog.Table
	columns     []definedColumn
	partitionBy []string
	view        View
	// options are those of Hudi's CREATE TABLE, and properties are all that the table records.
	options, properties map[string]string
}

type definedColumn struct{ name, typeName, typeSQL, comment string }

// sqlOptions has Hudi's names in SQL for some properties.
var sqlOptions = map[string]string{
	"hoodie.table.recordkey.fields": "primaryKey", "hoodie.table.precombine.field": "preCombineField", "hoodie.table.ordering.fields": "orderingFields",
}

func (call Call) definition(ctx context.Context) (definition, error) {
	d := definition{Table: call.Table}
	if d.View != nil {
		d.view = call.ViewOf(ctx, d.Table)
		for _, c := range d.View.Columns {
			d.columns = append(d.columns, definedColumn{name: c.Name, typeName: c.Type, comment: c.Comment})
		}
		for i := 0; d.view.Columns != nil && i < d.view.Columns.NumFields(); i++ {
			field := d.view.Columns.Field(i)
			d.columns = append(d.columns, definedColumn{name: field.Name, typeName: dialect.TypeName(field.Type)})
		}
		return d, d.view.Err
	}
	timeline, err := call.Pinner.Timeline(ctx, call.Table)
	if err != nil {
		return d, err
	}
	snapshot, err := timeline.Latest(ctx)
	if err != nil {
		return d, call.readError(err)
	}
	visible := call.Guard.Describe(snapshot.Describe())
	for _, field := range catalog.DescribedColumns(visible).Fields() {
		d.columns = append(d.columns, definedColumn{field.Name, dialect.TypeName(field.Type), dialect.TypeSQL(field.Type), d.ColumnComment(field.Name)})
	}
	d.partitionBy, d.properties = visible.PartitionColumns, visibleProperties(call.Guard, snapshot.Config())
	if d.options = map[string]string{"type": "cow"}; snapshot.Config().MergeOnRead {
		d.options["type"] = "mor"
	}
	for property, option := range sqlOptions {
		if value := d.properties[property]; value != "" {
			d.options[option] = value
		}
	}
	maps.Copy(d.properties, d.options)
	d.properties["path"] = d.Location()
	return d, nil
}

// definitionReport returns a function that tells about a table or a view. Its first parameter is the table.
func definitionReport(columns string, f Function, write func(Call, definition, *source.ReportWriter) error) Function {
	schema := reportColumns(columns)
	f.parameters, f.required, f.usage = append([]string{"table"}, f.parameters...), f.required+1, "'table'"+f.usage
	f.rule = filtered
	f.bind = func(ctx context.Context, call Call) (source.Source, error) {
		d, err := call.definition(ctx)
		if err != nil {
			return nil, err
		}
		return source.Report(schema, func(_ context.Context, out *source.ReportWriter) error { return d.Error(write(call, d, out)) }), nil
	}
	return f
}

func (d definition) database() string {
	if d.Name.Schema == catalog.DefaultSchema {
		return catalog.DefaultDatabase
	}
	return d.Name.Schema
}

func (d definition) column(name string) (definedColumn, bool) {
	at := slices.IndexFunc(d.columns, func(c definedColumn) bool { return strings.EqualFold(c.name, name) })
	if at < 0 {
		return definedColumn{name: name}, false
	}
	return d.columns[at], true
}

const describedColumns = "col_name, data_type, comment"

func writeDescription(call Call, d definition, out *source.ReportWriter) error {
	extended, err := call.flag("hudi_describe", "extended")
	if err != nil {
		return err
	}
	for _, c := range d.columns {
		out.Add(c.name, c.typeName, orNull(c.comment))
	}
	if len(d.partitionBy) > 0 {
		out.Add("# Partition Information", "", "")
		out.Add("# col_name", "data_type", "comment")
	}
	for _, name := range d.partitionBy {
		c, _ := d.column(name) // A nested field has only its name.
		out.Add(c.name, orNull(c.typeName), orNull(c.comment))
	}
	if extended {
		out.Add("", "", "")
		out.Add("# Detailed Table Information", "", "")
		for _, detail := range d.details() {
			out.Add(detail[0], detail[1], "")
		}
	}
	return nil
}

func (d definition) details() [][2]string {
	details := [][2]string{{"Catalog", catalog.Database}, {"Database", d.database()}, {"Table", d.Name.Table}}
	if d.View != nil {
		details = append(details, [][2]string{{"Type", "VIEW"}, {"Comment", d.Comment()}, {"View Text", d.view.SQL}}...)
	} else {
		options := joinPairs(d.options, ", ", func(key, value string) string { return key + "=" + value })
		details = append(details, [][2]string{
			{"Type", "EXTERNAL"}, {"Provider", "hudi"}, {"Comment", d.Comment()}, {"Table Properties", "[" + options + "]"}, {"Location", d.Location()},
		}...)
	}
	return slices.DeleteFunc(details, func(detail [2]string) bool { return detail[1] == "" })
}

func joinPairs(pairs map[string]string, separator string, write func(key, value string) string) string {
	var written []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		written = append(written, write(key, pairs[key]))
	}
	return strings.Join(written, separator)
}

func writeColumnDescription(call Call, d definition, out *source.ReportWriter) error {
	extended, err := call.flag("hudi_describe_column", "extended")
	c, found := d.column(call.Arguments["column"])
	if err != nil || !found {
		return cmp.Or(err, fault.Invalid("it has no column %s; DESCRIBE lists them", c.name))
	}
	out.Add("col_name", c.name)
	out.Add("data_type", c.typeName)
	out.Add("comment", cmp.Or(c.comment, "NULL"))
	if extended { // Spark has these only after an ANALYZE TABLE.
		for statistic := range strings.FieldsSeq("min max num_nulls distinct_count avg_col_len max_col_len histogram") {
			out.Add(statistic, "NULL")
		}
	}
	return nil
}

func writeColumnNames(_ Call, d definition, out *source.ReportWriter) error {
	for _, c := range d.columns {
		out.Add(c.name)
	}
	return nil
}

func writeTableProperties(call Call, d definition, out *source.ReportWriter) error {
	if key, given := call.Arguments["key"]; given {
		value, found := d.properties[key]
		if !found { // Spark says so in the value.
			value = "Table " + d.database() + "." + d.Name.Table + " does not have property: " + key
		}
		out.Add(key, value)
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(d.properties)) {
		out.Add(key, d.properties[key])
	}
	return nil
}

var createColumns = reportColumns("createtab_stmt")

// bindShowCreate shows a broken view too, without its columns, since that is when its SQL is most wanted.
func bindShowCreate(ctx context.Context, call Call) (source.Source, error) {
	d, err := call.definition(ctx)
	if d.View == nil && err != nil {
		return nil, err
	} else if d.IsDeclaredView() && d.view.SQL == "" {
		return nil, fault.Forbidden("view %s: its SQL is not shown, since you may not read all that it reads; DESCRIBE lists its columns", d.Name)
	}
	return source.Report(createColumns, func(_ context.Context, out *source.ReportWriter) error {
		out.Add(d.createStatement())
		return nil
	}), nil
}

// createStatement returns the one that registers the table in Spark.
func (d definition) createStatement() string {
	clause := func(before, text, after string) string {
		if text == "" {
			return ""
		}
		return before + spark.Text(text) + after
	}
	var columns, partitionBy []string
	for _, c := range d.columns {
		columns = append(columns, strings.TrimSpace(spark.Name(c.name)+" "+c.typeSQL)+clause(" COMMENT ", c.comment, ""))
	}
	head := spark.Name(d.database()) + "." + spark.Name(d.Name.Table)
	if columns != nil {
		head += " (\n  " + strings.Join(columns, ",\n  ") + ")"
	}
	if d.View != nil {
		return "CREATE VIEW " + head + "\n" + clause("COMMENT ", d.Comment(), "\n") + "AS " + d.view.SQL + "\n"
	}
	statement := "CREATE TABLE " + head + "\nUSING hudi\n"
	for _, name := range d.partitionBy {
		partitionBy = append(partitionBy, spark.Name(name))
	}
	if partitionBy != nil {
		statement += "PARTITIONED BY (" + strings.Join(partitionBy, ", ") + ")\n"
	}
	options := joinPairs(d.options, ",\n  ", func(key, value string) string { return spark.Text(key) + " = " + spark.Text(value) })
	return statement + clause("COMMENT ", d.Comment(), "\n") + clause("LOCATION ", d.Location(), "\n") + "TBLPROPERTIES (\n  " + options + ")\n"
}

var queryColumns = reportColumns(describedColumns)

func bindDescribeQuery(ctx context.Context, call Call) (source.Source, error) {
	result, err := call.SchemaOf(ctx, call.Arguments["sql"])
	if err != nil {
		return nil, err
	}
	return describeColumns(result), nil
}
