package syntax

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// A Grammar turns SQL into DuckDB's syntax tree in JSON, and back.
type Grammar interface {
	Parse(ctx context.Context, sql string) (tree string, err error)
	Print(ctx context.Context, tree string) (sql string, err error)
}

// A Tree is the syntax tree of a query that has passed the safety check.
type Tree struct {
	text  *Text
	query node
	// questions have holes in the tree already.
	questions []Question
}

// Parse accepts one query, which reads nothing but named tables, its own CTEs and allowed functions.
func Parse(ctx context.Context, text *Text, grammar Grammar) (*Tree, error) {
	parsed, err := decodeTree(ctx, text.sql, grammar)
	if err != nil {
		return nil, err
	} else if parsed["error"] == true {
		return nil, parseError(text, parsed)
	}
	statements := parsed.children("statements")
	if len(statements) == 0 {
		return nil, fault.Invalid("the statement is empty")
	} else if len(statements) > 1 {
		return nil, errSecondStatement
	}
	if expressionDepth(map[string]any(parsed)) > maxExpressionDepth {
		return nil, errTooDeep
	}
	tree := &Tree{text: text, query: statements[0].child("node")}
	if text.postgres {
		if err := tree.translatePostgres(ctx, grammar); err != nil {
			return nil, err
		}
	}
	if err := checkCopies(tree.query); err != nil {
		return nil, err
	}
	return tree, tree.check()
}

func decodeTree(ctx context.Context, sql string, grammar Grammar) (tree node, _ error) {
	encoded, err := grammar.Parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(encoded))
	decoder.UseNumber() // A float would round 64-bit integers.
	if err := decoder.Decode(&tree); err != nil {
		return nil, fault.Limit("the statement is nested too deeply: %w", err)
	}
	return tree, nil
}

const maxExpressionDepth = 1000

var errTooDeep = fault.Limit("an expression nests more than %d operators deep, which is the limit", maxExpressionDepth)

func expressionDepth(value any) (depth int) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			depth = max(depth, expressionDepth(element))
		}
	case map[string]any:
		for _, child := range value {
			depth = max(depth, expressionDepth(child))
		}
		if value["class"] != nil {
			depth++
		}
	}
	return depth
}

func parseError(text *Text, failure node) error {
	message := failure.text("error_message")
	if strings.Contains(message, "Only SELECT statements") {
		if slices.ContainsFunc(lex(text.sql), func(t token) bool { return t.is("PIVOT", "PIVOT_WIDER") }) {
			return fault.Forbidden("a PIVOT without a list of values is not allowed; add IN (...)")
		}
		return errNotAQuery
	}
	if strings.HasPrefix(message, "Max expression depth") {
		return errTooDeep
	}
	at, err := strconv.Atoi(failure.text("position"))
	if err != nil || at > len(text.sql) {
		return fault.Invalid("%s", message)
	} else if slices.ContainsFunc(text.asOf, func(start int) bool { return start <= at && at < start+len("AT (TIMESTAMP =>") }) {
		message = "AS OF must follow the name of a served table"
	}
	return fault.Invalid("%s (line %d)", message, 1+strings.Count(text.explain+text.sql[:at], "\n"))
}

// quoteAt returns the character that starts a node's text, since the tree does not tell 'a' from "a" from a.
func (t *Tree) quoteAt(n node) byte {
	if at := n.position(); 0 <= at && at < len(t.text.sql) {
		return t.text.sql[at]
	}
	return 0
}
