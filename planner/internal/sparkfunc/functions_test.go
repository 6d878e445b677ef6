package sparkfunc

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
)

// The dialect's recorded statements compare the results with Spark's. But any user can call these functions with anything.
func TestAnyArgumentsGiveValidTextOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`{ } [ ] " ' : , \ \u d83d 1 -0.5e3 . null a Σ 😀 $ $. * ( ) % %.1 s f e d x 9 0 # S = / // ? @ UTF-16 UTF-8 inf
		{"a":[1,{"b":"c"}]} {"Kind":"array"} {"Kind":"map","Parts":[{"Kind":"decimal","Scale":-1}]} {"Kind":"struct","Parts":[{"Kind":"array","Name":"a"}]} HOST`)
	for _, function := range Functions {
		for range 1000 {
			args := make([]filter.Value, len(function.Args))
			for i, parameter := range function.Args {
				var s string
				for range random.IntN(4) {
					s += pieces[random.IntN(len(pieces))]
				}
				args[i] = map[arrow.DataType]filter.Value{
					text: filter.Text(s), binary: filter.Text(s[:random.IntN(len(s)+1)]), long: filter.Int(random.Int64N(7) - 3), double: filter.Float(random.NormFloat64()),
				}[parameter]
			}
			require.NotPanics(t, func() {
				result, err := function.Eval(args, time.UTC)
				if s, _ := result.Any().(string); err == nil && function.Result == text {
					require.True(t, utf8.ValidString(s), "%s%v", function.Name, args)
				}
			}, "%s%v", function.Name, args)
		}
	}
}

func TestAReplacementCannotGrowWithoutBound(t *testing.T) {
	long := filter.Text(strings.Repeat("a", 10_000))
	_, err := withPattern(replaceAll)(arguments{long, filter.Text(""), long, filter.Int(1)})
	require.ErrorContains(t, err, "would have over")
}

func TestOnlyAFewPatternsAreRemembered(t *testing.T) {
	calls := 0
	parse := remembered(func(s string) (int, error) {
		calls++
		return strconv.Atoi(s)
	})
	callsFor := func(s string) int {
		before := calls
		_, err := parse(s)
		require.NoError(t, err)
		return calls - before
	}
	require.Equal(t, []int{1, 0}, []int{callsFor("0"), callsFor("0")})
	for i := range 1000 {
		callsFor(strconv.Itoa(i + 1))
	}
	require.Equal(t, 1, callsFor("0"))
}
