package substrait

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

// A call is a scalar or an aggregate function with its arguments.
type call interface {
	GetFunctionReference() uint32
	GetArguments() []*pb.FunctionArgument
	GetOptions() []*pb.FunctionOption
	GetArgs() []*pb.Expression
}

// signature returns the key under which a call is found in [scalars] or [aggregates], and its value arguments. The key
// is the function's base name, followed by its enum arguments and by any options that are not DuckDB's default
// behaviour: "extract YEAR" or "like CASE_INSENSITIVE".
func (t *translator) signature(input []value, c call) (key string, args []value) {
	name, declared := t.functions[c.GetFunctionReference()]
	if !declared {
		t.invalid("function %d is not declared", c.GetFunctionReference())
	}
	if len(c.GetArgs()) > 0 {
		t.unsupported("args field, which arguments has replaced,")
	}
	words := []string{name}
	for _, argument := range c.GetArguments() {
		if enum, ok := argument.GetArgType().(*pb.FunctionArgument_Enum); ok {
			words = append(words, strings.ToUpper(enum.Enum))
		} else {
			args = append(args, t.expression(input, argument.GetValue()))
		}
	}
	for _, option := range c.GetOptions() {
		followed := func(preference string) bool {
			return slices.Contains(nativeOptions, strings.ToLower(option.GetName())+"="+strings.ToUpper(preference))
		}
		if preferences := option.GetPreference(); len(preferences) > 0 && !slices.ContainsFunc(preferences, followed) {
			words = append(words, strings.ToUpper(preferences[0]))
		}
	}
	return strings.Join(words, " "), args
}

// lookUp finds a function by its key, preferring an entry that is specific to the plan's producer.
func (t *translator) lookUp(functions map[string]function, key string, args int) function {
	for _, key := range []string{t.producer + ":" + key, key} {
		for _, key := range []string{fmt.Sprintf("%s/%d", key, args), key} {
			if f, ok := functions[key]; ok && args >= f.minArgs && (args <= f.maxArgs || f.maxArgs == variadic) {
				return f
			}
		}
	}
	t.unsupported("function %q with %d arguments", key, args)
	return function{}
}

func (t *translator) scalar(input []value, c *pb.Expression_ScalarFunction) value {
	key, args := t.signature(input, c)
	if strings.Contains(key, "like") && len(args) == 3 && strings.HasPrefix(args[2].sql, "CAST(NULL") {
		// A null third argument means no escape character, except that DataFusion means the backslash.
		if args[2].sql = `'\'`; t.producer != dataFusion || args[1].constant && !strings.Contains(args[1].sql, `\`) {
			args = args[:2]
		}
	}
	if key == "divide" && t.dataType(c.GetOutputType()).family == floating {
		key = "divide exactly" // Ibis declares a floating result for the division of two integers.
	}
	f := t.lookUp(scalars, key, len(args))
	if t.err != nil {
		return value{}
	}
	return t.castResult(f.write(args), f, args, c.GetOutputType())
}

// castResult gives a function's result the type that the plan declares, if it declares one.
func (t *translator) castResult(sql string, f function, args []value, output *pb.Type) value {
	inferred := dataType{family: f.family}
	if f.likeArguments {
		inferred = commonType(args)
	}
	declared := t.dataType(output)
	switch {
	case declared.family == other, declared.family > date: // Keep a nested type from the arguments: only they have its members' names.
		return value{sql: sql, dataType: inferred}
	case f.family == other && !f.likeArguments:
		return value{sql: sql, dataType: declared} // No cast: DuckDB's plans give IS NULL the type of its operand.
	case declared.name == "", declared.family == decimal && inferred.family == decimal && !f.divides:
		// No cast: DuckDB's decimals are exact, while producers differ in the precision that they derive.
		return value{sql: sql, dataType: declared}
	case declared.family == integral && inferred.family == floating:
		sql = "trunc(" + sql + ")"
	}
	return value{sql: sqltext.Cast(sql, declared.name), dataType: declared}
}

// commonType returns a type of the family that mixed values are promoted to: decimal for an integer and a decimal, say.
func commonType(values []value) (common dataType) {
	for i, v := range values {
		switch {
		case i == 0, common.family == integral, common.family == decimal && v.family == floating:
			common = v.dataType
		case v.family == other && common.family <= date:
			common = dataType{}
		}
	}
	return common
}
