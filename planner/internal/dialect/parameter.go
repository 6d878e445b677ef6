package dialect

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// parameters are written into the translation as constants, as Spark binds them before it resolves anything.
// Until they have values, each is a NULL of the type that its context suggests, or else a stand-in.
type parameters struct {
	values  []expr.Expr
	unbound bool
	// reads counts the uses of parameters so far.
	reads int
}

func boundParameters(values []arrow.Array, narrow bool) *parameters {
	p := &parameters{}
	for _, column := range values {
		value := constantAt(column, 0)
		if n, ok := value.Int(); ok && narrow && value.Type == types.BigInt && n == int64(int32(n)) {
			value = expr.Int(int(n))
		}
		p.values = append(p.values, value)
	}
	return p
}

// Describe writes the statement without values for its parameters, so that it is good only for its schema.
// It also returns the parameters' types. One that takes any type is described as text.
func (s Statement) Describe(ctx context.Context, session Session) (translation Translation, _ []arrow.DataType, err error) {
	// The last stand-in is for the functions that need a constant, such as lag(x, ?).
	for _, standIn := range []expr.Expr{expr.Null(types.String), expr.Null(types.Null), expr.Int(1)} {
		p := &parameters{values: slices.Repeat([]expr.Expr{standIn}, len(s.tree.Parameters)), unbound: true}
		if translation, err = s.translate(ctx, session, p); err == nil || len(p.values) == 0 {
			return translation, mapped(expr.TypesOf(p.values), parameterType), err
		}
	}
	return Translation{}, nil, err
}

func (p *parameters) value(index int) expr.Expr {
	p.reads++
	return p.values[index]
}

// suggest gives a type to a node that is a parameter without a value, and reports whether it is one.
func (p *parameters) suggest(node ast.Expr, t types.Type) bool {
	parameter, ok := node.(*ast.Parameter)
	if ok = ok && p.unbound; ok {
		p.values[parameter.Index] = expr.Null(t)
	}
	return ok
}

// matchOperands gives the parameters among an operator's operands the type of the first other operand.
func (p *parameters) matchOperands(nodes []ast.Expr, operands []expr.Expr) {
	if other := slices.IndexFunc(nodes, func(node ast.Expr) bool { return !is[*ast.Parameter](node) }); other >= 0 && operands[other].Type != types.Null {
		for i, node := range nodes {
			if p.suggest(node, operands[other].Type) {
				operands[i] = expr.Null(operands[other].Type)
			}
		}
	}
}

var parameterTypes = map[types.Type]arrow.DataType{
	types.Boolean: arrow.FixedWidthTypes.Boolean, types.TinyInt: arrow.PrimitiveTypes.Int8, types.SmallInt: arrow.PrimitiveTypes.Int16,
	types.Int: arrow.PrimitiveTypes.Int32, types.BigInt: arrow.PrimitiveTypes.Int64,
	types.Float: arrow.PrimitiveTypes.Float32, types.Double: arrow.PrimitiveTypes.Float64,
	types.Binary: arrow.BinaryTypes.Binary, types.Date: arrow.FixedWidthTypes.Date32,
	types.Timestamp: arrow.FixedWidthTypes.Timestamp_us, types.TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
}

func parameterType(t types.Type) arrow.DataType {
	if t.Kind == types.DecimalKind {
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	} else if known, ok := parameterTypes[t]; ok {
		return known
	}
	return arrow.BinaryTypes.String
}

// constantAt sees through unions and dictionaries.
func constantAt(column arrow.Array, row int) expr.Expr {
	if c, ok := column.(*array.DenseUnion); ok {
		return constantAt(c.Field(c.ChildID(row)), int(c.ValueOffset(row)))
	} else if c, ok := column.(*array.SparseUnion); ok {
		return constantAt(c.Field(c.ChildID(row)), row)
	}
	t := types.FromArrow(column.DataType())
	literal, err := sqltext.Literal(column, row)
	if err != nil {
		return expr.Failed(err)
	} else if t == types.Null || column.IsNull(row) {
		return expr.Null(t)
	}
	switch c := column.(type) {
	case *array.Dictionary:
		values := array.MakeFromData(c.Data().Dictionary()) // c.Dictionary writes to c, which may be shared.
		defer values.Release()
		return constantAt(values, c.GetValueIndex(row))
	case *array.Boolean:
		return expr.Bool(c.Value(row))
	case *array.Int8, *array.Int16, *array.Int32, *array.Int64:
		return expr.Number(c.ValueStr(row) + map[types.Type]string{types.TinyInt: "Y", types.SmallInt: "S", types.BigInt: "L"}[t])
	case *array.Uint8, *array.Uint16, *array.Uint32, *array.Uint64:
		return expr.Number(c.ValueStr(row))
	case *array.Float32:
		return expr.Constant(t, float64(c.Value(row)))
	case *array.Float64:
		return expr.Constant(t, c.Value(row))
	case *array.Decimal128:
		return expr.Constant(t, c.Value(row).BigInt())
	case *array.Date32:
		return expr.Constant(t, int64(c.Value(row)))
	case *array.Timestamp:
		return expr.Constant(t, c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit).UnixMicro())
	case array.StringLike:
		return expr.String(strings.Clone(c.Value(row)))
	}
	if t.Holds(types.OtherKind) {
		return expr.Unsupported("a parameter of type %s", column.DataType())
	}
	return expr.Parameter(literal, t)
}
