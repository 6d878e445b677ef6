package pgcatalog

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
)

const (
	ofTables = iota + 1
	ofColumns
	ofComments
)

// keywords are those that DuckDB reserves, and PostgreSQL does not.
const keywords = "anti asof at by describe glob lambda pivot positional qualify semi show summarize unpack unpivot"

var contents = map[string]content{
	"pg_catalog.pg_database":            oneRow(func(*Catalog) row { return nil }),
	"pg_catalog.pg_tablespace":          oneRow(func(*Catalog) row { return nil }),
	"information_schema.character_sets": oneRow(func(*Catalog) row { return nil }),
	"pg_catalog.pg_roles":               oneRow(func(c *Catalog) row { return row{"rolname": c.User} }),
	"pg_catalog.pg_user":                oneRow(func(c *Catalog) row { return row{"usename": c.User} }),
	"pg_catalog.pg_type":                {write: writeTypes},
	"pg_catalog.pg_settings":            {write: writeSettings},
	"pg_catalog.pg_get_keywords":        {write: writeKeywords},
	"pg_catalog.hudi_relations":         {write: writeKeys},

	"pg_catalog.pg_namespace":     eachSchema(func(_ *Catalog, name string, oid int) row { return row{"oid": oid, "nspname": name} }),
	"information_schema.schemata": eachSchema(func(c *Catalog, name string, _ int) row { return row{"schema_name": name, "schema_owner": c.User} }),

	"pg_catalog.pg_class": eachTable(nil, func(_ context.Context, _ *Catalog, t table) row {
		return row{"oid": t.oid, "relname": t.Name.Table, "relnamespace": t.schemaOID, "relkind": byKind(t, "r", "v")}
	}),
	"pg_catalog.pg_tables": eachTable(isTable, func(_ context.Context, c *Catalog, t table) row {
		return row{"schemaname": t.Name.Schema, "tablename": t.Name.Table, "tableowner": c.User}
	}),
	"pg_catalog.pg_views": eachTable(isView, func(ctx context.Context, c *Catalog, t table) row {
		return row{"schemaname": t.Name.Schema, "viewname": t.Name.Table, "viewowner": c.User, "definition": c.Definition(ctx, t.Table)}
	}),
	"pg_catalog.hudi_views": eachTable(isView, func(ctx context.Context, c *Catalog, t table) row {
		return row{"hudi_view": t.oid, "hudi_definition": c.Definition(ctx, t.Table)}
	}),
	"information_schema.tables": eachTable(nil, func(_ context.Context, _ *Catalog, t table) row {
		return with(standardName(t), row{"table_type": byKind(t, "BASE TABLE", "VIEW")})
	}),
	"information_schema.views": eachTable(isView, func(ctx context.Context, c *Catalog, t table) row {
		return with(standardName(t), row{"view_definition": c.Definition(ctx, t.Table)})
	}),
	"information_schema.table_privileges": eachTable(nil, func(_ context.Context, c *Catalog, t table) row {
		return with(standardName(t), row{"grantor": c.User, "grantee": c.User})
	}),

	"pg_catalog.pg_attribute":    {rank: ofColumns, eachColumn: attribute, key: func(t table) row { return row{"attrelid": t.oid} }},
	"information_schema.columns": {rank: ofColumns, eachColumn: standardColumn, key: standardName},
	"pg_catalog.pg_description": {
		rank: ofComments, eachColumn: columnComment, key: func(t table) row { return row{"objoid": t.oid} },
		opens: func(t table) bool { return len(t.ColumnComments()) > 0 },
		write: eachTable(hasComment, func(_ context.Context, _ *Catalog, t table) row {
			return row{"objoid": t.oid, "description": t.Comment()}
		}).write,
	},
}

func isTable(t table) bool    { return t.View == nil }
func isView(t table) bool     { return t.View != nil }
func hasComment(t table) bool { return t.Comment() != "" }

func byKind(t table, ifTable, ifView string) string {
	if isView(t) {
		return ifView
	}
	return ifTable
}

func with(values, more row) row {
	maps.Copy(values, more)
	return values
}

func served(tables []table) (all []*catalog.Table) {
	for _, t := range tables {
		all = append(all, t.Table)
	}
	return all
}

func oneRow(of func(*Catalog) row) content {
	return content{write: func(_ context.Context, c *Catalog, add func(row)) error {
		add(of(c))
		return nil
	}}
}

func eachSchema(of func(c *Catalog, name string, oid int) row) content {
	return content{write: func(ctx context.Context, c *Catalog, add func(row)) error {
		l, err := c.list(ctx)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(l.schemas)) {
			add(of(c, name, l.schemas[name]))
		}
		return nil
	}}
}

// eachTable has a row for each table or view that is wanted. Nil wants all.
func eachTable(wanted func(table) bool, of func(context.Context, *Catalog, table) row) content {
	return content{rank: ofTables, write: func(ctx context.Context, c *Catalog, add func(row)) error {
		l, err := c.list(ctx)
		if err != nil {
			return err
		}
		for _, t := range l.tables {
			if wanted == nil || wanted(t) {
				add(of(ctx, c, t))
			}
		}
		return nil
	}}
}

// writeKeys writes what the functions that take a relation look up.
func writeKeys(ctx context.Context, c *Catalog, add func(row)) error {
	l, err := c.list(ctx)
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	write := func(keys []string, values row) {
		for _, key := range keys {
			if !taken[key] {
				taken[key], values["hudi_key"] = true, key
				add(values)
			}
		}
	}
	for _, d := range definitions() {
		bare := strings.TrimPrefix(d.name, "pg_catalog.")
		write([]string{strconv.Itoa(d.oid), d.name, bare}, row{"hudi_oid": d.oid, "hudi_name": bare, "hudi_visible": bare != d.name})
	}
	for _, t := range l.tables {
		write(t.keys, row{"hudi_oid": t.oid, "hudi_name": t.shortName(), "hudi_visible": t.visible})
	}
	return nil
}

func writeSettings(_ context.Context, c *Catalog, add func(row)) error {
	for name, value := range c.settings {
		add(row{"name": name, "setting": value})
	}
	return nil
}

func writeKeywords(_ context.Context, _ *Catalog, add func(row)) error {
	for word := range strings.FieldsSeq(keywords) {
		add(row{"word": word})
	}
	return nil
}

func standardName(t table) row { return row{"table_schema": t.Name.Schema, "table_name": t.Name.Table} }

func columnComment(t table, position int, column arrow.Field) row {
	if comment := t.ColumnComment(column.Name); comment != "" {
		return row{"objsubid": position, "description": comment}
	}
	return nil
}
