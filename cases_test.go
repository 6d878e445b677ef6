package hudi_test

import (
	"context"
	"iter"
	"log/slog"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	hudi "hudiflight"
	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openCase(t *testing.T, name string) *hudi.Table {
	t.Helper()
	opened, err := hudi.Open(t.Context(), testlake.Unpack(t, name, t.TempDir()), hudi.Options{})
	require.NoError(t, err)
	return opened
}

// checkedAllocator fails the test if a batch is leaked.
func checkedAllocator(t *testing.T) memory.Allocator {
	allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { allocator.AssertSize(t, 0) })
	return allocator
}

func collect(batches iter.Seq2[arrow.RecordBatch, error]) (rows []string, err error) {
	for batch, err := range batches {
		if err != nil {
			return nil, err
		}
		rows = append(rows, testlake.Rows(batch)...)
	}
	return rows, nil
}

func scanRows(ctx context.Context, from *hudi.Table, query hudi.Query) ([]string, error) {
	scan, err := from.Scan(ctx, query)
	if err != nil {
		return nil, err
	}
	return collect(scan.Batches(ctx))
}

const literalSQL = `(?:DATE |TIMESTAMP )?'[^']*'|-?[\d.]+`

var (
	scanSQL      = regexp.MustCompile(`^SELECT (\*|\w+(?:, \w+)*) FROM (\{t\}|hudi_query\('\{t\}', 'read_optimized'\))(?: AT \(VERSION => '(\d+)'\))?(?: WHERE (.*))?$`)
	conditionSQL = regexp.MustCompile(`^([A-Za-z_]\w*) (?:IS NULL|(=|<>|<|<=|>|>=) (?:` + literalSQL + `)|(IN) \((?:(?:` + literalSQL + `)(?:, )?)+\))$`)
	literal      = regexp.MustCompile(literalSQL)
	changesSQL   = regexp.MustCompile(`^SELECT op, instant((?:, (?:before|after)\.\w+ AS \w+)+) FROM hudi_changes\('\{t\}', '(\w+)'(?:, '(\w+)')?\)$`)
	imageField   = regexp.MustCompile(`(before|after)\.(\w+)`)

	// onlySQL matches a column name that SQL has numbered, and a text that SQL casts to a timestamp.
	onlySQL = regexp.MustCompile(`(?i)\bname_\d|\bts [<=>]+ '`)

	comparisons = map[string]func(string, any) hudi.Filter{
		"=": hudi.Equal, "<>": hudi.NotEqual, "<": hudi.Less, "<=": hudi.LessOrEqual, ">": hudi.Greater, ">=": hudi.GreaterOrEqual,
	}
)

// parseQuery returns false for SQL that a Query cannot express.
func parseQuery(sql string) (query hudi.Query, ok bool) {
	part := scanSQL.FindStringSubmatch(sql)
	if part == nil || onlySQL.MatchString(sql) {
		return query, false
	}
	query = hudi.Query{ReadOptimized: part[2] != "{t}", AsOf: part[3]}
	if part[1] != "*" {
		query.Columns = strings.Split(part[1], ", ")
	}
	if part[4] == "" {
		return query, true
	}
	var either []hudi.Filter
	for alternative := range strings.SplitSeq(part[4], " OR ") {
		var all []hudi.Filter
		for text := range strings.SplitSeq(alternative, " AND ") {
			condition := conditionSQL.FindStringSubmatch(text)
			if condition == nil {
				return query, false
			}
			switch column, values := condition[1], parseLiterals(text[len(condition[1]):]); {
			case condition[2] != "":
				all = append(all, comparisons[condition[2]](column, values[0]))
			case condition[3] != "":
				all = append(all, hudi.In(column, values...))
			default:
				all = append(all, hudi.IsNull(column))
			}
		}
		either = append(either, hudi.And(all...))
	}
	query.Filter = hudi.Or(either...)
	return query, true
}

func parseLiterals(sql string) (values []any) {
	for _, text := range literal.FindAllString(sql, -1) {
		var value any = strings.Trim(text, "'")
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			value = n
		} else if f, err := strconv.ParseFloat(text, 64); err == nil {
			value = f
		} else if day, err := time.Parse("DATE '2006-01-02'", text); err == nil {
			value = day
		} else if moment, err := time.Parse("TIMESTAMP '2006-01-02 15:04:05'", text); err == nil {
			value = moment
		}
		values = append(values, value)
	}
	return values
}

func TestScansGiveTheRecordedAnswers(t *testing.T) {
	checked := 0
	for _, name := range testlake.Cases(t, "*") {
		t.Run(name, func(t *testing.T) {
			store := testlake.Store(t, name)
			for _, check := range testlake.Checks(t, name) {
				// SELECT * orders and names its columns as only SQL does.
				if query, ok := parseQuery(check.SQL); ok && (query.Columns != nil || check.Error != "") {
					checkScan(t, store, query, check)
					checked++
				}
			}
		})
	}
	require.NotZero(t, checked)
	t.Log(checked, "checks")
}

func checkScan(t *testing.T, store storage.Store, query hudi.Query, check testlake.Check) {
	counting := &testlake.CountingStore{Store: store}
	var rows []string
	opened, err := hudi.OpenStore(t.Context(), counting, hudi.Options{Index: fileindex.Options{Log: slog.New(slog.DiscardHandler)}})
	if query.Allocator = checkedAllocator(t); err == nil {
		rows, err = scanRows(t.Context(), opened, query)
	}
	if check.Error != "" {
		require.ErrorContains(t, err, "table "+store.Location(""), check.SQL)
		require.Contains(t, strings.ToLower(err.Error()), strings.ToLower(check.Error), check.SQL)
		return
	}
	require.NoError(t, err, check.SQL)
	require.Equal(t, slices.Sorted(slices.Values(check.Want())), slices.Sorted(slices.Values(rows)), check.SQL)
	_, files := counting.Take()
	for _, file := range files {
		if group, _, isData := table.ParseFileName(path.Base(file)); isData && check.Needs != nil && !strings.HasPrefix(file, ".hoodie/") {
			require.Contains(t, check.Needs, group, "%s was not pruned", check.SQL)
		}
	}
}

func TestChangesGiveTheRecordedAnswers(t *testing.T) {
	if testing.Short() {
		t.Skip("a sample of the cases has too few checks of changes")
	}
	checked := 0
	for _, name := range testlake.Cases(t, "*") {
		for _, check := range testlake.Checks(t, name) {
			part := changesSQL.FindStringSubmatch(check.SQL)
			if part == nil || check.Error != "" {
				continue
			}
			changes, err := openCase(t, name).Changes(t.Context(), hudi.ChangeQuery{
				Start: part[2], End: part[3], Columns: []string{"op", "instant", "before", "after"}, Allocator: checkedAllocator(t),
			})
			require.NoError(t, err, name)
			var rows []string
			for batch, err := range changes.Batches(t.Context()) {
				require.NoError(t, err, name)
				for i := range int(batch.NumRows()) {
					row := []any{testlake.Plain(batch.Column(0), i), testlake.Plain(batch.Column(1), i)}
					for _, field := range imageField.FindAllStringSubmatch(part[1], -1) {
						image, _ := testlake.Plain(batch.Column(changes.Schema().FieldIndices(field[1])[0]), i).(map[string]any)
						row = append(row, image[field[2]])
					}
					rows = append(rows, testlake.Spell(row))
				}
			}
			require.ElementsMatch(t, check.Want(), rows, "%s: %s", name, check.SQL)
			checked++
		}
	}
	require.Greater(t, checked, 10)
}
