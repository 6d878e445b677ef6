// Package ast reads the text of a Spark SQL query into a syntax tree.
//
// The grammar is an allow-list: it has the part of Spark 3.5's that can be translated, and refuses
// the rest. As in Spark with ANSI mode off, keywords may be names wherever that is unambiguous.
package ast

// A Statement is one query.
type Statement struct {
	Query *Query
	// Parameters has their names in order: "1", "2"... for those written as ?.
	Parameters []string
	// Tables has every name in a FROM, those of CTEs too.
	Tables [][]string
	// NamesCommits is set if it has AS OF or a table function that starts with [HudiPrefix].
	NamesCommits bool
}

// HudiPrefix starts the names of Hudi's table functions, and of flightd's own.
const HudiPrefix = "hudi_"

// A Query is a body with its CTEs, its order and its limits.
type Query struct {
	With          []CTE
	Body          Body
	Order         []SortKey
	Limit, Offset Expr
}

// A CTE is a query that WITH names.
type CTE struct {
	Alias Alias
	Query *Query
}

// An Alias names a relation, and perhaps its columns. The zero Alias is none.
type Alias struct {
	Name    string
	Columns []string
}

// A SortKey is one term of an ORDER BY, with Spark's defaults filled in.
type SortKey struct {
	Value                  Expr
	Descending, NullsFirst bool
}

// A Body is a [*Select], a [*SetOperation], or a [*Query] in brackets.
type Body interface{ body() }

// A SetOperation is a UNION, an EXCEPT or an INTERSECT.
type SetOperation struct {
	Operator    string
	All         bool
	Left, Right Body
}

// A Select is a SELECT without what [Query] has.
type Select struct {
	Distinct      bool
	Items         []Item
	From          Relation // or nil
	Where, Having Expr
	Group         *Grouping
	// Windows has those of the WINDOW clause, by their names in lower case.
	Windows map[string]*Window
}

// An Item is an expression with its alias. Only a generator's may have several.
type Item struct {
	Value   Expr
	Aliases []string
}

// A Grouping is a GROUP BY.
type Grouping struct {
	Keys []Expr
	// Sets has the grouping sets that ROLLUP, CUBE and GROUPING SETS stand for, as indexes of Keys. It is nil without those.
	Sets [][]int
}

func (*Select) body()       {}
func (*SetOperation) body() {}
func (*Query) body()        {}

// A Relation is a part of a FROM.
type Relation interface{ relation() }

type (
	// A Table is a name of a table, a view or a CTE. AsOf is a time to travel to, or nil.
	Table struct {
		Path []string
		AsOf Expr
	}
	// A TableFunction is a call in a FROM. An argument that goes by name has that as its alias.
	TableFunction struct {
		Name      string
		Arguments []Item
	}
	// Values is an inline table.
	Values struct{ Rows [][]Expr }
	// An Aliased relation has a new name.
	Aliased struct {
		Relation Relation
		Alias    Alias
	}
	// A Lateral relation may use the columns of those to its left.
	Lateral struct{ Relation Relation }
	// A Join has at most one of On, Using and Natural.
	Join struct {
		Kind        JoinKind
		Left, Right Relation
		On          Expr
		Using       []string
		Natural     bool
	}
	// A LateralView joins each row of its input, which may be nil, with those that a generator makes of it.
	LateralView struct {
		Input     Relation
		Generator *Call
		Outer     bool
		Alias     Alias
	}
	// A Pivot has a column for each of its values and aggregates.
	Pivot struct {
		Input      Relation
		Aggregates []Item
		Columns    []Expr
		Values     []Item
	}
	// An Unpivot has a row for each of its sets of columns.
	Unpivot struct {
		Input        Relation
		IncludeNulls bool
		NameColumn   string
		ValueColumns []string
		Sets         []UnpivotSet
	}
)

// An UnpivotSet is the columns that become one row. Label is empty unless it is given.
type UnpivotSet struct {
	Columns []Expr
	Label   string
}

// A JoinKind is the keyword that comes before JOIN. A cross join is an inner join without a condition.
type JoinKind string

// The kinds.
const (
	Inner JoinKind = "INNER"
	Left  JoinKind = "LEFT"
	Right JoinKind = "RIGHT"
	Full  JoinKind = "FULL"
	Semi  JoinKind = "SEMI"
	Anti  JoinKind = "ANTI"
)

func (*Table) relation()         {}
func (*TableFunction) relation() {}
func (*Values) relation()        {}
func (*Aliased) relation()       {}
func (*Lateral) relation()       {}
func (*Join) relation()          {}
func (*LateralView) relation()   {}
func (*Pivot) relation()         {}
func (*Unpivot) relation()       {}
func (*Query) relation()         {}
