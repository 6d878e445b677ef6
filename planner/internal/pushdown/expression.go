package pushdown

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

const (
	referenceClass = "BOUND_REF"
	constantClass  = "BOUND_CONSTANT"
	castType       = "OPERATOR_CAST"
)

// An expression is bound and typed. Comparisons and casts are functions with types of their own.
type expression struct {
	Class    string       `json:"expression_class"`
	Type     string       `json:"type"`
	Children []expression `json:"children"`
	Result   sqlType      `json:"return_type"`
	Index    int          `json:"index"`
	Value    constant     `json:"value"`
	Name     struct {
		Path []string `json:"path"`
	} `json:"qname"`
	Data struct {
		Try            bool `json:"try_cast"`
		LowerInclusive bool `json:"lower_inclusive"`
		UpperInclusive bool `json:"upper_inclusive"`
	} `json:"function_data"`
	// Of an aggregate:
	Distinction string `json:"aggregate_type"`

	Parameter string `json:"identifier"`
	Expected  struct {
		Value constant `json:"value"`
	} `json:"parameter_data"`
	Checks []struct {
		When expression `json:"when_expr"`
		Then expression `json:"then_expr"`
	} `json:"case_checks"`
	Else *expression `json:"else_expr"`
	// Of a lambda:
	Body  *expression `json:"lambda_expr"`
	Arity int         `json:"parameter_count"`

	// Filter is that of an aggregate, Partitions are those of a window, and Unnested is the list of an unnest.
	Filter     *expression  `json:"filter"`
	Partitions []expression `json:"partitions"`
	Unnested   *expression  `json:"child"`
	// sql is set in place of all else for an expression that is already written.
	sql string
}

// withoutCase returns x for CASE WHEN x THEN true ELSE false END, and otherwise e. As a whole
// condition, the two select the same rows. The rewriter puts a long OR in such a CASE.
func (e expression) withoutCase() expression {
	if len(e.Checks) == 1 && e.Else != nil && e.Checks[0].Then.value() == filter.Bool(true) && e.Else.value() == filter.Bool(false) {
		return e.Checks[0].When
	}
	return e
}

// bind returns e with constants for the parameters whose values need no cast.
func (e expression) bind(parameters map[string]filter.Value) expression {
	if len(parameters) == 0 {
		return e
	} else if e.Class != "BOUND_PARAMETER" {
		e.Children = slices.Clone(e.Children)
		for i, child := range e.Children {
			e.Children[i] = child.bind(parameters)
		}
		return e
	}
	expected, fits := e.Expected.Value.Type, false
	switch value := parameters[e.Parameter].Any().(type) {
	case string:
		fits = expected.ID == "VARCHAR"
	case int64:
		fits = expected.ID == "BIGINT" || expected.ID == "INTEGER" && value == int64(int32(value))
	}
	encoded, err := json.Marshal(parameters[e.Parameter].Any())
	if !fits || err != nil || expected.Info.Alias != "" {
		return e
	}
	return expression{Class: constantClass, Value: constant{Type: expected, Value: encoded}}
}

// function returns the name of an ordinary function, or "".
func (e expression) function() string {
	if e.Type != "BOUND_FUNCTION" {
		return ""
	}
	return e.name()
}

// name returns that of any function or aggregate, or "".
func (e expression) name() string {
	if len(e.Name.Path) == 0 {
		return ""
	}
	return e.Name.Path[len(e.Name.Path)-1]
}

// column returns the field that e refers to, if that is all it does.
func (e expression) column(columns []arrow.Field) (arrow.Field, bool) {
	if e.Class != referenceClass || e.Index >= len(columns) || columns[e.Index].Type == nil {
		return arrow.Field{}, false
	}
	return columns[e.Index], true
}

type sqlType struct {
	ID   string `json:"id"`
	Info struct {
		Width     int32  `json:"width"`
		Scale     int32  `json:"scale"`
		Collation string `json:"collation"`
		Alias     string `json:"alias"`
	} `json:"type_info"`
}

type constant struct {
	Type   sqlType         `json:"type"`
	IsNull bool            `json:"is_null"`
	Value  json.RawMessage `json:"value"`
}

// nonFinite quotes the numbers that JSON lacks. No string can match, as its own quotes are escaped.
var nonFinite = strings.NewReplacer(`"value":NAN`, `"value":"nan"`, `"value":Infinity`, `"value":"inf"`, `"value":-Infinity`, `"value":"-inf"`)
