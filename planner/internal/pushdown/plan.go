// Package pushdown reads DuckDB's logical plan of a query over empty tables, and
// tells which rows of each table the query can use, and whether the query is so
// plain that it needs no engine.
//
// Whatever it does not recognise makes a filter wider, never narrower.
package pushdown

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// A Plan is what is known of a query.
type Plan struct {
	// Scans has one element for each table.
	Scans []Scan
	// Joins reports whether the sizes of the tables matter to how the query is best run.
	Joins bool
	// Only is the table that the query scans, if RowWise or Direct is set.
	Only int
	// RowWise reports that the query handles each row of that scan alone.
	RowWise bool
	// Direct is set if the query only selects columns and rows of that scan, whose filter is then exact.
	Direct *Direct
}

// A Scan says which rows of a table a query can use.
type Scan struct {
	// Filter holds for all of them.
	Filter filter.Expr
	// Conditions hold for all of them too, but a filter cannot express them.
	Conditions []Condition
	// Exact reports that Filter is all that the query asks of the scan's rows as they are read.
	Exact bool
	// Links hold for all of them too, once their values are known.
	Links []Link
	Shape Shape
}

// A Condition is a deterministic SQL expression over some of a table's columns.
type Condition struct {
	SQL     string
	Columns []string
}

// Direct is a query as a reader can answer it.
type Direct struct {
	Columns []int
	// Limit is negative for none.
	Limit int64
}

// An operator is a node of the plan.
type operator struct {
	Type        string         `json:"type"`
	Children    []*operator    `json:"children"`
	Expressions expressionList `json:"expressions"`
	Groups      []expression   `json:"groups"`
	joinFields
	// isBarrier is set for a projection that was a [Barrier].
	isBarrier bool

	// Of a scan:
	Function struct {
		Table string `json:"table"`
	} `json:"function_data"`

	// Of an ORDER BY:
	Orders []sortKey `json:"orders"`

	// Of a limit:
	Limit  bound `json:"limit_val"`
	Offset bound `json:"offset_val"`
}

type bound struct {
	Type  string `json:"type"`
	Value uint64 `json:"constant_integer"`
}

// Table returns what stands for an empty table in the query that is planned. No filter passes the
// LIMIT, so DuckDB leaves each in the form that the user gave it. In a scan it would make a range
// of id IN (1, 2, 3), and only the list may be looked up in an index of keys.
// The schema keeps a CTE of the query from standing in for the table, which would then get no rows.
func Table(name string) string { return "(FROM main." + name + " LIMIT 1)" }

// Logical is DuckDB's plan of a query. It never changes.
type Logical struct {
	root    *operator
	names   []string
	schemas []*arrow.Schema
	inUTC   bool
	// aboveBarriers has, by a [Barrier]'s number, the conditions above each of its uses.
	aboveBarriers map[int][][]expression
}

// Parse reads a plan in JSON, in which each [Table] has one of the given names and schemas.
// inUTC tells whether that is the session's time zone.
func Parse(text string, names []string, schemas []*arrow.Schema, inUTC bool) (*Logical, error) {
	var parsed struct {
		Plans   []*operator `json:"plans"`
		Message string      `json:"error_message"`
	}
	if err := json.Unmarshal([]byte(nonFinite.Replace(text)), &parsed); err != nil {
		return nil, err
	} else if len(parsed.Plans) != 1 {
		return nil, errors.New(parsed.Message)
	}
	// A table that is not scanned gets no rows, so be sure that no scan is overlooked.
	plan, all := &Logical{parsed.Plans[0], names, schemas, inUTC, map[int][][]expression{}}, 0
	for _, name := range names {
		all += strings.Count(text, `"table":"`+name+`"`)
	}
	if found := plan.scans(plan.root); found != all {
		return nil, fmt.Errorf("found %d of the plan's %d scans", found, all)
	}
	plan.findBarriers(plan.root, nil)
	return plan, nil
}

// tableOf returns the index of the [Table] whose LIMIT an operator is, or -1.
func (l *Logical) tableOf(op *operator) int {
	for _, above := range []string{"LOGICAL_LIMIT", "LOGICAL_PROJECTION"} {
		if op.Type != above || len(op.Children) != 1 {
			return -1
		}
		op = op.Children[0]
	}
	return slices.Index(l.names, op.Function.Table)
}

func (l *Logical) scans(op *operator) (count int) {
	if l.tableOf(op) >= 0 {
		return 1
	}
	for _, child := range op.Children {
		count += l.scans(child)
	}
	return count
}

// Read interprets the plan with values for its parameters, by name. Only text and
// integers can be given so, where the plan expects just that; others count as unknown.
func (l *Logical) Read(parameters map[string]filter.Value) *Plan {
	r := &planReader{Logical: l, parameters: parameters, uses: make([][]Scan, len(l.names))}
	r.visit(l.root, nil)
	plan := &Plan{Joins: r.joins}
	for _, uses := range r.uses {
		plan.Scans = append(plan.Scans, union(uses))
	}
	if r.joins {
		for table, links := range l.links() {
			plan.Scans[table].Links = links
		}
	}
	r.findShapes(plan, []*operator{l.root})
	plan.Only, plan.RowWise, plan.Direct = r.singleScan(l.root)
	return plan
}

type planReader struct {
	*Logical
	parameters map[string]filter.Value
	uses       [][]Scan // each scan of each table
	joins      bool
}

func (r *planReader) visit(op, parent *operator) {
	r.joins = r.joins || strings.HasSuffix(op.Type, "_JOIN") || op.Type == "LOGICAL_CROSS_PRODUCT"
	if table := r.tableOf(op); table >= 0 {
		r.uses[table] = append(r.uses[table], r.useOf(parent, r.schemas[table].Fields()))
		return
	}
	for _, child := range op.Children {
		r.visit(child, op)
	}
}

// useOf returns the rows of a table that the operator above it lets through.
func (r *planReader) useOf(above *operator, columns []arrow.Field) Scan {
	use := Scan{Exact: true}
	if above == nil || above.Type != "LOGICAL_FILTER" {
		return use
	}
	var all filter.And
	for _, e := range above.Expressions {
		e = e.withoutCase().bind(r.parameters)
		part, exact := translator{columns, r.inUTC}.translate(e, false)
		if part != nil {
			all = append(all, part)
		}
		if use.Exact = use.Exact && exact; exact {
			continue
		} else if condition, ok := conditionOf(e, columns); ok {
			use.Conditions = append(use.Conditions, condition)
		}
	}
	if len(all) > 0 {
		use.Filter = all
	}
	return use
}

// union returns the rows that any of a table's scans can use.
func union(uses []Scan) Scan {
	if len(uses) == 1 {
		return uses[0]
	}
	either := filter.Or{}
	for _, u := range uses {
		if u.Filter == nil {
			return Scan{}
		}
		either = append(either, u.Filter)
	}
	return Scan{Filter: either}
}

// singleScan examines a plan that is one chain of operators above one table. It returns that
// table, whether the chain handles each row alone, and how a reader could do its work, if it can.
func (r *planReader) singleScan(op *operator) (table int, rowWise bool, direct *Direct) {
	var chain []*operator
	for ; len(op.Children) == 1 && r.tableOf(op) < 0; op = op.Children[0] {
		chain = append(chain, op)
	}
	if table = r.tableOf(op); table < 0 {
		return 0, false, nil
	}
	rowWise, direct = true, &Direct{Limit: -1}
	plain := r.uses[table][0].Exact
	for column := range r.schemas[table].NumFields() {
		direct.Columns = append(direct.Columns, column)
	}
	for i, op := range slices.Backward(chain) {
		switch op.Type {
		case "LOGICAL_FILTER":
			plain = plain && i == len(chain)-1
		case "LOGICAL_PROJECTION":
			plain = plain && direct.project(op.Expressions)
		case "LOGICAL_LIMIT":
			rowWise, plain = false, plain && direct.Limit < 0 && op.Limit.Type == "CONSTANT_VALUE" && op.Offset.Type == "UNSET"
			direct.Limit = int64(min(op.Limit.Value, 1<<62))
		case "LOGICAL_UNNEST":
			plain = false
		default:
			return 0, false, nil
		}
	}
	if !plain {
		return table, rowWise, nil
	}
	return table, rowWise, direct
}

func (d *Direct) project(expressions []expression) bool {
	columns := make([]int, len(expressions))
	for i, e := range expressions {
		if e.Class != referenceClass || e.Index >= len(d.Columns) {
			return false
		}
		columns[i] = d.Columns[e.Index]
	}
	d.Columns = columns
	return true
}
