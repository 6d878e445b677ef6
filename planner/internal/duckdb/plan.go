package duckdb

import (
	"context"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/sqltext"
)

// These bound the empty tables that are kept for planning: their number, and the length of their schemas' fingerprints.
const maxEmptyTables, maxEmptySchemaBytes = 4096, 2 << 20

// disableOtherOptimizers leaves only the optimizers that move filters toward scans. Of
// the others, some make plans that cannot be serialised, and some would draw
// conclusions from the tables being empty.
//
// aggregate_reuse finds nothing to do, as no two references share a table. It is on because it recomputes
// each operator's types. Without that, a CTE with a join and an IN (SELECT ...) cannot be serialised.
func disableOtherOptimizers(c *conn) error {
	others, err := c.text(`SELECT string_agg(name, ',') FROM duckdb_optimizers()
		WHERE name NOT IN ('expression_rewriter', 'filter_pullup', 'filter_pushdown', 'cte_inlining', 'cte_filter_pusher', 'aggregate_reuse')`)
	if err != nil {
		return err
	}
	return c.exec("SET disabled_optimizers = " + sqltext.Text(others))
}

// emptyTables stand in for inputs while a query is planned, since DuckDB cannot serialise a
// plan that scans a table function of ours. There is one for each position and schema.
type emptyTables struct {
	mu                sync.Mutex
	names             map[emptyTableKey]string
	oldest            []emptyTableKey
	made, schemaBytes int
}

type emptyTableKey struct {
	input  int
	schema string
}

// Plan returns, as JSON, DuckDB's logical plan of a query over empty tables of
// the given schemas, and the names that those have in it. sql writes the query for those names.
func (e *Engine) Plan(ctx context.Context, schemas []*arrow.Schema, session Session, sql func(tables []string) string) (plan string, tables []string, err error) {
	query := Query{Session: session}
	for _, schema := range schemas {
		query.Inputs = append(query.Inputs, Input{Schema: schema})
	}
	err = e.planning.use(ctx, query, func(c *conn) error {
		for i, schema := range schemas {
			name, err := e.emptyTables.table(c, emptyTableKey{i, columnar.Fingerprint(schema)})
			if err != nil {
				return err
			}
			tables = append(tables, name)
		}
		plan, err = c.text("SELECT json_serialize_plan(" + sqltext.Text(sql(tables)) + ", optimize := true, skip_null := true, skip_empty := true)")
		return err
	})
	return plan, tables, err
}

func (s *emptyTables) table(c *conn, key emptyTableKey) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name, ok := s.names[key]; ok {
		return name, nil
	} else if s.names == nil {
		s.names = map[emptyTableKey]string{}
	}
	for len(s.oldest) == maxEmptyTables || s.schemaBytes > maxEmptySchemaBytes {
		// A query that is about to plan with the table then runs unpruned.
		if err := c.exec("DROP TABLE IF EXISTS " + s.names[s.oldest[0]]); err != nil {
			return "", err
		}
		delete(s.names, s.oldest[0])
		s.schemaBytes -= len(s.oldest[0].schema)
		s.oldest = s.oldest[1:]
	}
	s.made++
	name := fmt.Sprint("hudi_empty_", s.made)
	if err := c.exec(fmt.Sprintf("CREATE TABLE %s AS FROM %s WITH NO DATA", name, InputSQL(key.input))); err != nil {
		return "", err
	}
	s.names[key], s.oldest = name, append(s.oldest, key)
	s.schemaBytes += len(key.schema)
	return name, nil
}
