package syntax

import (
	"cmp"
	"context"
	"slices"

	"hudiflight/internal/sqltoken"
)

// A Reference is one mention of a table, or one call of a function of flightd's.
type Reference struct {
	// Path is a table's name with its qualifiers. At is the time to read it at, or nil.
	Path []string
	At   *Argument
	// Function is in lower case.
	Function  string
	Arguments []Argument
}

// An Argument is an expression that is evaluated before the query is.
type Argument struct {
	// Name is in lower case, and empty if the argument goes by position.
	Name string
	// Query selects the argument's value as text. It is nil if the value is Constant.
	Query    *Statement
	Constant string
	// HasParameter reports whether the value depends on a parameter.
	HasParameter bool
}

// replaceReferences puts holes for the nodes, and returns what they referred to, in the order of the text.
func (r *rewriter) replaceReferences(ctx context.Context, nodes []node, aliases aliases) (references []Reference, _ error) {
	slices.SortStableFunc(nodes, func(a, b node) int { return a.position() - b.position() })
	previous := -1
	for _, n := range nodes {
		// The parser copies some expressions, such as x in CASE x WHEN. The copies share a reference.
		if at := n.position(); at < 0 || at != previous {
			if r.references++; r.references > maxParts {
				return nil, errTooManyParts
			}
			reference, err := r.reference(ctx, n)
			if err != nil {
				return nil, err
			}
			references, previous = append(references, reference), at
		}
		h := hole{referenceHole, len(references) - 1}
		if n.text("with_ordinality") == "WITH_ORDINALITY" {
			h.kind = ordinalityHole
		}
		n.become(node{
			"type": "BASE_TABLE", "table_name": h.name(), "qualified_name": map[string]any{"path": namePath(h.name())},
			"alias": cmp.Or(n.text("alias"), aliases.of(references[h.index])),
		}, "column_name_alias", "sample")
	}
	return references, nil
}

func (r *rewriter) reference(ctx context.Context, n node) (Reference, error) {
	reference := Reference{Path: n.tablePath(), Function: n.functionName()}
	if at := n.child("at_clause"); at != nil {
		time, err := r.argument(ctx, "", at.child("expr"))
		reference.At = &time
		return reference, err
	}
	for _, given := range n.child("function").children("arguments") {
		name, value := given.text("name"), given.child("expression")
		if left := value.child("left").names("column_names"); name == "" && value.text("type") == "COMPARE_EQUAL" && len(left) == 1 {
			name, value = left[0], value.child("right") // As in follow = true.
		}
		argument, err := r.argument(ctx, fold(name), value)
		if err != nil {
			return reference, err
		}
		reference.Arguments = append(reference.Arguments, argument)
	}
	return reference, nil
}

func (r *rewriter) argument(ctx context.Context, name string, value node) (argument Argument, err error) {
	argument.Name = name
	literal, column := value.child("literal"), value.names("column_names")
	switch kind, text := literal.text("kind"), literal.text("text"); {
	case kind == "STRING", kind == "BOOLEAN", kind == "INTEGER" && sqltoken.Digits(text) == len(text):
		argument.Constant = text
	case len(column) == 1 && r.quoteAt(value) == '"':
		argument.Constant = column[0] // Spark writes text in double quotes too, and here no column could be meant.
	default:
		visitAll(value, func(n node) { argument.HasParameter = argument.HasParameter || n.text("class") == "PARAMETER" })
		argument.Query, err = r.statement(ctx, selectAsText(value))
	}
	return argument, err
}

// selectAsText returns the tree of SELECT CAST(value AS VARCHAR).
func selectAsText(value node) node {
	delete(value, "alias") // It is the argument's name.
	varchar := map[string]any{"class": "TYPE", "type": "TYPE", "type_name": "VARCHAR", "qualified_name": map[string]any{"path": namePath("VARCHAR")}}
	return selectOf(node{"class": "CAST", "type": "OPERATOR_CAST", "child": map[string]any(value), "type_expr": varchar})
}
