package syntax

import (
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/sqltext"
	"hudiflight/internal/sqltoken"
)

// WeightColumn tells for how many rows a row of a weighted relation stands.
const WeightColumn = "hudi_weight"

// A count is a call of count(*), count(1) or count(column) in a SELECT whose FROM is just a
// reference. It is a hole, so that it can be written as a sum of weights too.
type count struct {
	reference int
	// argument is in SQL, and empty for count(*). column is its name if it is a column.
	argument, column string
	// keepsName is set if the call's text names a column that another part of the query can see.
	keepsName bool
}

func (c count) String() string {
	if c.argument == "" {
		return "count_star()"
	}
	return "count(" + c.argument + ")"
}

func (c count) weighted() string {
	sum := "sum(" + WeightColumn + ")"
	if c.column != "" {
		sum += " FILTER (" + c.argument + " IS NOT NULL)"
	}
	sql := "CAST(coalesce(" + sum + ", 0) AS BIGINT)"
	if c.keepsName {
		sql += " AS " + sqltext.Name(c.String())
	}
	return sql
}

// TakesWeights reports whether all counts of a reference's rows can be written as sums of weights.
// columns has the names of its columns. A count of any other name belongs to an enclosing query.
func (s *Statement) TakesWeights(reference int, columns []string) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(columns, func(column string) bool { return fold(column) == fold(name) })
	}
	found := false
	for _, c := range s.counts {
		if c.reference != reference {
			continue
		} else if found = true; c.column != "" && !has(c.column) {
			return false
		}
	}
	return found && !has(WeightColumn)
}

// replaceCounts puts holes for the counts within a query, whose references must be holes already.
// namesMatter is false for the outermost query, whose names come from the plain statement, and for
// a subquery in an expression.
func (s *Statement) replaceCounts(query node, namesMatter bool) {
	if query.text("type") == "SELECT_NODE" {
		s.replaceOwnCounts(query, namesMatter)
	} else if sortsByCount(query) {
		return // In a UNION, ORDER BY count(*) means the column that is written just so.
	}
	_ = query.walkChildren(nil, func(n node, _ *scope) error { // The visitor never fails.
		if n.text("type") == "SELECT_NODE" || n.text("type") == "SET_OPERATION_NODE" {
			s.replaceCounts(n, true)
		} else if n.text("class") == "SUBQUERY" {
			s.replaceCounts(n.child("subquery").child("node"), false)
		} else {
			return nil
		}
		return errSkipChildren
	})
}

func sortsByCount(query node) bool {
	return slices.ContainsFunc(query.children("modifiers"), func(modifier node) bool { return len(ownCounts(modifier)) > 0 })
}

// replaceOwnCounts replaces either all the counts of a SELECT, or none.
func (s *Statement) replaceOwnCounts(query node, namesMatter bool) {
	from := query.child("from_table")
	reference, ok := holeNamed(from.text("table_name"), referenceHole)
	if !ok || len(from.names("column_name_alias")) > 0 {
		return
	}
	clauses := maps.Clone(query)
	delete(clauses, "cte_map")
	calls := ownCounts(clauses)
	if len(calls) == 0 || seesWeights(clauses, from.text("alias")) {
		return
	}
	counts := make([]count, len(calls))
	for i, call := range calls {
		if counts[i], ok = countOf(call, reference, from.text("alias")); !ok {
			return
		}
	}
	for _, item := range query.children("select_list") {
		if !namesMatter || item.text("alias") != "" || len(ownCounts(item)) == 0 {
			continue
		} else if item.text("function_name") != "count_star" || item.position() < 0 {
			return // Only DuckDB knows the name that it gives the item.
		}
		counts[slices.IndexFunc(calls, func(call node) bool { return call.position() == item.position() })].keepsName = true
	}
	for i, call := range calls {
		call.become(parameterNode(hole{countHole, len(s.counts)}.name()), "alias")
		s.counts = append(s.counts, counts[i])
	}
}

// isCount leaves out count(DISTINCT x), to which weights make no difference.
func (n node) isCount() bool {
	name := fold(n.text("function_name"))
	return n.text("class") == "FUNCTION" && (name == "count" && n["distinct"] != true || name == "count_star")
}

// ownCounts returns the counts that are not within a subquery.
func ownCounts(within node) (calls []node) {
	_ = walk(within, nil, func(n node, _ *scope) error { // The visitor never fails.
		if n.isCount() {
			calls = append(calls, n)
		} else if n.text("class") == "SUBQUERY" {
			calls = append(calls, ownCounts(n.child("child"))...) // The x of x IN (SELECT ...).
			return errSkipChildren
		}
		return nil
	})
	return calls
}

// seesWeights reports whether a further column of a SELECT's table could change its result: through
// *, through the table's name as a row, or through a count in a subquery, which is the SELECT's
// own if it takes a column of the table.
func seesWeights(clauses node, table string) (sees bool) {
	visitAll(clauses, func(n node) {
		switch path := n.names("column_names"); n.text("class") {
		case "STAR":
			sees = true
		case "COLUMN_REF":
			sees = sees || fold(path[len(path)-1]) == fold(table) || fold(path[len(path)-1]) == WeightColumn
		case "FUNCTION": // As in table.to_json().
			sees = sees || fold(n.text("schema")) == fold(table)
		case "SUBQUERY":
			visitAll(n.child("subquery"), func(n node) { sees = sees || n.isCount() && len(n.children("arguments")) > 0 })
		}
	})
	return sees
}

// countOf reports false for a call with a qualifier, a FILTER, an ORDER BY or an expression.
func countOf(call node, reference int, table string) (c count, ok bool) {
	c.reference = reference
	arguments := call.children("arguments")
	if call.text("schema") != "" || call["filter"] != nil || call["export_state"] == true || call["distinct"] == true ||
		len(call.child("order_bys").children("orders")) > 0 || len(arguments) > 1 {
		return c, false
	} else if len(arguments) == 0 {
		return c, call.text("function_name") == "count_star"
	} else if call.text("function_name") != "count" || arguments[0].text("name") != "" {
		return c, false
	}
	argument := arguments[0].child("expression")
	if literal := argument.child("literal"); literal.text("kind") == "INTEGER" {
		c.argument = literal.text("text")
		return c, sqltoken.Digits(c.argument) == len(c.argument)
	}
	path := argument.names("column_names")
	if len(path) != 1 && (len(path) != 2 || fold(path[0]) != fold(table)) {
		return c, false
	}
	c.column = path[len(path)-1]
	for i, name := range path {
		path[i] = sqltext.Name(name)
	}
	c.argument = strings.Join(path, ".")
	return c, true
}
