package expr

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/types"
)

func TestNestedOperationsGrowByAConstantEach(t *testing.T) {
	e, wide := &Env{}, types.Decimal(38, 10)
	column := Column("c", "c", wide)
	for name, around := range map[string]func(Expr) Expr{
		"casts":    func(x Expr) Expr { return e.Cast(e.Cast(e.Cast(x, types.Double), types.String), wide) },
		"division": func(x Expr) Expr { return e.Binary("/", column, x) },
		"between":  func(x Expr) Expr { return e.Cast(e.Between(x, Int(1), Number("2D")), wide) },
		"case":     func(x Expr) Expr { return e.Case(&x, []When{{Int(1), column}, {Int(2), column}}, nil) },
		"struct":   func(x Expr) Expr { return e.Cast(e.Cast(Struct([]string{"a"}, []Expr{x}), types.String), wide) },
	} {
		x, lengths := column, []int{}
		for range 40 {
			x = around(x)
			lengths = append(lengths, len(x.SQL))
		}
		require.NoError(t, x.Err, name)
		assert.Equal(t, lengths[29]-lengths[19], lengths[39]-lengths[29], name)
		assert.LessOrEqual(t, len(x.Text), maxTextBytes, name)
	}
}

func TestAVolatileArgumentIsWrittenOnce(t *testing.T) {
	random := Expr{SQL: "random()", Type: types.Double, Traits: Traits{Varies: true, Volatile: true}}
	x := Format(types.Double, "$1 - $1", random)
	assert.Equal(t, 1, strings.Count(x.SQL, "random()"), x.SQL)
	assert.True(t, x.Volatile)
}

func TestWhatStillDoublesIsStopped(t *testing.T) {
	x := Column("c", "c", types.Double)
	for range 40 {
		x = (&Env{}).Binary("+", x, x)
	}
	assert.ErrorIs(t, x.Err, fault.ErrLimit)
}

func TestTextStaysText(t *testing.T) {
	assert.Equal(t, `('$2'')' || 'b')`, Format(types.String, "$1 || $2", String("$2')"), String("b")).SQL)
}
