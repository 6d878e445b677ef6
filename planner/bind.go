package planner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
)

// A binder has DuckDB bind and plan statements, and keeps what it learns in the plan cache.
type binder struct {
	engine *duckdb.Engine
	cache  *cache.Cache
	log    *slog.Logger
}

// A binding is a query with its types, and what it reads of each source.
type binding struct {
	schema *arrow.Schema
	specs  []source.ScanSpec
	// inEngine is the query as DuckDB runs it, with inputs that are yet to be connected.
	inEngine duckdb.Query
	// spelled is what inEngine was written from.
	spelled spelledQuery
	// joins reports that the sizes of the sources matter to how the query is best run.
	joins bool
	// rowWise reports that the query handles each row of one source alone, and direct that it
	// only selects rows and columns of one, and so needs no engine. soleSource is that source.
	rowWise, direct bool
	soleSource      int
}

func (b binder) bind(ctx context.Context, q query, sources []source.Source, session duckdb.Session) (binding, error) {
	q = q.in(session)
	var withValues spelledQuery
	bound, ok := b.bindLookUp(ctx, q, sources)
	if ok {
		withValues = spellQuery(q, sources, spell(q.values(), value.preferred))
	} else {
		var err error
		if withValues, err = b.chooseSpelling(ctx, q, sources); err != nil {
			return binding{}, err
		}
		if bound, _, err = b.bindSpelled(ctx, withValues, sources, nil); err != nil {
			return binding{}, err
		}
	}
	if slices.ContainsFunc(sources, is[*source.LiveFeed]) && (len(sources) > 1 || !bound.direct && !bound.rowWise) {
		return binding{}, source.ErrEndless
	}
	if q.Explain != "" && slices.ContainsFunc(sources, source.HidesRows) {
		bound.joins = false // DuckDB would be told the sizes, and print them.
	}
	bound.inEngine, bound.spelled = withValues.inEngine(), withValues
	bound.inEngine.Session, bound.inEngine.Memory = q.session, duckdb.KeepsRows
	if bound.rowWise {
		bound.inEngine.Memory = duckdb.Streams
	}
	// The rows of a table have no order of their own, unlike those of changes, reports and range().
	bound.inEngine.AnyOrder = !q.Sorts && slices.ContainsFunc(sources, is[*source.Table])
	return bound, nil
}

func is[T source.Source](s source.Source) bool {
	_, ok := s.(T)
	return ok
}

// bindLookUp binds a statement that is in use with placeholders, so that DuckDB plans it once for
// all values. It reports false unless that tells as much as binding it with these values would.
// Most queries need theirs, which DuckDB can fold and carry across joins.
func (b binder) bindLookUp(ctx context.Context, q query, sources []source.Source) (binding, bool) {
	keys := lookUpKeys(q.values())
	// With equal values DuckDB may find a simpler filter: id BETWEEN 2 AND 2 is a key to look up.
	distinct := map[filter.Value]bool{}
	for _, key := range keys {
		distinct[key] = true
	}
	if !q.repeated || len(keys) == 0 || len(distinct) < len(keys) {
		return binding{}, false
	}
	bound, scans, err := b.bindSpelled(ctx, spellQuery(q, sources, placeholders(len(keys))), sources, keys)
	// In SELECT fare * ?, the result's type depends on the value, so a query with parameters must be direct.
	// A template's constants are only compared with, so it is enough that the filter has them all.
	allPushed := len(q.Parameters) == 0 && len(scans) == 1 && scans[0].Exact && scans[0].Filter != nil
	return bound, err == nil && (bound.direct || allPushed)
}

// chooseSpelling returns the query with its values as they are preferred, or with their fallbacks if only those bind.
func (b binder) chooseSpelling(ctx context.Context, q query, sources []source.Source) (spelledQuery, error) {
	preferred, fallback := spell(q.values(), value.preferred), spell(q.values(), value.fallback)
	if slices.Equal(preferred, fallback) {
		return spellQuery(q, sources, preferred), nil
	} else if slices.ContainsFunc(sources, is[*source.LiveFeed]) { // It cannot be joined, so its lists stay lists.
		copy(preferred[len(q.parameters):], fallback[len(q.parameters):])
	}
	first := spellQuery(q, sources, preferred)
	_, err := b.describe(ctx, first)
	if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrUnsupported) {
		second := spellQuery(q, sources, fallback)
		if _, secondErr := b.describe(ctx, second); secondErr == nil {
			return second, nil
		}
	}
	return first, err
}

// bindSpelled binds a statement with its values spelled one way. keys has the values of placeholders.
func (b binder) bindSpelled(ctx context.Context, s spelledQuery, sources []source.Source, keys map[string]filter.Value) (binding, []pushdown.Scan, error) {
	described, err := b.describe(ctx, s)
	if err != nil {
		return binding{}, nil, err
	}
	pushed := &pushdown.Plan{Scans: make([]pushdown.Scan, len(sources)), Joins: len(sources) > 1}
	if len(sources) > 0 && described.Result != nil {
		if logical, err := b.logicalPlan(ctx, s); err != nil {
			return binding{}, nil, err
		} else if logical != nil {
			pushed = logical.Read(keys)
		}
	}
	bound := binding{schema: described.Result, joins: pushed.Joins, soleSource: pushed.Only}
	if s.statement.Explain == "" {
		bound.rowWise, bound.direct = pushed.RowWise, pushed.Direct != nil && readsDirectly(sources[pushed.Only], pushed, bound.schema)
	}
	for i, each := range sources {
		spec := each.Spec()
		spec.Filter, spec.Conditions = both(spec.Filter, pushed.Scans[i].Filter), pushed.Scans[i].Conditions
		spec.Links, spec.Shape = pushed.Scans[i].Links, pushed.Scans[i].Shape
		if bound.direct && i == bound.soleSource {
			spec.Exact, spec.Columns, spec.Limit = true, pushed.Direct.Columns, pushed.Direct.Limit
		}
		bound.specs = append(bound.specs, spec)
	}
	return bound, pushed.Scans, nil
}

func both(a, b filter.Expr) filter.Expr {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	return filter.And{a, b}
}

// readsDirectly reports whether a source can answer a plain query without DuckDB. Only a table applies a filter.
func readsDirectly(from source.Source, pushed *pushdown.Plan, result *arrow.Schema) bool {
	if !is[*source.Table](from) && pushed.Scans[pushed.Only].Filter != nil {
		return false
	}
	return slices.EqualFunc(pushed.Direct.Columns, result.Fields(), func(column int, field arrow.Field) bool {
		return arrow.TypeEqual(from.Schema().Field(column).Type, field.Type)
	})
}

// schemas returns those of a query's result and of its parameters, which have no values yet.
func (b binder) schemas(ctx context.Context, q query, sources []source.Source) (result, parameters *arrow.Schema, err error) {
	// Placeholders for look-up keys let one description serve them all.
	values := placeholders(len(q.Parameters) + len(q.constants))
	if lookUpKeys(q.constants) == nil {
		copy(values[len(q.Parameters):], spell(q.constants, value.preferred))
	}
	described, err := b.describe(ctx, spellQuery(q, sources, values))
	if len(q.constants) > 0 && (err != nil || described.Result == nil) {
		copy(values[len(q.Parameters):], spell(q.constants, value.fallback))
		described, err = b.describe(ctx, spellQuery(q, sources, values))
	}
	if err != nil {
		return nil, nil, err
	}
	fields := make([]arrow.Field, len(q.Parameters))
	for i, name := range q.Parameters {
		fields[i] = arrow.Field{Name: "$" + name, Type: cmp.Or[arrow.DataType](described.Parameters[placeholderName(i)], arrow.BinaryTypes.String), Nullable: true}
		values[i] = sqltext.Cast("NULL", sqltext.Type(fields[i].Type))
	}
	if described.Result == nil { // It depends on the parameters: try nulls of their types, and then of none.
		if described, err = b.describe(ctx, spellQuery(q, sources, values)); err != nil {
			copy(values, slices.Repeat([]string{"(NULL)"}, len(q.Parameters)))
			described, err = b.describe(ctx, spellQuery(q, sources, values))
		}
	}
	return described.Result, arrow.NewSchema(fields, nil), err
}
