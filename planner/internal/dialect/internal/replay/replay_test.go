package replay

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/planner"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/storage"
)

var files = flag.String("files", "testdata/*.sql", "the recorded files to replay")

// A recording is a statement and what Spark answered.
type recording struct {
	line         int
	sql, zone    string
	refused      bool
	fails        bool
	names, types []string
	rows         [][]any
}

var setZone = regexp.MustCompile(`^SET TIME ZONE '(.*)'$`)

func read(t *testing.T, path string) (all []*recording) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	next := &recording{}
	for i, line := range strings.Split(string(content), "\n") {
		if answer, ok := strings.CutPrefix(line, "--= "); ok {
			require.NoError(t, all[len(all)-1].add(answer), "%s:%d", path, i+1)
		} else if strings.HasPrefix(line, "--") || line == "" {
			next.refused = next.refused || strings.HasPrefix(line, "-- refused")
		} else if next.sql, next.line = next.sql+"\n"+line, cmp.Or(next.line, i+1); strings.HasSuffix(line, ";") {
			next.sql = strings.TrimSpace(strings.TrimSuffix(next.sql, ";"))
			if setting := setZone.FindStringSubmatch(next.sql); setting != nil {
				next.zone = setting[1]
			} else {
				all = append(all, next)
			}
			next = &recording{zone: next.zone}
		}
	}
	require.Empty(t, next.sql, "%s lacks its last semicolon", path)
	return all
}

func (r *recording) add(answer string) error {
	kind, text, _ := strings.Cut(answer, " ")
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	switch kind {
	case "names":
		return decoder.Decode(&r.names)
	case "types":
		return decoder.Decode(&r.types)
	case "row":
		r.rows = append(r.rows, nil)
		return decoder.Decode(&r.rows[len(r.rows)-1])
	}
	r.fails = true
	return nil
}

func recordedFiles(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestAnswersAreSparks(t *testing.T) {
	root, err := storage.Local(t.TempDir())
	require.NoError(t, err)
	log := slog.New(slog.DiscardHandler)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: log})
	require.NoError(t, err)
	p, err := planner.New(tables, planner.Options{Log: log})
	require.NoError(t, err)
	defer p.Close()
	for _, path := range recordedFiles(t, *files) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			for i, r := range read(t, path) {
				if testing.Short() && i%5 != 0 {
					continue
				}
				for _, difference := range r.replay(t, p) {
					t.Errorf("%s:%d: %s", path, r.line, difference)
				}
			}
		})
	}
}

// replay returns how flightd's answer differs.
func (r *recording) replay(t *testing.T, p *planner.Planner) []string {
	got, err := ask(t.Context(), p, planner.Request{SQL: r.sql, Dialect: planner.Spark, TimeZone: r.zone})
	switch {
	case !r.fails && r.names == nil:
		return []string{"there is no answer; run record.py"}
	case r.fails || r.refused:
		if !isRefusal(err) || r.refused && r.fails {
			return []string{fmt.Sprintf("either Spark fails or the statement is marked as refused, and flightd must fail too: got %v, %v", got.rows, err)}
		}
		return nil
	case err != nil:
		return []string{err.Error()}
	case len(got.names) != len(r.names) || len(got.rows) != len(r.rows):
		return []string{fmt.Sprintf("got %q %v, want %q %v", got.names, got.rows, r.names, r.rows)}
	}
	return r.compare(got)
}

var (
	intervalType = regexp.MustCompile(`interval \w+( to \w+)?`)
	endsOrdered  = regexp.MustCompile(`(?is)ORDER BY(?:[^()]|\([^()]*\))*$`)
)

func (r *recording) compare(got answer) (differences []string) {
	columns := make([]types.Type, len(r.names))
	for i, name := range r.names {
		// Arrow has one type for all intervals, so only Spark's tells how to print one.
		if columns[i] = got.types[i]; got.names[i] != name {
			differences = append(differences, fmt.Sprintf("the column %q should be named %q", got.names[i], name))
		}
		if got.types[i].String() != intervalType.ReplaceAllString(r.types[i], "interval") {
			return append(differences, fmt.Sprintf("%s is of the type %s, want %s", name, got.types[i], r.types[i]))
		} else if intervalType.MatchString(r.types[i]) {
			columns[i], _ = types.Parse(r.types[i])
		}
	}
	gotRows, wantRows := spellRows(got.rows, columns), spellRows(r.rows, columns)
	if !endsOrdered.MatchString(r.sql) {
		slices.SortFunc(gotRows, slices.Compare)
		slices.SortFunc(wantRows, slices.Compare)
	}
	for row, want := range wantRows {
		for i, value := range gotRows[row] {
			if value != want[i] {
				differences = append(differences, fmt.Sprintf("%s is %s, want %s, in the row that starts with %s", r.names[i], value, want[i], want[0]))
			}
		}
	}
	return differences
}

func TestEveryFunctionHasAnAnswer(t *testing.T) {
	called := map[string]bool{"current_claim": true} // Spark lacks it.
	call := regexp.MustCompile(`(\w+)\s*\(`)
	for _, path := range recordedFiles(t, "testdata/*.sql") {
		for _, r := range read(t, path) {
			for _, match := range call.FindAllStringSubmatch(r.sql, -1) {
				name := strings.ToLower(match[1])
				called[name] = called[name] || !r.refused && len(r.rows) > 0
			}
		}
	}
	for _, family := range functions.Families() {
		assert.Empty(t, slices.DeleteFunc(family.Names, func(name string) bool { return called[name] }), "these of %s have no recorded case", family.Title)
	}
}
