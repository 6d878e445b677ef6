package functions

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

func TestNoArgumentsMakeABuilderPanic(t *testing.T) {
	pool := []expr.Expr{
		expr.Int(0), expr.Int(2), expr.Int(math.MinInt32), expr.Int(math.MaxInt32), expr.Number("0.5"), expr.Bool(true), expr.String(""), expr.String("day"),
		expr.Lambda(1, func(v []expr.Expr) expr.Expr { return v[0] }), expr.Lambda(2, func(v []expr.Expr) expr.Expr { return v[1] }),
	}
	all := mustParse("struct<a void, b boolean, c tinyint, d int, e bigint, f double, g decimal(38,38), h string, i binary, j date, k timestamp, l timestamp_ntz, " +
		"m interval month, n interval hour, o interval, p array<int>, q array<array<string>>, r map<string,int>, s array<struct<a int, b int>>>")
	for _, field := range append(all.Fields(), types.Field{Type: all}) {
		pool = append(pool, expr.Column("c", "c", field.Type), expr.Null(field.Type))
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() expr.Expr { return pool[random.IntN(len(pool))] }
	for _, family := range Families() {
		for _, name := range family.Names {
			for range 100 {
				request := Call{Name: name, Args: make([]expr.Expr, random.IntN(5))}
				for i := range request.Args {
					request.Args[i] = pick()
				}
				if kind, _ := KindOf(name); kind == Window {
					request.Over = &Over{Ordered: true}
				}
				require.NotPanics(t, func() { Build(&expr.Env{}, request) }, "%s(%s)", name, expr.TypeNames(request.Args))
			}
		}
	}
}
