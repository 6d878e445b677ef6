// Package planner turns SQL into a result schema, pinned scans and a stream of batches.
//
// A query passes once through six steps, each in a file of its name:
//
//	parse    text → a checked syntax tree
//	rewrite  the tree → a statement with holes for its tables and values (in parse.go)
//	resolve  references → sources: tables pinned to commits
//	bind     statement and sources → the result's schema, and a ScanSpec for each source
//	narrow   ScanSpecs → narrower ones
//	execute  the plan → batches, from the reader alone or through DuckDB
package planner

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/catalog"
	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/reader"
)

// planCacheBytes holds parsed and bound statements, never results.
const planCacheBytes = 32 << 20

const defaultStatementBytes = 1 << 20

// Options are a planner's limits. Zero values stand for the defaults.
type Options struct {
	// Memory is what DuckDB may use for all queries together, in bytes. Beyond it
	// a query spills to TempDir or fails.
	Memory  int64
	TempDir string
	// ScanMemory is for the pages that all scans have open, in bytes. It defaults to 1 GiB.
	ScanMemory int64
	// HotColumns, if set, keeps the decoded columns that queries read often.
	HotColumns *reader.HotColumns
	// MaxStatementBytes defaults to 1 MiB, and MaxNesting to 500 levels.
	MaxStatementBytes, MaxNesting int
	// DisabledShortcuts must not be used.
	DisabledShortcuts Shortcuts
	// Allocator must return zeroed memory. The default recycles buffers.
	Allocator memory.Allocator
	Log       *slog.Logger
}

// A Planner is safe for concurrent use.
type Planner struct {
	tables   *catalog.Catalog
	engine   *duckdb.Engine
	parser   parser
	binder   binder
	shared   *source.Shared
	disabled Shortcuts
}

// New returns a planner of queries on a catalog's tables.
func New(tables *catalog.Catalog, options Options) (*Planner, error) {
	engine, err := duckdb.Open(duckdb.Options{Memory: options.Memory, TempDir: options.TempDir})
	if err != nil {
		return nil, err
	}
	plans, log := cache.New(planCacheBytes), cmp.Or(options.Log, slog.Default())
	limits := syntax.Limits{Bytes: cmp.Or(options.MaxStatementBytes, defaultStatementBytes), Nesting: cmp.Or(options.MaxNesting, 500)}
	return &Planner{
		tables: tables, engine: engine, parser: parser{engine, plans, limits, syntax.Lex}, binder: binder{engine, plans, log},
		shared: &source.Shared{
			Allocator: options.Allocator, ScanMemory: reader.NewScanMemory(cmp.Or(options.ScanMemory, 1<<30)), HotColumns: options.HotColumns, Log: log,
		},
		disabled: options.DisabledShortcuts,
	}, nil
}

// Close frees the planner, after all of its queries have ended.
func (p *Planner) Close() {
	if err := p.engine.Close(); err != nil {
		p.shared.Log.Warn("cannot remove what queries spilled", "error", err)
	}
}

// MemoryIsFree reports whether at least half of [Options.Memory] is unused.
func (p *Planner) MemoryIsFree() bool { return !p.engine.IsCrowded() }

// LimitGrowth fails the queries that would make DuckDB take so many bytes more than it has now,
// beyond [Options.Memory]. It holds until the next call.
func LimitGrowth(bytes int64) { duckdb.LimitGrowth(bytes) }

// ReleaseFreeMemory returns to the operating system what DuckDB has freed.
func ReleaseFreeMemory() { duckdb.ReleaseFreeMemory() }

// A Request is a query and who asks it.
type Request struct {
	SQL string
	// Parameters has one row, with a column for each parameter, or is nil.
	// Unions and dictionaries are seen through. It is not retained.
	Parameters arrow.RecordBatch
	// Schema is searched for unqualified names before the default one.
	Schema string
	// Dialect is that of SQL, and of the queries in its arguments.
	Dialect Dialect
	// TimeZone is where an instant has its date and time of day, such as Europe/Oslo or +05:30. Empty is UTC.
	TimeZone string
	// User is what current_user gives.
	User string
	// Allowed limits the tables that exist for this request. Nil allows all.
	Allowed func(catalog.Name) bool
	// Policies returns one policy for each of the user's roles that grants a table. They add up: what one of them
	// shows is visible. If it is nil or returns none, all of the table is.
	Policies func(*catalog.Table) []catalog.Policy
	// Claims are what current_claim gives.
	Claims map[string]string
	// Temporary tables are found before the catalog's, by the statement itself but never by a view or a policy.
	Temporary []TemporaryTable
	// Postgres makes a statement understood as PostgreSQL's clients write it, with pg_catalog and its functions.
	Postgres bool
	// Settings and ProcessID are what current_setting and pg_backend_pid then give.
	Settings  iter.Seq2[string, string]
	ProcessID int
	// Estimate lets [Planner.Describe] miss a change that the last minute made to the columns of a
	// table on an object store, which saves a round trip. It never makes Describe fail.
	Estimate bool
}

// Plan checks a query and pins its tables to the commits that are complete now.
func (p *Planner) Plan(ctx context.Context, request Request) (_ *Plan, err error) {
	defer fault.Recover(&err)
	defer request.pointToSpark(&err)
	r, q, err := p.begin(ctx, request, time.Now())
	if err != nil {
		return nil, err
	}
	if q.parameters, err = parameterValues(q.Parameters, request.Parameters); err != nil {
		return nil, err
	} else if q.spark != nil {
		q.spark.bound, _ = parameterColumns(q.Parameters, request.Parameters) // It has just succeeded.
	}
	return p.plan(ctx, r, q, nil)
}

// begin takes a request through parse and rewrite.
func (p *Planner) begin(ctx context.Context, request Request, now time.Time) (resolver, query, error) {
	r, err := p.newResolver(request, now)
	if err != nil {
		return r, query{}, err
	}
	q, err := r.parse(ctx, request.SQL)
	return r, q, err
}

// plan takes a parsed query through resolve, bind and narrow. pinned has a ticket's specs, or is nil.
func (p *Planner) plan(ctx context.Context, r resolver, q query, pinned []source.ScanSpec) (*Plan, error) {
	if len(q.parameters) != len(q.Parameters) {
		return nil, wrongParameterCount(len(q.Parameters), len(q.parameters))
	}
	q, err := r.answerQuestions(ctx, q)
	if err != nil {
		return nil, err
	}
	q, sources, err := r.resolve(ctx, q, pinned)
	if err != nil {
		return nil, err
	} else if q, err = r.crossBarriers(ctx, q, sources); err != nil {
		return nil, err
	}
	return p.planOver(ctx, r, q, sources, pinned)
}

// planOver takes a query whose references are resolved through bind and narrow.
func (p *Planner) planOver(ctx context.Context, r resolver, q query, sources []source.Source, pinned []source.ScanSpec) (*Plan, error) {
	bound, err := p.binder.bind(ctx, q, sources, r.session)
	if err != nil {
		return nil, err
	}
	bound.schema = q.named(bound.schema)
	plan := &Plan{engine: p.engine, query: q, dialect: r.dialect, postgres: r.postgres != nil, session: r.session, binding: bound, sources: sources, pinned: pinned}
	plan.private = r.temporary.wereUsed()
	plan.tables, plan.seal = p.tables, r.sealOf(q)
	specs := make([]source.ScanSpec, len(sources))
	for i, spec := range bound.specs {
		if pinned != nil {
			if spec.Groups, err = groupsOfPart(ctx, sources[i], spec, pinned[i]); err != nil {
				return nil, plan.seal.shown(ctx, err)
			}
		}
		spec = limitShape(spec, p.disabled, q, i, sources[i])
		if specs[i], err = r.narrow(ctx, sources[i], spec); err != nil {
			return nil, plan.seal.shown(ctx, err)
		}
	}
	if err := r.narrowCatalog(ctx, sources, specs); err != nil {
		return nil, err
	}
	if !p.disabled.RuntimeFilters {
		if err := addRuntimeFilters(ctx, r, sources, specs); err != nil {
			return nil, err
		}
	}
	for i, spec := range specs {
		plan.scans = append(plan.scans, sources[i].Scan(spec))
	}
	return plan, nil
}

// Describe returns the schemas of a query's result and of its parameters, whatever
// is bound to them. A parameter that takes any type is described as text.
func (p *Planner) Describe(ctx context.Context, request Request) (result, parameters *arrow.Schema, err error) {
	defer fault.Recover(&err)
	defer request.pointToSpark(&err)
	r, q, err := p.begin(ctx, request, time.Now())
	if err != nil {
		return nil, nil, err
	}
	if request.Estimate {
		estimator := r
		estimator.pinner = source.NewEstimatingPinner(p.shared)
		// A column, or the table's first commit, may be what an older timeline lacks.
		if result, parameters, err = p.describe(ctx, estimator, q); !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrNotFound) {
			return result, parameters, err
		}
	}
	return p.describe(ctx, r, q)
}

func (p *Planner) describe(ctx context.Context, r resolver, q query) (result, parameters *arrow.Schema, err error) {
	if q, err = r.answerQuestions(ctx, q); err != nil {
		return nil, nil, err
	}
	q, sources, err := r.resolve(ctx, q, nil)
	if err != nil {
		return nil, nil, err
	}
	if result, parameters, err = p.binder.schemas(ctx, q.in(r.session), sources); q.parameterFields != nil {
		parameters = arrow.NewSchema(q.parameterFields, nil)
	}
	return q.named(result), parameters, err
}
