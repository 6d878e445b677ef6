package planner

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect"
	"hudiflight/planner/internal/syntax"
)

// A rewriting is what a query became once its dialect or its views were translated. That depends on
// schemas and on views, which may change, so a ticket carries it.
type rewriting struct {
	// SQL is in DuckDB's dialect. Views has the SQL of those of its references that are a metastore's views.
	SQL   string         `json:"text"`
	Views map[int]string `json:"views,omitempty"`
	// Stamps stand for those of its references, once Views are in their places, that are declared views. Only a ticket has them.
	Stamps map[int]viewStamp `json:"stamps,omitempty"`
	// Comments has the columns' comments of those that a DESCRIBE names.
	Comments map[int]map[string]string `json:"comments,omitempty"`
	// Columns, unless nil, has the names of the result's columns.
	Columns []string `json:"columns,omitempty"`
}

// A sparkQuery is one that has been parsed, and is yet to be translated.
type sparkQuery struct {
	dialect.Statement
	// head is the EXPLAIN or SUMMARIZE that came before it, if any.
	head string
	// bound has the parameters' values. It is nil while the query is only being described.
	bound []arrow.Array
}

// parseSpark returns a query whose statement has nothing but its parameters' names.
func (p parser) parseSpark(sql string) (query, error) {
	statement, err := dialect.Parse(sql, dialect.Limits(p.limits))
	if err != nil {
		return query{}, err
	}
	return query{Statement: &syntax.Statement{Parameters: statement.Parameters()}, sql: sql, spark: &sparkQuery{Statement: statement}}, nil
}

// parseRewritten returns the query that a user's text has become.
func (p parser) parseRewritten(ctx context.Context, written string, rewritten *rewriting) (query, error) {
	q, err := p.parseTranslation(ctx, rewritten.SQL)
	if err != nil {
		return query{}, err
	}
	q.sql = written
	return p.rewrite(ctx, q, rewritten)
}

// rewrite returns a query, which was parsed from a rewriting's SQL, with the views in their places.
func (p parser) rewrite(ctx context.Context, q query, rewritten *rewriting) (_ query, err error) {
	if len(rewritten.Comments) > 0 {
		q.Statement = q.WithComments(rewritten.Comments)
	}
	if q.rewritten = rewritten; len(rewritten.Views) == 0 {
		return q, nil
	}
	views := map[int]*syntax.Statement{}
	for reference, sql := range rewritten.Views {
		view, err := p.parseTranslation(ctx, sql)
		if err != nil {
			return query{}, err
		}
		views[reference] = view.WithValues(spell(view.constants, value.fallback))
	}
	q.Statement, err = q.WithViews(views)
	return q, err
}

// parseTranslation allows for the many words that Spark's rules take in DuckDB's SQL.
func (p parser) parseTranslation(ctx context.Context, sql string) (query, error) {
	p.limits.Bytes, p.lex = 2*max(p.limits.Bytes, defaultStatementBytes), syntax.LexTranslation
	if len(sql) > p.limits.Bytes {
		return query{}, fault.Limit("the statement has %d bytes once it is translated from Spark's SQL, and the limit is %d; shorten it, or raise limits.statement_size", len(sql), p.limits.Bytes)
	}
	return p.parse(ctx, sql)
}

// translate turns a query in Spark's dialect into one in DuckDB's.
func (r resolver) translate(ctx context.Context, q query) (query, error) {
	if q.spark.NamesCommits() {
		r.pinner.RequireCurrent()
	}
	var tables []syntax.Reference
	for _, path := range q.spark.Tables() {
		tables = append(tables, syntax.Reference{Path: path})
	}
	// A name may be a CTE's, so the error of a table is left for when it is used.
	_ = r.listRemoteTimelines(ctx, tables)

	var translation dialect.Translation
	var types []arrow.DataType
	err := r.onOneTimeline(func() (err error) {
		if q.spark.bound == nil {
			translation, types, err = q.spark.Describe(ctx, r.sparkSession())
		} else {
			translation, err = q.spark.Translate(ctx, r.sparkSession(), q.spark.bound)
		}
		return err
	})
	if err != nil {
		return query{}, err
	}
	if q.spark.head != "" {
		for i, name := range translation.Columns {
			translation.Columns[i] = sqltext.Name(name)
		}
		translation = dialect.Translation{SQL: q.spark.head + "FROM (" + translation.SQL + ") AS result(" + strings.Join(translation.Columns, ", ") + ")"}
	}
	translated, err := r.planner.parser.parseRewritten(ctx, q.sql, &rewriting{SQL: translation.SQL, Columns: translation.Columns})
	for i, t := range types {
		translated.parameterFields = append(translated.parameterFields, arrow.Field{Name: "$" + q.Parameters[i], Type: t, Nullable: true})
	}
	return translated, err
}

// expandViews puts, in a query of DuckDB's dialect, the translations of the metastore's views that some of its references name.
func (r resolver) expandViews(ctx context.Context, q query, views map[int]*catalog.Table, comments map[int]map[string]string) (query, error) {
	rewritten := &rewriting{SQL: q.parsed, Views: map[int]string{}, Comments: comments}
	err := r.onOneTimeline(func() error {
		for reference, served := range views {
			view, err := sparkView(served)
			if err != nil {
				return err
			} else if rewritten.Views[reference], err = dialect.TranslateView(ctx, r.sparkSession(), view); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return query{}, err
	}
	return r.planner.parser.rewrite(ctx, q, rewritten)
}

// onOneTimeline translates again if a view turned out to name a commit, since the tables before it were then pinned anew.
func (r resolver) onOneTimeline(translate func() error) error {
	wasCurrent := r.pinner.IsCurrent()
	if err := translate(); r.pinner.IsCurrent() == wasCurrent {
		return err
	}
	return translate()
}

func (r resolver) sparkSession() dialect.Session {
	return dialect.Session{
		Catalog: sparkCatalog{r}, Schema: r.session.Schema, Zone: r.zone, Limits: dialect.Limits(r.planner.parser.limits),
		IsTemporary: func(path []string) bool { return r.temporary.find(path) != nil },
	}
}

// A sparkCatalog resolves each relation as the translation will, so with the same rights and at the same commits.
type sparkCatalog struct{ resolver }

func (c sparkCatalog) Relation(ctx context.Context, from string) (*arrow.Schema, *dialect.View, error) {
	q, err := c.planner.parser.parse(ctx, "FROM "+from)
	if err != nil {
		return nil, nil, err
	}
	sources, views, err := c.references(ctx, q, nil)
	if err != nil {
		return nil, nil, err
	} else if views[0] == nil {
		return sources[0].Schema(), nil, nil
	} else if !views[0].IsDeclaredView() {
		view, err := sparkView(views[0])
		return nil, view, err
	}
	use, err := c.use(ctx, views[0]) // The translation names it as it would a table.
	if err != nil {
		return nil, nil, err
	}
	return dialect.Computed(use.columns), nil, nil
}

// A viewError is what a name that is a view's gives in place of a source.
type viewError struct{ view *catalog.Table }

func (e viewError) Error() string { return e.view.Name.String() + " is a view" }

func (viewError) Unwrap() error { return fault.ErrUnsupported }

func sparkView(served *catalog.Table) (*dialect.View, error) {
	stored := served.View
	if stored.Engine != catalog.Spark {
		return nil, fault.Unsupported("view %s: it is in the SQL of %s, and only Spark's views are served; create it again in Spark, or query its tables", served.Name, stored.Engine)
	}
	view := &dialect.View{Name: served.Name.String(), SQL: stored.SQL, Schema: catalog.SchemaOf(stored.Schema), Settings: stored.Settings}
	for i, column := range stored.Columns {
		if view.Columns = append(view.Columns, dialect.ViewColumn{Name: column.Name, Type: column.Type}); len(stored.Outputs) == len(stored.Columns) {
			view.Columns[i].Output = stored.Outputs[i]
		}
	}
	return view, nil
}

// named returns a result's schema under the names that the query's dialect gives its columns.
func (q query) named(result *arrow.Schema) *arrow.Schema {
	if q.rewritten == nil || q.rewritten.Columns == nil || result == nil {
		return result
	}
	fields := result.Fields()
	for i, name := range q.rewritten.Columns {
		fields[i].Name = name
	}
	return arrow.NewSchema(fields, nil)
}
