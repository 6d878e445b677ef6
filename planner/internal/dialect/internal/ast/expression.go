package ast

import "slices"

// An Expr is an expression.
type Expr interface {
	// Operands returns the expressions directly within it, but for those in a subquery or a window.
	Operands() []Expr
}

type (
	// A Literal is a constant. Its text has neither quotes nor escapes. A number's has its sign and its suffix.
	Literal struct {
		leaf
		Kind LiteralKind
		Text string
	}
	// An Interval is INTERVAL 1 DAY 2 HOURS, or INTERVAL '1 2' DAY TO HOUR. Units are in upper case.
	Interval struct {
		leaf
		Values, Units []string
		To            string
	}
	// A Parameter has its place in [Statement.Parameters].
	Parameter struct {
		leaf
		Index int
	}
	// A Name is a column, perhaps with qualifiers before it and fields after it.
	Name struct {
		leaf
		Path []string
	}
	// A Star is all the columns of a FROM or of a table, or all the fields of a struct.
	Star struct {
		leaf
		Of []string
	}
	// A Field is value.name.
	Field struct {
		Of   Expr
		Name string
	}
	// An Operation is an operator, such as "+", "AND", "IS NULL", "BETWEEN", "IN", "LIKE" or "[]", in upper case.
	// The negated forms are operands of "NOT". "AND" and "OR" have any number of operands.
	Operation struct {
		Operator  string
		Arguments []Expr
	}
	// A LikeMany is LIKE ANY or LIKE ALL. Tests is what it means, and Spark shows it as a call of Name on Value.
	LikeMany struct {
		Tests *Operation
		Name  string
		Value Expr
	}
	// A Case has conditions and results in turn, and last the result of ELSE if there is one.
	// In CASE x WHEN y, the condition is x = y.
	Case struct{ Branches []Expr }
	// A Cast has its type as text.
	Cast struct {
		Value Expr
		Type  string
		Try   bool
	}
	// A Call is of a function, whose name is in lower case.
	Call struct {
		Name                  string
		Arguments             []Expr
		Distinct, IgnoreNulls bool
		Filter                Expr
		WithinGroup           *SortKey
		Over                  *Window
	}
	// A Lambda is an argument of a higher-order function.
	Lambda struct {
		Parameters []string
		Body       Expr
	}
	// A Row is struct(a, b AS c), or the same without the word if it is Bare.
	Row struct {
		Items []Item
		Bare  bool
	}
	// A Subquery is a query that gives one value.
	Subquery struct {
		leaf
		Query *Query
	}
	// An Exists tells whether a query has rows.
	Exists struct {
		leaf
		Query *Query
	}
	// An InQuery is value IN (SELECT ...).
	InQuery struct {
		Value Expr
		Query *Query
	}
)

// A LiteralKind is one of these, or the word before a typed literal, in upper case: DATE, TIMESTAMP, INTERVAL, X...
type LiteralKind string

// The kinds that have no word.
const (
	Null    LiteralKind = "null"
	Boolean LiteralKind = "boolean"
	Number  LiteralKind = "number"
	String  LiteralKind = "string"
)

// A Window is what follows OVER. If it has a name, in lower case, it has nothing else.
type Window struct {
	Name      string
	Partition []Expr
	Order     []SortKey
	Frame     *Frame
}

// A Frame is the rows of a window that a function sees.
type Frame struct {
	Range      bool
	Start, End Bound
}

// A Bound is an end of a frame. Side is PRECEDING, FOLLOWING or CURRENT ROW. Without an offset, the first two are unbounded.
type Bound struct {
	Side   string
	Offset Expr
}

// CurrentRow is a [Bound]'s side.
const CurrentRow = "CURRENT ROW"

type leaf struct{}

func (leaf) Operands() []Expr { return nil }

// Operands implements [Expr].
func (e *Field) Operands() []Expr { return []Expr{e.Of} }

// Operands implements [Expr].
func (e *Operation) Operands() []Expr { return e.Arguments }

// Operands implements [Expr].
func (e *LikeMany) Operands() []Expr { return []Expr{e.Tests} }

// Operands implements [Expr].
func (e *Case) Operands() []Expr { return e.Branches }

// Operands implements [Expr].
func (e *Cast) Operands() []Expr { return []Expr{e.Value} }

// Operands implements [Expr].
func (e *Lambda) Operands() []Expr { return []Expr{e.Body} }

// Operands implements [Expr].
func (e *InQuery) Operands() []Expr { return []Expr{e.Value} }

// Operands implements [Expr].
func (e *Call) Operands() []Expr {
	operands := slices.Clip(e.Arguments)
	if e.Filter != nil {
		operands = append(operands, e.Filter)
	}
	if e.WithinGroup != nil {
		operands = append(operands, e.WithinGroup.Value)
	}
	return operands
}

// Operands implements [Expr].
func (e *Row) Operands() []Expr {
	operands := make([]Expr, len(e.Items))
	for i, item := range e.Items {
		operands[i] = item.Value
	}
	return operands
}
