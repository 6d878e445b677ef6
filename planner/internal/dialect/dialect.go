// Package dialect translates a query in Spark's SQL into DuckDB's. The translation gives the answer of
// Spark 3.5 with ANSI mode off. What it cannot promise that for, it refuses.
//
// Spark's meaning depends on types, so every name is resolved here, against the tables' schemas, by Spark's rules.
// DuckDB's own rules never apply: in the translation each relation has a fresh alias, t1, t2..., each derived
// column is named by its position, c1, c2..., and every column is qualified.
//
// This package has the shapes of queries. Its helpers have the grammar (ast), the types (types),
// literals, casts and operators (expr), and the catalogue of functions (functions).
package dialect

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
)

// Limits bound a statement's size and its depth of brackets.
type Limits = ast.Limits

// A Catalog tells what the user's names mean.
type Catalog interface {
	// Relation returns the columns of a table or a call, as a FROM has it in DuckDB's SQL. For a view it returns that instead.
	Relation(ctx context.Context, from string) (*arrow.Schema, *View, error)
}

// A Session is what a query's meaning depends on.
type Session struct {
	Catalog Catalog
	// Schema is the current database.
	Schema string
	Zone   *time.Location
	// Limits are those of the views' queries.
	Limits Limits
	// IsTemporary, if set, tells whether a name is that of one of the session's own tables, which a view must not read.
	IsTemporary func(path []string) bool
}

// A Statement is a query that has been parsed. It never changes.
type Statement struct{ tree *ast.Statement }

// Parse reads one query.
func Parse(sql string, limits Limits) (Statement, error) {
	tree, err := ast.Parse(sql, limits)
	return Statement{tree}, err
}

// Parameters returns their names in order: "1", "2"... for those written as ?.
func (s Statement) Parameters() []string { return s.tree.Parameters }

// Tables returns the names in the statement's FROMs, those of CTEs too.
func (s Statement) Tables() [][]string { return s.tree.Tables }

// NamesCommits reports whether the statement has AS OF or one of Hudi's table functions.
func (s Statement) NamesCommits() bool { return s.tree.NamesCommits }

// A Translation is a query in DuckDB's SQL.
type Translation struct {
	SQL string
	// Columns has the names of the result's columns, which the SQL does not give them.
	Columns []string
}

// Translate writes the statement with a value, in the first row of an array, for each parameter.
func (s Statement) Translate(ctx context.Context, session Session, values []arrow.Array) (Translation, error) {
	translation, err := s.translate(ctx, session, boundParameters(values, false))
	if err != nil && len(values) > 0 {
		// Python sends 64 bits for every int, which date_add(day, ?) does not take.
		if narrow, narrowErr := s.translate(ctx, session, boundParameters(values, true)); narrowErr == nil {
			return narrow, nil
		}
	}
	return translation, err
}

func (s Statement) translate(ctx context.Context, session Session, values *parameters) (Translation, error) {
	result, err := newScope(ctx, session, values).query(s.tree.Query)
	if err != nil {
		return Translation{}, err
	}
	return Translation{result.sql, namesOf(result.columns)}, nil
}

// maxWork bounds the bytes of SQL that a translation writes on its way, plus the columns that it searches.
// Stars, aliases, views and the subject of a CASE are written out wherever they are used, so a short statement may stand for a vast one.
const maxWork = 128 << 20

var errTooLarge = fault.Limit("the statement is too large once its stars, aliases and views are written out; select fewer columns, or compute repeated parts in a subquery")

// A translator has what all parts of one translation share.
type translator struct {
	ctx        context.Context
	session    Session
	parameters *parameters
	// names and generators count those so far, and work what [maxWork] bounds.
	names, generators, work int
}

func newScope(ctx context.Context, session Session, values *parameters) scope {
	return scope{translator: &translator{ctx: ctx, session: session, parameters: values}, env: &expr.Env{Zone: session.Zone}}
}

func (t *translator) newName(prefix string) string {
	t.names++
	return prefix + strconv.Itoa(t.names)
}

// spend accounts for a piece of SQL.
func (t *translator) spend(sql string) error {
	const overhead = 64
	if t.work += len(sql) + overhead; t.work > maxWork {
		return errTooLarge
	}
	return nil
}

// search accounts for a pass over some columns.
func (t *translator) search(columns []column) error {
	t.work += len(columns)
	return t.spend("")
}

func unsupported(format string, args ...any) error { return expr.Unsupported(format, args...).Err }

// HasFunction reports whether Spark has a function of some name, and whether the dialect supports it.
func HasFunction(name string) (inSpark, supported bool) {
	_, supported = functions.KindOf(name)
	return supported || slices.Contains(functions.Missing, strings.ToLower(name)), supported
}
