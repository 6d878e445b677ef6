package spark

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/fault"
)

func values(args ...any) []filter.Value {
	all := make([]filter.Value, len(args))
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			arg = int64(n)
		}
		all[i] = filter.ValueOf(arg)
	}
	return all
}

func eval(t *testing.T, name string, first arrow.DataType, args ...any) (filter.Value, error) {
	t.Helper()
	at := slices.IndexFunc(Functions, func(f Function) bool { return f.Name == name && f.Args[0] == first && len(f.Args) == len(args) })
	require.GreaterOrEqual(t, at, 0, name)
	return Functions[at].Eval(values(args...), time.UTC)
}

func TestFunctions(t *testing.T) {
	const moment = 1704207845 // 2024-01-02 15:04:05, a Tuesday
	for _, c := range []struct {
		name  string
		first arrow.DataType
		args  []any
		want  any
	}{
		{"from_unixtime", long, []any{moment}, "2024-01-02 15:04:05"},
		{"from_unixtime", long, []any{-1, "yyyy-MM-dd'T'HH"}, "1969-12-31T23"},
		{"from_unixtime", long, []any{moment, "EEE, d MMMM yy h:mm a 'o''clock' QQQ DDD XXX"}, "Tue, 2 January 24 3:04 PM o'clock Q1 002 Z"},
		{"from_unixtime", long, []any{253402300800, "yyyy"}, "+10000"},
		{"date_format", zoned, []any{moment*1000000 + 123456, "ss.SSS"}, "05.123"},
		{"date_format", date, []any{-1, "yyyyMMdd"}, "19691231"},
		{"date_format", text, []any{" 2024-1-2T15:04:05+01:00 ", "HH:mm"}, "14:04"},
		{"date_format", text, []any{"soon", "yyyy"}, nil},
		{"unix_timestamp", text, []any{"2024-01-02 15:04:05"}, moment},
		{"unix_timestamp", text, []any{"2024-01-02"}, nil},
		{"unix_timestamp", text, []any{"2/jan/24 4:04:05 pm +0100", "d/MMM/yy h:mm:ss a Z"}, moment},
		{"unix_timestamp", zoned, []any{-1}, -1},
		{"to_date", text, []any{"1970-01-03 anything"}, 2},
		{"to_date", text, []any{"19700103", "yyyyMMdd"}, 2},
		{"to_date", text, []any{"1970-02-30", "yyyy-MM-dd"}, nil},
		{"to_date", zoned, []any{-1}, -1},
		{"to_timestamp", text, []any{"1970-01-01 00:00:01.5"}, 1500000},
		{"to_timestamp", text, []any{"1970-01-01", "yyyy-MM-dd[ HH]"}, 0},
		{"to_timestamp", text, []any{"1970-01-01 01", "yyyy-MM-dd[ HH]"}, 3600000000},
		{"to_timestamp", text, []any{"2024-01-02 03:04:05 PST"}, 1704193445000000},
		{"to_timestamp", text, []any{"13 AM", "HH a"}, nil},
		{"to_timestamp", text, []any{"20240102030405678", "yyyyMMddHHmmssSSS"}, nil},
		{"date_sub", date, []any{10, 3}, 7},
		{"month", text, []any{"2024-03"}, 3},
		{"hour", text, []any{"2024-01-02 15:04:05"}, 15},
	} {
		got, err := eval(t, c.name, c.first, c.args...)
		require.NoError(t, err)
		assert.Equal(t, values(c.want)[0], got, "%s%v", c.name, c.args)
	}
	for _, pattern := range []string{"%Y-%m-%d", "%m/%d", "%-d", "YYYY", "yyyy'", "ddd"} {
		_, err := eval(t, "from_unixtime", long, 0, pattern)
		assert.ErrorIs(t, err, fault.ErrInvalid, pattern)
	}
}

func TestCallsMeetTheirIndexes(t *testing.T) {
	type options = map[string]string
	for _, c := range []struct {
		query     string
		column    arrow.DataType
		constants []any
		index     string
		options   options
		meet      bool
	}{
		{"from_unixtime", long, nil, "from_unixtime", options{"format": defaultPattern}, true},
		{"from_unixtime", long, []any{"yyyy"}, "from_unixtime", nil, false},
		{"lcase", text, nil, "lower", nil, true},
		{"+", date, []any{3}, "date_add", options{"days": "3"}, true},
		{"dateadd", zoned, []any{3}, "date_add", options{"days": "3"}, true},
		{"+", long, []any{3}, "date_add", options{"days": "3"}, false},
		{"substr", text, []any{2, 3}, "substring", options{"pos": "2", "len": "3"}, true},
		{"substring", text, []any{0, 3}, "substring", options{"pos": "0", "len": "3"}, false},
		{"trim", text, []any{"x"}, "trim", options{"trimString": "x"}, true},
		{"trim", text, []any{" "}, "trim", nil, true},
		{"spark_lower", text, nil, "lower", nil, true},
		{"regexp_extract", text, []any{`^(\d+)-[a-z]*`, 1}, "regexp_extract", options{"pattern": `^(\d+)-[a-z]*`, "idx": "1"}, true},
		{"regexp_extract", text, []any{`(.*)$`, 1}, "regexp_extract", options{"pattern": `(.*)$`, "idx": "1"}, false},
		{"regexp_replace", text, []any{"a+", "b", "g"}, "regexp_replace", options{"pattern": "a+", "replacement": "b"}, true},
		{"regexp_replace", text, []any{"a+", "b"}, "regexp_replace", options{"pattern": "a+", "replacement": "b"}, false},
		{"regexp_replace", text, []any{"a*", "b", "g"}, "regexp_replace", options{"pattern": "a*", "replacement": "b"}, false},
		{"split", text, []any{","}, "split", options{"pattern": ","}, false},
	} {
		call, called := Call(c.query, c.column, values(c.constants...))
		e, indexed := Indexed(c.index, c.options, c.column, nil)
		assert.Equal(t, c.meet, called && indexed && call == e.Call, "%s%v", c.query, c.constants)
	}
}

func admits(r filter.Range, op filter.Op, v filter.Value) bool {
	return filter.MayMatch(filter.Comparison{Op: op, Value: v}, func(filter.Term) filter.Range { return r })
}

func TestTextIndexesAllowForJavasRules(t *testing.T) {
	for _, c := range []struct{ function, java, duckDB, other string }{
		{"lower", "i\u0307zmir", "izmir", "izmit"},
		{"lower", "οδος", "οδοσ", "oslo"},
		{"upper", "STRASSE", "STRAẞE", "STRAND"},
		{"trim", "a\u00a0", "a", "b"},
		{"rtrim", "a \u2003", "a", "b"},
	} {
		e, _ := Indexed(c.function, nil, text, nil)
		r := e.Translate(filter.Exactly(filter.Text(c.java)))
		assert.True(t, admits(r, filter.Equal, filter.Text(c.duckDB)), c.duckDB)
		assert.False(t, admits(r, filter.Equal, filter.Text(c.other)), c.other)
	}
}

func TestTimeIndexesAllowForTheWritersZone(t *testing.T) {
	formatted := func(pattern string) func(time.Time) any {
		return func(t time.Time) any {
			s, _ := format(pattern, t)
			return s
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		function, pattern string
		of                func(wall time.Time) any
	}{
		{"year", "", func(t time.Time) any { return t.Year() }},
		{"month", "", func(t time.Time) any { return int(t.Month()) }},
		{"day", "", func(t time.Time) any { return t.Day() }},
		{"hour", "", func(t time.Time) any { return t.Hour() }},
		{"to_date", "", func(t time.Time) any { return dayOf(t) }},
		{"date_format", "yyyy-MM", formatted("yyyy-MM")},
		{"date_format", "yyyyMMddHH", formatted("yyyyMMddHH")},
		{"date_format", "yyyy-MM-dd HH:mm:ss.SSS", formatted("yyyy-MM-dd HH:mm:ss.SSS")},
	} {
		options, narrowed := map[string]string{}, 0
		if c.pattern != "" {
			options["format"] = c.pattern
		}
		for range 2000 {
			offset := time.Duration(random.IntN(53)-24) * 30 * time.Minute
			zone := []*time.Location{nil, time.FixedZone("", int(offset.Seconds()))}[random.IntN(2)]
			e, ok := Indexed(c.function, options, zoned, zone)
			require.True(t, ok)
			moment := time.UnixMilli(random.Int64N(2e12)).UTC()
			r := e.Translate(filter.Exactly(values(c.of(moment.Add(offset)))[0]))
			require.True(t, admits(r, filter.Equal, values(c.of(moment))[0]), "%s at %v, written at %v", c.function, moment, offset)
			if !admits(r, filter.Equal, values(c.of(moment.Add(20000 * time.Hour)))[0]) {
				narrowed++
			}
		}
		assert.Greater(t, narrowed, 200, c.function)
	}
	e, _ := Indexed("date_format", map[string]string{"format": "dd/MM"}, zoned, nil)
	assert.Equal(t, filter.Range{}, e.Translate(filter.Exactly(filter.Text("02/01"))), "the pattern does not sort")
}

func TestIndexesBoundTheColumnsOfRewrittenCalls(t *testing.T) {
	year, _ := Indexed("year", nil, date, nil)
	assert.Equal(t, filter.Range{Min: filter.Int(365), Max: filter.Int(729)}, year.Source(filter.Exactly(filter.Int(1971))))
	assert.Equal(t, filter.Range{}, year.Source(filter.Range{}))

	start, _ := Indexed("substring", map[string]string{"pos": "1", "len": "2"}, text, nil)
	r := start.Source(filter.Exactly(filter.Text("ab")))
	assert.True(t, admits(r, filter.Equal, filter.Text("ab😀")))
	assert.False(t, admits(r, filter.GreaterOrEqual, filter.Text("ac")))

	middle, _ := Indexed("substring", map[string]string{"pos": "2", "len": "2"}, text, nil)
	assert.Nil(t, middle.Source)
}

func TestIndexedSQL(t *testing.T) {
	for _, test := range []struct {
		function, column string
		options          map[string]string
		duckdb, spark    string
	}{
		{"identity", "a.order", nil, `a."order"`, "a.`order`"},
		{"DATE_ADD", "day", map[string]string{"days": "3"}, "dateadd(day, 3)", "date_add(day, 3)"},
		{"substring", "s", map[string]string{"len": "2", "pos": "1"}, "substring(s, 1, 2)", "substring(s, 1, 2)"},
		{"ltrim", "s", map[string]string{"trimString": "'"}, "ltrim(s, '''')", `trim(LEADING '\'' FROM s)`},
		{"regexp_replace", "s", map[string]string{"pattern": `\d`, "replacement": "x"}, `regexp_replace(s, '\d', 'x', 'g')`, `regexp_replace(s, '\\d', 'x')`},
	} {
		assert.Equal(t, test.duckdb, IndexedSQL(test.function, test.options, test.column, false))
		assert.Equal(t, test.spark, IndexedSQL(test.function, test.options, test.column, true))
	}
}
