package planner

import (
	"context"

	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// limitShape drops the shape of a reference's spec, unless its shortcut is on and can be taken.
func limitShape(spec source.ScanSpec, disabled Shortcuts, q query, reference int, from source.Source) source.ScanSpec {
	table, isTable := from.(*source.Table)
	switch top, a := spec.Shape.Top, spec.Shape.Aggregate; {
	case !isTable || q.Explain != "":
	case top != nil && !disabled.TopN && table.CanFindTop(top):
		return spec
	case a != nil && !disabled.MetadataAnswers && table.CanAnswer(a):
		spec.Weighted = a.Counts && q.TakesWeights(reference, sqlNames(table))
		// Without weights a count needs every row, which costs nothing only if it has no columns.
		if !a.Counts || spec.Weighted || spec.Filter == nil && len(a.Keys)+len(a.Bounded)+len(a.Counted) == 0 {
			return spec
		}
	}
	spec.Shape = pushdown.Shape{}
	return spec
}

func sqlNames(of source.Source) (names []string) {
	for _, field := range columnar.SQLNames(of.Schema().Fields()) {
		names = append(names, field.Name)
	}
	return names
}

// takeShortcuts puts answers from summaries in the place of the inputs that have them, and writes
// the query in the variant that suits those and the engine's memory.
func (p *Plan) takeShortcuts(ctx context.Context, query *duckdb.Query, scans []source.Scan) error {
	variant := syntax.Variant{FullSorts: p.query.LimitsSort() && !p.engine.FitsTopN(ctx, p.Schema())}
	for i, scan := range scans {
		files, isTable := scan.(*source.TableScan)
		if !isTable {
			continue
		}
		// With rows so wide, each further thread would take much of the memory for its own vectors.
		query.Inputs[i].Serial = query.Inputs[i].Serial || variant.FullSorts
		answer, err := files.Answer(ctx)
		if err != nil {
			return err
		} else if answer == nil {
			// Statistics describe the table's rows, so an answer has none. They would tell of those that a sealed view hides.
			if !p.binding.rowWise && p.seal == nil {
				query.Inputs[i].Statistics = files.Statistics(ctx, query.Inputs[i].Rows)
			}
			continue
		}
		if query.Inputs[i].Schema, query.Inputs[i].Open = answer.Schema(), answer.Open; answer.Weighted() {
			variant.Weighted = append(variant.Weighted, i)
		}
	}
	if variant.FullSorts || len(variant.Weighted) > 0 {
		relations := make([]string, len(scans))
		for i := range relations {
			relations[i] = duckdb.InputSQL(i)
		}
		query.SQL = p.query.Explain + p.query.VariantSQL(variant, relations, p.binding.spelled.values)
	}
	return nil
}
