package dialect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/types"
)

// maxViewDepth is Spark's limit too.
const maxViewDepth = 100

// A View is a query in Spark's SQL that has a name.
type View struct {
	// Name tells it from all other views.
	Name string
	SQL  string
	// Schema is where the query's unqualified names resolve.
	Schema string
	// Columns are as the view declares them. Without any, it has those of its query.
	Columns []ViewColumn
	// Settings are those of Spark's session when the view was made.
	Settings map[string]string
}

// A ViewColumn is a column that a view declares.
type ViewColumn struct {
	// Type is in Spark's or Hive's spelling.
	Name, Type string
	// Output is the name that the query gave it when the view was made. If it is empty, the column goes by its position.
	Output string
}

const computedKey = "flightd.computed"

// Computed marks a relation's columns as those of a query in DuckDB's dialect. They are cast to the types that the schema
// gives, which hides those that Arrow lacks: a sum is a HUGEINT in DuckDB, but a DECIMAL(38,0) to Spark's rules.
func Computed(columns *arrow.Schema) *arrow.Schema {
	return arrow.NewSchema(columns.Fields(), new(arrow.NewMetadata([]string{computedKey}, []string{"true"})))
}

func isComputed(columns *arrow.Schema) bool { return columns.Metadata().FindKey(computedKey) >= 0 }

// TranslateView writes a query of all of a view, in which the columns have their own names.
func TranslateView(ctx context.Context, session Session, view *View) (string, error) {
	s := newScope(ctx, session, &parameters{})
	r, err := s.view(view)
	from := s.derive(r)
	items := mapped(from.columns, func(c column) string { return c.value.SQL + " AS " + sqltext.Name(c.name) })
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from.sql, err
}

// view returns the rows of a view, whose query sees nothing of the one that uses it.
func (s scope) view(view *View) (result, error) {
	if slices.ContainsFunc(s.views, func(v *View) bool { return v.Name == view.Name }) {
		return result{}, fault.Invalid("%s depends on itself", view.Name)
	} else if len(s.views) == maxViewDepth {
		return result{}, fault.Limit("views nest more than %d deep, which is the limit", maxViewDepth)
	}
	inner := scope{translator: s.translator, env: s.env, views: append(slices.Clip(s.views), view), zone: watchZone(view.Settings, s.session.Zone)}
	r, err := inner.viewQuery(view)
	if err != nil {
		return result{}, fmt.Errorf("view %s: %w", view.Name, err)
	}
	return r, nil
}

func (s scope) viewQuery(view *View) (result, error) {
	if err := checkSettings(view.Settings); err != nil {
		return result{}, err
	}
	statement, err := ast.Parse(view.SQL, s.session.Limits)
	if err != nil {
		return result{}, err
	} else if len(statement.Parameters) > 0 {
		return result{}, fault.Invalid("it has a parameter")
	}
	r, err := s.nested().query(statement.Query)
	if err != nil || view.Columns == nil {
		return r, err
	}
	from := s.derive(r)
	columns, seen := make([]column, len(view.Columns)), map[string]int{}
	for i, declared := range view.Columns {
		candidates, at := from.columns, i
		if declared.Output != "" {
			output := strings.ToLower(declared.Output)
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(c column) bool { return strings.ToLower(c.name) != output })
			at, seen[output] = seen[output], seen[output]+1
		}
		if at >= len(candidates) || declared.Output == "" && len(candidates) != len(view.Columns) {
			return result{}, fault.Invalid("its query no longer gives the column %s; create the view again", declared.Name)
		}
		t, err := types.Parse(declared.Type)
		if err != nil {
			return result{}, err
		}
		value := candidates[at].value
		if !widens(value.Type, t) {
			return result{}, fault.Invalid("it declares the column %s as %s, and its query now gives %s; create the view again", declared.Name, t.Spark(), value.Type.Spark())
		}
		columns[i] = column{name: declared.Name, value: s.convert(value, t)}
	}
	return from.project(columns, ""), firstError(valuesOf(columns)...)
}

// widens reports whether a cast loses nothing, as Spark requires of a view's columns once its tables have changed.
func widens(from, to types.Type) bool {
	common, ok := types.Common(to, from)
	return ok && common.Equal(to) && (from.Kind != types.DecimalKind || !to.IsFloating()) || from.IsAtomic() && to == types.String
}
