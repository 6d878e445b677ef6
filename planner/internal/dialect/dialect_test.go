package dialect_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect"
)

// anyTable has the same columns under every name.
type anyTable struct{}

func (anyTable) Relation(context.Context, string) (*arrow.Schema, *dialect.View, error) {
	return arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: arrow.PrimitiveTypes.Int32}, {Name: "c", Type: arrow.BinaryTypes.String}, {Name: "list", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)},
	}, nil), nil, nil
}

// FuzzTranslation checks that any text gives a translation or an error of a known class. Its seeds are
// the recorded queries, each whole and with each of its words left out in turn.
func FuzzTranslation(f *testing.F) {
	files, err := filepath.Glob("internal/replay/testdata/query_*.sql")
	require.NoError(f, err)
	require.NotEmpty(f, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(f, err)
		lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasPrefix(line, "--") })
		for sql := range strings.SplitSeq(strings.Join(lines, "\n"), ";\n") {
			f.Add(sql)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		check(t, sql)
		words := strings.Split(sql, " ")
		for i := range min(len(words), 100) {
			check(t, strings.Join(slices.Concat(words[:i], words[i+1:]), " "))
		}
	})
}

func check(t *testing.T, sql string) {
	limits := dialect.Limits{Bytes: 1 << 12, Nesting: 50}
	statement, err := dialect.Parse(sql, limits)
	if err == nil {
		_, _, err = statement.Describe(t.Context(), dialect.Session{Catalog: anyTable{}, Zone: time.UTC, Limits: limits})
	}
	classes := []error{nil, fault.ErrInvalid, fault.ErrUnsupported, fault.ErrForbidden, fault.ErrLimit}
	require.True(t, slices.ContainsFunc(classes, func(class error) bool { return errors.Is(err, class) }), "%s: %v", sql, err)
}

func TestATypeThatKeepsDoublingIsRefused(t *testing.T) {
	const depth = 40
	limits := dialect.Limits{Bytes: 1 << 12, Nesting: 50}
	statement, err := dialect.Parse(strings.Repeat("SELECT struct(a AS x, a AS y) AS a FROM (", depth)+"TABLE t"+strings.Repeat(")", depth), limits)
	require.NoError(t, err)
	_, err = statement.Translate(t.Context(), dialect.Session{Catalog: anyTable{}, Zone: time.UTC, Limits: limits}, nil)
	require.ErrorIs(t, err, fault.ErrLimit)
}
