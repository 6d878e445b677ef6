package planner

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/planner/internal/tablefunc"
)

// maxDepth bounds queries within the arguments of queries.
const maxDepth = 8

var errTooDeep = fault.Limit("queries nest in arguments more than %d deep, which is the limit", maxDepth)

// evaluate returns the value of an argument of a query. Unless it is a constant, it is a query of its own.
func (r resolver) evaluate(ctx context.Context, argument syntax.Argument, of query) (tablefunc.Argument, error) {
	evaluated := tablefunc.Argument{Name: argument.Name, Value: argument.Constant}
	if evaluated.Unknown = argument.HasParameter && len(of.parameters) < len(of.Parameters); evaluated.Unknown || argument.Query == nil {
		return evaluated, nil
	}
	inner := query{Statement: argument.Query, parameters: of.parameters, constants: of.constants}
	if !argument.HasParameter {
		inner.parameters = make([]value, len(of.Parameters)) // They may not be bound yet, and it uses none.
	}
	plan, err := r.planInner(ctx, inner)
	if err == nil {
		evaluated.Value, err = onlyValue(ctx, plan)
	}
	return evaluated, err
}

// onlyValue returns the text in a result of one row, or "" for null.
func onlyValue(ctx context.Context, plan *Plan) (text string, _ error) {
	if plan.Follows() {
		return "", fault.Invalid("a live feed cannot be an argument")
	}
	var rows int64
	for batch, err := range plan.Run(ctx) {
		if err != nil {
			return "", err
		} else if rows += batch.Rows.NumRows(); rows > 1 {
			return "", fault.Invalid("an argument must have one value, not several")
		} else if batch.Rows.NumRows() == 1 {
			borrowed, _ := filter.ValueAt(batch.Rows.Column(0), 0).Any().(string)
			text = strings.Clone(borrowed)
		}
	}
	return text, nil
}

// scansOf plans the query that hudi_explain is given.
func (r resolver) scansOf(ctx context.Context, sql string) ([]source.Scan, error) {
	q, err := r.parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	plan, err := r.planInner(ctx, q)
	if err != nil {
		return nil, err
	} else if err := plan.query.refuseIfSealed("hudi_explain"); err != nil {
		return nil, err
	}
	return plan.scans, nil
}

// schemaOf describes the query that hudi_describe_query is given.
func (r resolver) schemaOf(ctx context.Context, sql string) (*arrow.Schema, error) {
	if r.depth++; r.depth > maxDepth {
		return nil, errTooDeep
	}
	q, err := r.parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	result, _, err := r.planner.describe(ctx, r, q)
	return result, err
}

// planInner plans a query within another, with the same rights, time and commits.
func (r resolver) planInner(ctx context.Context, q query) (*Plan, error) {
	if r.depth++; r.depth > maxDepth {
		return nil, errTooDeep
	}
	return r.planner.plan(ctx, r, q, nil)
}
