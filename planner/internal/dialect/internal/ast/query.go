package ast

import (
	"slices"
	"strings"
)

func (p *parser) query() *Query {
	defer p.returnTo(p.height)
	p.deepen()
	q := &Query{}
	if p.take("WITH") {
		if p.at("RECURSIVE") && p.peek(1).key != "AS" {
			p.unsupported("WITH RECURSIVE, which Spark 3.5 lacks,")
		}
		q.With = list(p, p.cte)
	}
	q.Body = p.union()
	if p.take("ORDER", "BY") {
		q.Order = list(p, p.sortKey)
	}
	// Spark sorts within each of its partitions. One order of all rows is among those that it may give.
	if q.Order == nil && p.take("CLUSTER", "BY") {
		q.Order = list(p, func() SortKey { return SortKey{Value: p.expression(), NullsFirst: true} })
	}
	if p.take("DISTRIBUTE", "BY") {
		list(p, p.expression)
	}
	if q.Order == nil && p.take("SORT", "BY") {
		q.Order = list(p, p.sortKey)
	}
	if body, ok := q.Body.(*Select); ok && body.Windows == nil {
		body.Windows = p.windowClause()
	}
	if p.take("LIMIT") && !p.take("ALL") {
		q.Limit = p.expression()
	}
	if p.take("OFFSET") {
		q.Offset = p.expression()
	}
	return q
}

func (p *parser) cte() CTE {
	alias := Alias{Name: p.name()}
	if p.at("(") && !p.opensQuery(0) {
		alias.Columns = bracketed(p, p.name)
	}
	p.take("AS")
	return CTE{alias, p.bracketedQuery()}
}

func (p *parser) bracketedQuery() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

// opensQuery tells a query in brackets from an expression or a join, which may start with one: ((SELECT 1) + 2).
func (p *parser) opensQuery(ahead int) bool {
	if p.peek(ahead).key != "(" {
		return false
	}
	switch first, second := p.peek(ahead+1), p.peek(ahead+2); first.key {
	case "SELECT", "WITH":
		return true
	case "VALUES", "TABLE", "FROM": // They may be columns too.
		return second.kind != symbol || second.key == "(" || second.key == "-"
	case "(":
		after := p.peek(first.closing + 1 - p.next).key
		return first.closing > 0 && (after == ")" || slices.Contains(afterQuery, after)) && p.opensQuery(ahead+1)
	}
	return false
}

var afterQuery = strings.Fields("UNION EXCEPT INTERSECT ORDER CLUSTER DISTRIBUTE SORT LIMIT OFFSET")

func (p *parser) union() Body { return p.setOperations(p.intersection, "UNION", "EXCEPT") }

func (p *parser) intersection() Body { return p.setOperations(p.queryTerm, "INTERSECT") }

func (p *parser) setOperations(operand func() Body, operators ...string) Body {
	defer p.returnTo(p.height)
	body := operand()
	for p.atOneOf(operators...) {
		p.deepen()
		body = &SetOperation{Left: body, Operator: p.advance().key, All: p.takeOneOf("ALL", "DISTINCT") == "ALL", Right: operand()}
	}
	return body
}

func (p *parser) queryTerm() Body {
	if p.at("(") {
		return p.bracketedQuery()
	}
	p.count(&p.selects)
	switch all := []Item{{Value: &Star{}}}; {
	case p.take("TABLE"):
		return &Select{Items: all, From: p.table()}
	case p.at("VALUES"):
		return &Select{Items: all, From: p.values()}
	case p.take("FROM"):
		return p.selectFrom(p.from())
	case p.atOneOf("INSERT", "UPDATE", "DELETE", "MERGE"):
		panic(refusal{errNotAQuery})
	}
	return p.selectFrom(nil)
}

// selectFrom reads a SELECT, whose FROM may have come first, as in Hive.
func (p *parser) selectFrom(from Relation) *Select {
	p.expect("SELECT")
	if p.at("TRANSFORM", "(") && p.peek(p.peek(1).closing+1-p.next).key == "USING" {
		p.unsupported("TRANSFORM with a script")
	}
	s := &Select{Distinct: p.quantifier(), Items: list(p, p.item), From: from}
	if from == nil && p.take("FROM") {
		s.From = p.from()
	}
	s.From = p.lateralViews(s.From)
	if p.take("WHERE") {
		s.Where = p.expression()
	}
	if p.take("GROUP", "BY") {
		s.Group = p.grouping()
	}
	if p.take("HAVING") {
		s.Having = p.expression()
	}
	if s.Windows = p.windowClause(); p.at("QUALIFY") {
		p.unsupported("QUALIFY, which Spark 3.5 lacks,")
	}
	return s
}

// quantifier reports DISTINCT. Before a comma or FROM, the two words are names.
func (p *parser) quantifier() (distinct bool) {
	return !slices.Contains([]string{",", ")", "FROM", "AS"}, p.peek(1).key) && p.takeOneOf("DISTINCT", "ALL") == "DISTINCT"
}

func (p *parser) item() Item {
	item := Item{Value: p.expression()}
	if p.take("AS") || p.at("(") || p.atAlias() {
		item.Aliases = oneOrBracketed(p, p.name)
	}
	return item
}

// atAlias reports whether a name comes next, rather than the start of a clause.
func (p *parser) atAlias() bool {
	switch second := p.peek(1); p.peek(0).key {
	case "SELECT", "FROM", "WHERE", "HAVING", "UNION", "EXCEPT", "INTERSECT", "LATERAL":
		return false
	case "GROUP", "ORDER", "CLUSTER", "DISTRIBUTE", "SORT":
		return second.key != "BY"
	case "LIMIT", "OFFSET", "WINDOW", "QUALIFY", "FOR":
		return second.kind == endOfText || slices.Contains([]string{",", ")", ";", "FROM"}, second.key)
	}
	return p.peek(0).isName()
}

func (p *parser) sortKey() SortKey {
	key := SortKey{Value: p.expression(), Descending: p.takeOneOf("ASC", "DESC") == "DESC"}
	key.NullsFirst = p.take("NULLS", "FIRST") || !p.take("NULLS", "LAST") && !key.Descending
	return key
}

func (p *parser) windowClause() map[string]*Window {
	if !p.take("WINDOW") {
		return nil
	}
	windows := map[string]*Window{}
	for more := true; more; more = p.take(",") {
		name := strings.ToLower(p.name())
		if windows[name] != nil {
			panic(p.invalidAt(p.peek(-1).start, "the window "+name+" is defined twice"))
		}
		p.expect("AS")
		windows[name] = p.window()
	}
	return windows
}

func (p *parser) window() *Window {
	if !p.at("(") || p.peek(1).isName() && p.peek(2).key == ")" {
		return &Window{Name: strings.ToLower(oneOrBracketed(p, p.name)[0])}
	}
	p.expect("(")
	w := &Window{}
	if p.take("PARTITION", "BY") || p.take("DISTRIBUTE", "BY") || p.take("CLUSTER", "BY") {
		w.Partition = list(p, p.expression)
	}
	if p.take("ORDER", "BY") || p.take("SORT", "BY") {
		w.Order = list(p, p.sortKey)
	}
	if unit := p.takeOneOf("ROWS", "RANGE"); unit != "" {
		between := p.take("BETWEEN")
		if w.Frame = (&Frame{Range: unit == "RANGE", Start: p.bound(), End: Bound{Side: CurrentRow}}); between {
			p.expect("AND")
			w.Frame.End = p.bound()
		}
	}
	p.expect(")")
	return w
}

func (p *parser) bound() (b Bound) {
	if p.take("CURRENT", "ROW") {
		return Bound{Side: CurrentRow}
	} else if !p.take("UNBOUNDED") {
		b.Offset = p.expression()
	}
	if b.Side = p.takeOneOf("PRECEDING", "FOLLOWING"); b.Side == "" {
		panic(p.expected("PRECEDING or FOLLOWING"))
	}
	return b
}
