package policy

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
)

// A builder adds up a user's roles into a guard.
type builder struct {
	Compiler
	subject Subject
	session duckdb.Session
	// fields are the table's, under their names in SQL.
	fields               []arrow.Field
	usesClock, usesNames bool
}

func (b *builder) build(ctx context.Context, policies []catalog.Policy) (_ *Guard, err error) {
	b.fields = b.subject.Schema.Fields()
	for i, named := range columnar.SQLNames(b.fields) {
		b.fields[i].Name = named.Name
	}
	roles := make([]role, len(policies))
	for i, policy := range policies {
		if roles[i], err = b.fit(ctx, policy); err != nil {
			return nil, err
		}
	}
	g := &Guard{
		compiler: b.Compiler, raw: b.subject.Schema, fields: b.fields, rows: anyRows(roles), usesClock: b.usesClock,
		hidesPaths: !showClear(roles, func(r role) bool { return r.hidesPaths }),
	}
	if b.usesNames { // It takes time to give a connection a user.
		g.session = b.session
	}
	var visible []arrow.Field
	for i, field := range b.subject.Schema.Fields() {
		shown := column{source: i}
		if !showClear(roles, func(r role) bool { _, concealed := r.concealed[i]; return concealed }) {
			if shown.mask, err = b.cell(ctx, roles, i); err != nil {
				return nil, err
			} else if shown.mask == nil {
				continue
			}
			field = arrow.Field{Name: field.Name, Type: shown.mask.result, Nullable: true}
		}
		visible, g.columns = append(visible, field), append(g.columns, shown)
	}
	if len(visible) == 0 {
		return nil, fault.Invalid("hide: no column is left")
	}
	g.schema = arrow.NewSchema(visible, nil)
	return g, g.pushDown(ctx)
}

// showClear reports whether something is in the clear in every row that the roles show.
func showClear(roles []role, conceals func(role) bool) bool {
	return !slices.ContainsFunc(roles, conceals) || slices.ContainsFunc(roles, func(r role) bool { return r.rows == nil && !conceals(r) })
}

// anyRows returns the condition for the rows that some role shows, or nil for all.
func anyRows(roles []role) *term {
	var conditions []string
	var inputs []int
	for _, r := range roles {
		if r.rows == nil {
			return nil
		}
		conditions, inputs = append(conditions, r.rows.sql), append(inputs, r.rows.inputs...)
	}
	return &term{sql: "(" + strings.Join(conditions, " OR ") + ")", inputs: distinct(inputs), result: arrow.FixedWidthTypes.Boolean}
}

// A branch is what one role shows in a column of its own rows.
type branch struct{ rows, value *term }

// cell returns what is shown for a column that is not wholly in the clear, or nil if every role hides it. A value comes only from
// a role that shows its row, so that one role's rows are never seen with another's columns. The clear value goes first.
func (b *builder) cell(ctx context.Context, roles []role, column int) (*term, error) {
	plain := &term{sql: sqltext.Name(b.fields[column].Name), inputs: []int{column}, result: b.fields[column].Type}
	var unmasked, masked []branch
	for _, r := range roles {
		if mask, concealed := r.concealed[column]; !concealed {
			unmasked = append(unmasked, branch{r.rows, plain})
		} else if mask != nil {
			masked = append(masked, branch{r.rows, mask})
		}
	}
	branches := slices.Concat(unmasked, masked)
	if len(branches) == 0 {
		return nil, nil
	}
	first := branches[0].value
	if len(masked) == len(roles) && !slices.ContainsFunc(masked, func(other branch) bool { return other.value.sql != first.sql }) {
		return first, nil
	}
	// Text, such as '***', would be cast to the type of another branch, and fail.
	if !slices.ContainsFunc(branches, func(other branch) bool { return other.value.result.ID() == arrow.STRING }) {
		if choice, err := b.choose(ctx, branches, func(sql string) string { return sql }); err == nil && isTableType(choice.result) {
			return choice, nil
		}
	}
	return b.choose(ctx, branches, func(sql string) string { return sqltext.Cast(sql, "VARCHAR") })
}

// choose returns the value of the first branch that has a row, and else null.
func (b *builder) choose(ctx context.Context, branches []branch, convert func(sql string) string) (*term, error) {
	sql, inputs := "(CASE", []int(nil)
	for _, each := range branches {
		when := "true"
		if each.rows != nil {
			when, inputs = each.rows.sql, append(inputs, each.rows.inputs...)
		}
		sql, inputs = sql+" WHEN "+when+" THEN "+convert(each.value.sql), append(inputs, each.value.inputs...)
	}
	return b.bind(ctx, sql+" END)", distinct(inputs))
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// pushDown finds what the row filter prunes, as for any query. One whose plan cannot be read prunes nothing.
func (g *Guard) pushDown(ctx context.Context) error {
	if g.pushed = (pushdown.Scan{Exact: g.rows == nil}); g.rows == nil {
		return nil
	}
	schemas := []*arrow.Schema{g.raw}
	text, names, err := g.compiler.Engine.Plan(ctx, schemas, g.session, func(names []string) string {
		return "FROM " + pushdown.Table(names[0]) + " WHERE " + g.rows.sql
	})
	if err != nil {
		return err
	}
	const inUTC = true
	if logical, err := pushdown.Parse(text, names, schemas, inUTC); err == nil {
		plan := logical.Read(nil)
		none, isOr := plan.Scans[0].Filter.(filter.Or)
		// A subquery is a join in the plan, and not in the scan's filter. So only a direct plan shows that to be all.
		g.pushed = pushdown.Scan{Filter: plan.Scans[0].Filter, Conditions: plan.Scans[0].Conditions, Exact: plan.Direct != nil || isOr && len(none) == 0}
	}
	return nil
}
