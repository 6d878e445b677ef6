package syntax

import (
	"context"
	"slices"
	"strings"

	"hudiflight/internal/fault"
)

// An Expression has passed the safety check, and reads no table.
type Expression struct {
	// SQL is in brackets.
	SQL string
	// Names has, in lower case, every name that may be a column's.
	Names []string
	// IsConstant reports that it has only literals and casts.
	IsConstant bool
	// UsesClock and UsesNames are as in a [Statement].
	UsesClock, UsesNames bool
}

// ParseExpression accepts one expression over the columns of a row.
func ParseExpression(ctx context.Context, sql string, limits Limits, grammar Grammar) (Expression, error) {
	text, err := Lex("SELECT ("+strings.TrimSuffix(strings.TrimSpace(sql), ";")+"\n)", limits)
	if err != nil {
		return Expression{}, err
	}
	tree, err := Parse(ctx, text, grammar)
	if err != nil {
		return Expression{}, err
	}
	if ts := lex(text.sql); ts.closing(1) != len(ts)-1 {
		return Expression{}, fault.Invalid("it is not one expression")
	}
	names, err := columnNames(tree.query)
	if err != nil {
		return Expression{}, err
	}
	isConstant := len(names) == 0
	visitAll(tree.query, func(n node) {
		isConstant = isConstant && n.text("class") != "FUNCTION" && n.text("class") != "SUBQUERY"
	})
	statement, err := Rewrite(ctx, tree, grammar)
	if err != nil {
		return Expression{}, err
	} else if len(statement.References) > 0 {
		return Expression{}, fault.Invalid("it reads a table; use a claim, or grant a view that joins the tables")
	} else if len(statement.Parameters) > 0 {
		return Expression{}, fault.Invalid("it has a parameter; use current_user or current_claim")
	}
	lists := make([]string, len(text.Constants))
	for i, list := range text.Constants {
		lists[i] = list.SQL
	}
	return Expression{
		SQL: "(" + strings.TrimPrefix(statement.SQL(nil, lists), "SELECT ") + ")", Names: names,
		IsConstant: isConstant, UsesClock: statement.UsesClock, UsesNames: statement.UsesNames,
	}, nil
}

// columnNames takes the first part of each dotted name, as in address.city and email.lower().
func columnNames(value node) (names []string, err error) {
	err = walk(value, nil, func(n node, _ *scope) error {
		switch path := n.child("qualified_name").names("path"); n.text("class") {
		case "COLUMN_REF":
			names = append(names, fold(n.names("column_names")[0]))
		case "FUNCTION":
			if len(path) > 1 {
				names = append(names, fold(path[0]))
			}
		case "STAR", "POSITIONAL_REFERENCE":
			return fault.Invalid("it must name each column that it reads")
		}
		return nil
	})
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}
