package shell

import (
	"context"
	"slices"
	"strings"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/render"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

const (
	// completionTimeout is how long Tab may keep a person waiting.
	completionTimeout = 2 * time.Second
	// guessedTables is how many tables' columns are offered when the statement names no table yet.
	guessedTables = 20
)

var functions = []string{
	"hudi_changes", "hudi_explain", "hudi_files", "hudi_filesystem_view", "hudi_freshness", "hudi_health", "hudi_indexes",
	"hudi_metadata", "hudi_partitions", "hudi_properties", "hudi_queries", "hudi_query", "hudi_query_timeline", "hudi_table_changes", "hudi_timeline",
}

// Names are the source of completions.
type Names interface {
	Tables(context.Context) ([]catalog.Name, error)
	Columns(context.Context, catalog.Name) ([]string, error)
}

// complete returns the names that begin with word, a word of the statement. head is the text before the word. If names
// cannot be fetched they are not offered, and no error is shown.
func complete(ctx context.Context, source Names, statement, head, word string) []string {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	tables, _ := source.Tables(ctx)
	before, qualified := strings.CutSuffix(head, ".")
	qualifier := lastWord(strings.TrimSuffix(before, `"`))

	var names []string
	for _, table := range tables {
		if qualified && strings.EqualFold(table.Schema, qualifier) || !qualified && (table.Schema == catalog.DefaultSchema || table.Schema == planner.TemporarySchema) {
			names = append(names, table.Table)
		} else if !qualified {
			names = append(names, table.Schema)
		}
	}
	previous := lastWord(strings.TrimSpace(head))
	wantsTable := qualified && len(names) > 0 || slices.Contains([]string{"from", "join", "describe", "d"}, strings.ToLower(previous))
	if !qualified {
		names = append(names, functions...)
	}
	if !wantsTable {
		for _, table := range mentionedTables(tables, statement) {
			columns, _ := source.Columns(ctx, table)
			names = append(names, columns...)
		}
	}

	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(strings.ToLower(name), strings.ToLower(word)) || render.EscapeControls(name) != name
	})
	for i, name := range names {
		if isBare := lastWord(name) == name && strings.TrimLeft(name, "0123456789") == name; !isBare && !strings.HasSuffix(head, `"`) {
			names[i] = sqltext.Name(name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// mentionedTables returns the tables that a statement seems to name, or else the first few.
func mentionedTables(tables []catalog.Name, statement string) []catalog.Name {
	statement = strings.ToLower(statement)
	named := slices.DeleteFunc(slices.Clone(tables), func(t catalog.Name) bool { return !strings.Contains(statement, strings.ToLower(t.Table)) })
	if len(named) == 0 {
		return tables[:min(len(tables), guessedTables)]
	}
	return named
}
