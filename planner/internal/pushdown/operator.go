package pushdown

import (
	"bytes"
	"encoding/json"
	"slices"

	"hudiflight/filter"
)

const (
	projectionType = "LOGICAL_PROJECTION"
	filterType     = "LOGICAL_FILTER"
	aggregateType  = "LOGICAL_AGGREGATE_AND_GROUP_BY"
	cteType        = "LOGICAL_MATERIALIZED_CTE"
)

// joinFields are those of an operator that tell how values get from tables to joins.
type joinFields struct {
	// Of a join:
	JoinType   string          `json:"join_type"`
	Conditions []joinCondition `json:"conditions"`
	LeftMap    []int           `json:"left_projection_map"`
	RightMap   []int           `json:"right_projection_map"`

	// Of a filter and of a sort, if they leave out columns:
	ProjectionMap []int `json:"projection_map"`
	Projections   []int `json:"projections"`

	// Of an aggregate and of a DISTINCT:
	GroupingSets      [][]int      `json:"grouping_sets"`
	GroupingFunctions [][]int      `json:"grouping_functions"`
	DistinctOn        []expression `json:"distinct_targets"`

	// Of a union:
	KeepsDuplicates bool `json:"setop_all"`

	// Of a CTE and of a reference to one:
	TableIndex uint64    `json:"table_index"`
	CTEIndex   uint64    `json:"cte_index"`
	CTETypes   []sqlType `json:"chunk_types"`

	// Of a table function, such as range:
	ColumnIndexes []struct{} `json:"column_indexes"`
	ProjectionIDs []int      `json:"projection_ids"`

	// Of VALUES:
	RowTypes []sqlType `json:"expr_types"`

	// Of a part of the query that is known to have no rows:
	EmptyTypes []sqlType `json:"return_types"`
}

// joinKind returns INNER, LEFT, SEMI and so on, or "" unless the operator is an ordinary join.
func (op *operator) joinKind() string {
	switch {
	case len(op.Children) != 2:
	case op.Type == "LOGICAL_CROSS_PRODUCT":
		return "INNER"
	case op.Type == "LOGICAL_COMPARISON_JOIN" || op.Type == "LOGICAL_ANY_JOIN":
		return op.JoinType
	}
	return ""
}

// A joinCondition compares an expression over a join's left input with one over its right.
type joinCondition struct {
	Left       expression `json:"left"`
	Right      expression `json:"right"`
	Comparison string     `json:"comparison"`
}

func (c joinCondition) matchesNulls() bool { return c.Comparison == "COMPARE_NOT_DISTINCT_FROM" }

// op returns zero for a comparison that no filter can be made of.
func (c joinCondition) op() filter.Op {
	if c.matchesNulls() {
		return filter.Equal
	} else if op := comparisons[c.Comparison]; op != filter.NotEqual {
		return op
	}
	return 0
}

// An expressionList is an operator's expressions. VALUES has rows of them, which follow each other here.
type expressionList []expression

func (l *expressionList) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("[[")) {
		return json.Unmarshal(text, (*[]expression)(l))
	}
	var rows [][]expression
	err := json.Unmarshal(text, &rows)
	*l = slices.Concat(rows...)
	return err
}

// isPlain reports whether a [filter.Value] can hold the type's values, and compares them as DuckDB does.
func (t sqlType) isPlain() bool {
	switch t.ID {
	case "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL", "FLOAT", "DOUBLE", "VARCHAR", "BLOB", "DATE", "TIMESTAMP", timestampTZ:
		return t.Info.Collation == "" && t.Info.Alias == ""
	}
	return false
}

func (t sqlType) isFloat() bool { return t.ID == "FLOAT" || t.ID == "DOUBLE" }

// widensTo reports whether a cast leaves every [filter.Value] as it is.
func (t sqlType) widensTo(wider sqlType) bool {
	for _, family := range [][]string{{"TINYINT", "SMALLINT", "INTEGER", "BIGINT"}, {"FLOAT", "DOUBLE"}} {
		if at := slices.Index(family, t.ID); at >= 0 {
			return slices.Index(family, wider.ID) >= at
		}
	}
	return t.ID == "DECIMAL" && wider.ID == t.ID && wider.Info.Scale == t.Info.Scale && wider.Info.Width >= t.Info.Width
}
