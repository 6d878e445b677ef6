package tablefunc

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect"
	"hudiflight/planner/internal/source"
)

// TemporarySchema is where temporary tables are listed.
const TemporarySchema = "temp"

// A Temporary is a session's own table.
type Temporary struct {
	Name    string
	Columns *arrow.Schema
}

// BindTemporary is [Function.Bind] for a call that names a temporary table. Only its columns can be asked for.
func (f Function) BindTemporary(table Temporary) (source.Source, error) {
	switch f.name {
	case "hudi_describe":
		return describeColumns(table.Columns), nil
	case "hudi_show_columns":
		return source.Report(reportColumns("col_name"), func(_ context.Context, out *source.ReportWriter) error {
			for _, field := range table.Columns.Fields() {
				out.Add(field.Name)
			}
			return nil
		}), nil
	}
	return nil, fault.Invalid("%s is a temporary table, and %s is for Hudi's tables; query it by its name, or DESCRIBE it", table.Name, f.name)
}

func describeColumns(schema *arrow.Schema) source.Source {
	return source.Report(queryColumns, func(_ context.Context, out *source.ReportWriter) error {
		for _, field := range schema.Fields() {
			out.Add(field.Name, dialect.TypeName(field.Type), nil)
		}
		return nil
	})
}
