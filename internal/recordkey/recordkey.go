// Package recordkey gives rows their Hudi record keys. A [Generator] reads them from
// _hoodie_record_key or, in a table without meta columns, builds them from the key fields as
// the writer did: "7" from one field, and "id:7,city:oslo" from several.
package recordkey

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// A Generator gives the record keys of one table's rows.
type Generator struct {
	fields  []string // nil if keys are stored
	paths   []columnar.Path
	columns []int
	complex bool
}

// New returns the generator for a table whose columns are fields.
func New(config *table.Config, fields []arrow.Field) (*Generator, error) {
	g, names := &Generator{complex: config.KeyGenerator() == "COMPLEX"}, []string{table.RecordKeyColumn}
	if !config.MetaFields {
		if g.fields, names = config.KeyFields, config.KeyFields; len(names) == 0 || config.KeyGenerator() == "" {
			return nil, fault.Unsupported("the table stores no record keys, and its key generator is unknown; a read-optimized query still works")
		}
	}
	for _, name := range names {
		path, ok := columnar.Resolve(fields, name)
		if !ok {
			return nil, fault.Unsupported("the record key field %q is not in the table's schema", name)
		}
		g.paths = append(g.paths, path)
	}
	g.columns = columnar.Roots(g.paths)
	return g, nil
}

// Columns returns the distinct columns that keys are made of.
func (g *Generator) Columns() []int { return g.columns }

// Keys returns a function that gives the key of each row, given arrays for
// [Generator.Columns]. A key may share the arrays' memory.
func (g *Generator) Keys(columns []arrow.Array) (func(row int) string, error) {
	if stored, ok := columns[0].(*array.String); ok && g.fields == nil {
		if stored.NullN() > 0 {
			return nil, fault.Corrupt("a row has no %s", table.RecordKeyColumn)
		}
		return stored.Value, nil
	}
	parts := make([]arrow.Array, len(g.paths))
	for i, path := range g.paths {
		var err error
		if parts[i], err = path.In(memory.NewGoAllocator(), g.columns, columns); err != nil {
			return nil, err
		}
	}
	if len(parts) == 1 {
		return func(row int) string { return formatValue(parts[0], row) }, nil
	}
	return func(row int) string {
		pairs := make([]string, len(parts))
		for i, part := range parts {
			pairs[i] = g.fields[i] + ":" + formatValue(part, row)
		}
		return strings.Join(pairs, ",")
	}, nil
}

func formatValue(column arrow.Array, row int) string {
	if column.IsNull(row) {
		return "__null__"
	} else if text := columnar.Text(column, row); text != "" {
		return text
	}
	return "__empty__"
}

// Normalize converts a key that a writer recorded to the form that [Generator.Keys] gives.
// Hudi's releases differ on whether a complex key of one field is "id:7" or "7".
func (g *Generator) Normalize(key string) string {
	if g.complex && len(g.fields) == 1 {
		return strings.TrimPrefix(key, g.fields[0]+":")
	}
	return key
}
