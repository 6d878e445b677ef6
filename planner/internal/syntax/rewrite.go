package syntax

import (
	"context"
	"slices"
)

// The functions that read the session. Many can be written without brackets too.
var (
	clockFunctions = []string{
		"now", "today", "ago", "age", "transaction_timestamp", "get_current_timestamp", "get_current_time", "current_localtime",
		"current_localtimestamp", "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
	}
	nameFunctions = []string{"current_schema", "current_schemas", "current_user", "current_role", "session_user", "user", "current_claim"}
)

// Rewrite turns a tree, which it uses up, into a statement.
func Rewrite(ctx context.Context, tree *Tree, grammar Grammar) (*Statement, error) {
	fitsTemplate := tree.replaceValues()
	s, err := (&rewriter{Tree: tree, grammar: grammar}).statement(ctx, tree.query)
	if err != nil {
		return nil, err
	}
	if s.Explain, s.Questions = tree.text.explain, tree.questions; !fitsTemplate {
		s.soleText = tree.text.sql
	}
	return s, nil
}

// replaceValues puts holes for parameters and for the text's constants. It reports whether it found
// every constant in the tree: the parser folds a few, and drops the windows that nothing uses.
func (t *Tree) replaceValues() bool {
	parameters, found := map[string]int{}, make([]bool, len(t.text.Constants))
	for i, name := range t.text.parameters {
		parameters[name] = i + 1 // One that the lexer did not see stays, and DuckDB asks for its value.
	}
	visitAll(t.query, func(n node) {
		index := -1
		switch n.text("class") {
		case "PARAMETER":
			index = parameters[fold(n.text("identifier"))] - 1
		case "CONSTANT":
			index = slices.IndexFunc(t.text.Constants, func(c Constant) bool {
				return c.start == n.position() && c.length == n.number("query_location_length")
			})
			if index >= 0 {
				found[index], index = true, len(t.text.parameters)+index
			}
		}
		if index >= 0 {
			n.become(parameterNode(hole{valueHole, index}.name()), "alias")
		}
	})
	return !slices.Contains(found, false)
}

func visitAll(root node, visit func(node)) {
	_ = walk(root, nil, func(n node, _ *scope) error { visit(n); return nil }) // Only a visitor can fail a walk.
}

// A rewriter makes statements of a tree's query and of the arguments in it.
type rewriter struct {
	*Tree
	grammar    Grammar
	references int // of all those statements
}

func (r *rewriter) statement(ctx context.Context, query node) (_ *Statement, err error) {
	s := &Statement{Parameters: r.text.parameters}
	var references, columns []node
	_ = walk(query, nil, func(n node, ctes *scope) error { // The visitor never fails.
		name := n.text("function_name")
		if path := n.names("column_names"); n.text("class") == "COLUMN_REF" {
			if name = path[len(path)-1]; len(path) > 2 {
				columns = append(columns, n)
			}
		}
		s.UsesClock = s.UsesClock || slices.Contains(clockFunctions, fold(name))
		s.UsesNames = s.UsesNames || slices.Contains(nameFunctions, fold(name))
		s.Sorts = s.Sorts || n.text("type") == "ORDER_MODIFIER" && len(n.children("orders")) > 0
		wrapLongOrs(n, ctes)
		if n.isReference(ctes) {
			references = append(references, n)
			return errSkipChildren
		}
		return nil
	})
	aliases := implicitAliases(references)
	for _, column := range columns {
		aliases.requalify(column)
	}
	if s.References, err = r.replaceReferences(ctx, references, aliases); err != nil {
		return nil, err
	}
	s.replaceCounts(query, false)
	visitAll(query, replaceLimit)
	return s, s.print(ctx, query, r.grammar)
}
