package ast

import (
	"slices"
	"strings"
)

// from reads what follows FROM. As in Spark, a comma binds as tightly as JOIN does.
func (p *parser) from() Relation {
	defer p.returnTo(p.height)
	from := p.extended(p.relation())
	for p.take(",") {
		p.deepen()
		from = p.extended(&Join{Kind: Inner, Left: from, Right: p.relation()})
	}
	if p.at("LATERAL", "VIEW") {
		from = p.extended(p.lateralViews(from))
	}
	return from
}

// extended reads the joins and pivots that follow a relation.
func (p *parser) extended(r Relation) Relation {
	for {
		if p.at("PIVOT", "(") {
			r = p.pivot(r)
		} else if p.atUnpivot() {
			r = p.aliased(p.unpivot(r))
		} else if p.atJoin() {
			r = p.join(r)
		} else {
			return r
		}
		p.deepen()
	}
}

var joinWords = strings.Fields("JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL")

func (p *parser) atJoin() bool { return p.atOneOf(joinWords...) }

func (p *parser) join(left Relation) Relation {
	j := &Join{Kind: Inner, Left: left, Natural: p.take("NATURAL")}
	if p.at("LEFT", "SEMI") || p.at("LEFT", "ANTI") {
		p.next++
	}
	if outer := p.takeOneOf("LEFT", "RIGHT", "FULL"); outer != "" {
		j.Kind = JoinKind(outer)
		p.take("OUTER")
	} else if kind := p.takeOneOf("SEMI", "ANTI", "INNER", "CROSS"); kind == "SEMI" || kind == "ANTI" {
		j.Kind = JoinKind(kind)
	}
	p.expect("JOIN")
	switch j.Right = p.relation(); {
	case j.Natural:
	case p.take("ON"):
		j.On = p.expression()
	case p.take("USING"):
		j.Using = bracketed(p, p.name)
	}
	return j
}

func (p *parser) relation() Relation {
	var r Relation
	switch {
	case p.take("LATERAL"):
		defer p.returnTo(p.height)
		p.deepen()
		return &Lateral{p.relation()}
	case p.opensQuery(0):
		r = p.bracketedQuery()
	case p.take("("):
		height := p.height
		p.deepen()
		r = p.extended(p.relation())
		p.expect(")")
		p.returnTo(height)
	case p.at("VALUES"):
		return p.values()
	case p.peek(0).isName() && p.peek(1).key == "(":
		r = p.tableFunction()
	default:
		r = p.table()
	}
	if p.take("TABLESAMPLE", "(") {
		r = p.sample(r)
	}
	return p.aliased(r)
}

// sample reads the one form that is not random: so many ROWS, which is a LIMIT.
func (p *parser) sample(r Relation) Relation {
	if p.peek(1).key != "ROWS" {
		p.unsupported("TABLESAMPLE of other than a number of ROWS")
	}
	first := &Query{Body: &Select{Items: []Item{{Value: &Star{}}}, From: r}, Limit: p.expression()}
	p.expect("ROWS", ")")
	if table, ok := r.(*Table); ok {
		return &Aliased{first, Alias{Name: table.Path[len(table.Path)-1]}}
	}
	return first
}

func (p *parser) aliased(r Relation) Relation {
	if !p.take("AS") && (!p.atAlias() || p.atJoin() || p.atOneOf("ON", "USING") || p.at("PIVOT", "(") || p.atUnpivot()) {
		return r
	}
	alias := Alias{Name: p.name()}
	if p.at("(") {
		alias.Columns = bracketed(p, p.name)
	}
	return &Aliased{r, alias}
}

func (p *parser) table() *Table {
	p.count(&p.sources)
	t := &Table{Path: p.path()}
	p.statement.Tables = append(p.statement.Tables, t.Path)
	units := []string{"TIMESTAMP", "SYSTEM_TIME", "VERSION", "SYSTEM_VERSION"}
	if p.at("FOR") && slices.Contains(units, p.peek(1).key) {
		p.next++
	}
	if p.atOneOf(units...) && p.peek(1).key == "AS" && p.peek(2).key == "OF" {
		p.next += 3
		t.AsOf, p.statement.NamesCommits = p.value(0), true
	}
	return t
}

func (p *parser) tableFunction() Relation {
	p.count(&p.sources)
	f := &TableFunction{Name: strings.ToLower(p.name())}
	p.statement.NamesCommits = p.statement.NamesCommits || strings.HasPrefix(f.Name, HudiPrefix)
	if !p.take("(", ")") {
		f.Arguments = bracketed(p, func() (argument Item) {
			if p.peek(1).key == "=>" {
				argument.Aliases = []string{p.name()}
				p.next++
			}
			argument.Value = p.expression()
			return argument
		})
	}
	return f
}

func (p *parser) values() Relation {
	p.expect("VALUES")
	return p.aliased(&Values{list(p, func() []Expr {
		value := p.expression()
		if row, ok := value.(*Row); ok {
			return row.Operands()
		}
		return []Expr{value}
	})})
}

func (p *parser) lateralViews(input Relation) Relation {
	defer p.returnTo(p.height)
	for p.take("LATERAL", "VIEW") {
		p.deepen()
		view := &LateralView{Input: input, Outer: p.take("OUTER"), Generator: p.call()}
		// Spark takes AS for the table's name if there is no other.
		if view.Alias.Name = p.name(); p.take("AS") || p.atAlias() && !p.at("PIVOT", "(") && !p.atUnpivot() {
			view.Alias.Columns = list(p, p.name)
		}
		input = view
	}
	return input
}

func (p *parser) pivot(input Relation) Relation {
	p.expect("PIVOT", "(")
	pivot := &Pivot{Input: input, Aggregates: list(p, p.item)}
	p.expect("FOR")
	pivot.Columns = oneOrBracketed(p, func() Expr { return &Name{Path: []string{p.name()}} })
	p.expect("IN")
	pivot.Values = bracketed(p, p.item)
	p.expect(")")
	return pivot
}

func (p *parser) atUnpivot() bool {
	return p.at("UNPIVOT", "(") || p.at("UNPIVOT", "INCLUDE") || p.at("UNPIVOT", "EXCLUDE")
}

func (p *parser) unpivot(input Relation) Relation {
	p.expect("UNPIVOT")
	u := &Unpivot{Input: input, IncludeNulls: !p.take("EXCLUDE", "NULLS") && p.take("INCLUDE", "NULLS")}
	p.expect("(")
	u.ValueColumns = oneOrBracketed(p, p.name)
	p.expect("FOR")
	u.NameColumn = p.name()
	p.expect("IN")
	u.Sets = bracketed(p, func() UnpivotSet {
		set := UnpivotSet{Columns: oneOrBracketed(p, func() Expr { return &Name{Path: p.path()} })}
		if p.take("AS") || p.peek(0).isName() {
			set.Label = p.name()
		}
		return set
	})
	p.expect(")")
	return u
}
