package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A Call is a function's name, in any letter case, and what is written after it.
//
// Special syntax comes as the plain call that it stands for: count(*) as count(1), EXTRACT(YEAR FROM d) as
// extract('YEAR', d), and the unit of timestampadd(DAY, 1, t) or timestampdiff as text.
type Call struct {
	Name string
	Args []expr.Expr

	Distinct, IgnoreNulls bool
	// Filter is the condition of FILTER (WHERE ...), or nil.
	Filter *expr.Expr
	// Within is the key of WITHIN GROUP (ORDER BY ...), or nil.
	Within     *expr.Expr
	Descending bool
	// Over is nil for a call without a window.
	Over *Over
}

// An Over is a window.
type Over struct {
	// SQL and Text are what stands in the brackets after OVER, for DuckDB and as Spark prints it.
	SQL, Text string
	// Ordered is set if it has an ORDER BY.
	Ordered bool
	// Keys are what it partitions and orders by.
	Keys []expr.Expr
}

// A call is what a function's builder gets. Its arguments have been cast to the parameters' types, and
// those that were left out have their defaults.
type call struct {
	*expr.Env
	Call
	// text is set by a builder if Spark does not print the call as name(arguments).
	text string
	// catalogue is handed down, because the families that fill it cannot also refer to it.
	catalogue map[string][]overload
}

// Build writes a call for DuckDB.
func Build(env *expr.Env, request Call) expr.Expr { return build(catalogue(), env, request) }

func build(catalogue map[string][]overload, env *expr.Env, request Call) expr.Expr {
	request.Name = strings.ToLower(request.Name)
	overloads := catalogue[request.Name]
	if instead, ok := alternatives[request.Name]; ok {
		return expr.Failed(fmt.Errorf("%w; use %s", expr.Unsupported("the function %s", request.Name).Err, instead))
	} else if len(overloads) == 0 {
		return expr.Unsupported("the function %s", request.Name)
	} else if failed := (expr.Expr{}).From(request.Args...); failed.Err != nil {
		return failed
	} else if err := request.checkClauses(overloads[0].kind); err != nil {
		return expr.Failed(err)
	}
	for _, casting := range []bool{false, true} {
		for _, o := range overloads {
			if args, ok := o.signature.match(env, request.Args, casting); ok {
				request.Args = args
				return o.apply(&call{Env: env, Call: request, catalogue: catalogue})
			}
		}
	}
	signatures := make([]string, len(overloads))
	for i, o := range overloads {
		signatures[i] = "(" + o.args + ")"
	}
	return expr.Invalid("in the Spark dialect %s takes %s, and not (%s)", request.Name, strings.Join(signatures, " or "), expr.TypeNames(request.Args))
}

func (o overload) apply(c *call) expr.Expr {
	if failed := (expr.Expr{}).From(c.Args...); failed.Err != nil {
		return failed
	}
	args := c.Args
	var result expr.Expr
	if o.strict {
		result = c.Let(args, func(bound []expr.Expr) expr.Expr {
			c.Args = bound
			return unlessNull(o.write(c), bound...)
		})
	} else {
		result = o.write(c)
	}
	result = result.Named(cmp.Or(c.text, cmp.Or(o.shown, c.Name)+"("+c.distinctText()+expr.Texts(args)+")")).From(args...)
	if o.volatile {
		result.Volatile, result.Varies = true, true
	}
	return c.withClauses(result, o.kind)
}

func (o overload) write(c *call) expr.Expr {
	if o.build != nil {
		return o.build(c)
	}
	result := c.resultType(o.result)
	if o.kind == Aggregate || o.kind == Window {
		return c.aggregate(result, o.sql, c.Args...).As(result)
	} else if result == types.Boolean {
		return expr.Format(result, o.sql, c.Args...)
	}
	return expr.Typed(result, o.sql, c.Args...)
}

func (c *call) resultType(name string) types.Type {
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "$")); err == nil {
		return c.Args[n-1].Type
	}
	return mustParse(name)
}

// invoke calls another function of the catalogue.
func (c *call) invoke(name string, args ...expr.Expr) expr.Expr {
	return build(c.catalogue, c.Env, Call{Name: name, Args: args})
}

// printedAsItIs returns x, and makes its text that of the call.
func (c *call) printedAsItIs(x expr.Expr) expr.Expr {
	c.text = x.Text
	return x
}

// unlessNull returns NULL if one of the arguments is, and otherwise x. It writes the arguments again.
func unlessNull(x expr.Expr, args ...expr.Expr) expr.Expr {
	if slices.ContainsFunc(args, expr.Expr.IsNull) && !x.Aggregate {
		return expr.Null(x.Type).From(x)
	}
	var tests []string
	for i, arg := range args {
		if !arg.Known && arg.Arity() == 0 || arg.IsNull() {
			tests = append(tests, fmt.Sprintf("$%d IS NOT NULL", i+2))
		}
	}
	if len(tests) == 0 {
		return x
	}
	return expr.Substitute(x.Type, "CASE WHEN "+strings.Join(tests, " AND ")+" THEN $1 END", append([]expr.Expr{x}, args...)...)
}
