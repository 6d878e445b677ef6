package functions

import (
	"slices"
	"strings"

	"hudiflight/internal/spark"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkfunc/javaregex"
)

var regularExpressions = []function{
	{names: "rlike regexp regexp_like", args: "string, string", build: rlike},
	{names: "regexp_extract", args: "string, string, int=1", build: regexpExtract},
	{names: "regexp_extract_all", args: "string, string, int=1", build: regexpExtractAll},
	{names: "regexp_replace", args: "string, string, string, int=1", build: regexpReplace},
	{names: "regexp_substr", args: "string, string", build: func(c *call) expr.Expr {
		return c.invoke("nullif", c.invoke("regexp_extract", c.Args[0], c.Args[1], expr.Int(0)), expr.String(""))
	}},
	{names: "regexp_count", args: "string, string", build: func(c *call) expr.Expr {
		return c.invoke("array_size", c.invoke("regexp_extract_all", c.Args[0], c.Args[1], expr.Int(0)))
	}},
	// Spark ignores the group.
	{names: "regexp_instr", args: "string, string, int=0", result: "int", sql: "spark_regexp_instr($1, $2)", strict: true},
	{names: "split", args: "string, string, int=-1", build: split},
}

var textArray = types.Array(types.String)

// fromJSONArray wraps the template of a callback that gives a list.
func fromJSONArray(template string) string { return "from_json(" + template + `, '["VARCHAR"]')` }

// A regexCall is a function whose first arguments are a text and a pattern.
type regexCall struct {
	result types.Type
	// exact is the template of the callback, which is right for any pattern.
	exact string
	// fast returns a template for a known pattern, in which $2 is RE2's spelling of it, or "" if there is none.
	// It may replace further arguments.
	fast func(p *javaregex.Pattern, args []expr.Expr) (string, error)
}

func (r regexCall) write(c *call) expr.Expr {
	source, known := c.Args[1].Str()
	if !known {
		return r.fill(r.exact, c.Args...)
	}
	pattern, err := javaregex.Compile(source)
	if err != nil {
		return expr.Failed(err)
	}
	args := slices.Clone(c.Args)
	template, err := r.fast(pattern, args)
	re2, except, ok := pattern.RE2()
	if err != nil {
		return expr.Failed(err)
	} else if !ok || template == "" {
		return r.fill(r.exact, c.Args...)
	} else if !spark.Portable(source) { // An expression index knows a pattern by its text.
		args[1] = expr.String(re2)
	}
	if except == "" {
		return r.fill(template, args...)
	}
	return c.With(args[0], func(subject expr.Expr) expr.Expr {
		on := func(template string, args []expr.Expr) expr.Expr {
			return r.fill(template, append([]expr.Expr{subject}, args[1:]...)...)
		}
		return r.fill("CASE WHEN regexp_matches($1, $2) THEN $3 ELSE $4 END", subject, expr.String(except), on(r.exact, c.Args), on(template, args))
	})
}

// fill leaves a condition without a cast, so that DuckDB can turn it into a simpler one.
func (r regexCall) fill(template string, args ...expr.Expr) expr.Expr {
	if r.result == types.Boolean {
		return expr.Format(r.result, template, args...)
	}
	return expr.Typed(r.result, template, args...)
}

func rlike(c *call) expr.Expr {
	c.text = strings.ToUpper(c.Name) + "(" + expr.Texts(c.Args) + ")"
	return regexCall{types.Boolean, "spark_rlike($*)", func(*javaregex.Pattern, []expr.Expr) (string, error) {
		return "regexp_matches($*)", nil
	}}.write(c)
}

func regexpExtract(c *call) expr.Expr {
	return regexCall{types.String, "spark_regexp_extract($*)", func(p *javaregex.Pattern, args []expr.Expr) (string, error) {
		if group, known := args[2].Int(); known && group <= 9 {
			return "regexp_extract($*)", p.CheckGroup(int(group))
		}
		return "", nil
	}}.write(c)
}

func regexpExtractAll(c *call) expr.Expr {
	return regexCall{textArray, fromJSONArray("spark_regexp_extract_all($*)"), func(p *javaregex.Pattern, args []expr.Expr) (string, error) {
		if group, known := args[2].Int(); known && !p.MatchesEmpty() {
			return "list_transform(regexp_extract_all($*), lambda hudi_e: coalesce(hudi_e, ''))", p.CheckGroup(int(group))
		}
		return "", nil
	}}.write(c)
}

func regexpReplace(c *call) expr.Expr {
	return regexCall{types.String, "spark_regexp_replace($*)", func(p *javaregex.Pattern, args []expr.Expr) (string, error) {
		source, known := args[2].Str()
		if position, _ := args[3].Int(); !known || position != 1 || p.MatchesEmpty() {
			return "", nil
		}
		replacement, err := p.Replacement(source)
		re2, ok := replacement.RE2()
		if args[2] = expr.String(re2); !ok {
			return "", err
		}
		return "regexp_replace($1, $2, $3, 'g')", err
	}}.write(c)
}

func split(c *call) expr.Expr {
	return regexCall{textArray, fromJSONArray("spark_split($*)"), func(p *javaregex.Pattern, args []expr.Expr) (string, error) {
		if limit, known := args[2].Int(); !known || limit > 0 || p.MatchesEmpty() {
			return "", nil
		} else if separator, isLiteral := p.Literal(); isLiteral {
			args[2] = expr.String(separator)
			return "string_split($1, $3)", nil
		}
		return "regexp_split_to_array($1, $2)", nil
	}}.write(c)
}
