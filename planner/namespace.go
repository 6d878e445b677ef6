package planner

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/syntax"
)

// A namespace is the tables that a request can name.
type namespace struct {
	tables *catalog.Catalog
	// schema is searched for unqualified names before the default one.
	schema  string
	allowed func(catalog.Name) bool
	// hasPublic makes public another name of the default schema.
	hasPublic bool
	// within is the declared view whose names these are, or nil for the user's own. It is told of all that is found.
	within *openView
}

func allowAll(catalog.Name) bool { return true }

// candidates returns the tables that a dotted name may mean, likeliest first.
func (n namespace) candidates(path []string) []catalog.Name {
	if n.hasPublic {
		return inDefaultSchema(catalog.Readings(path, n.schema))
	}
	return catalog.Readings(path, n.schema)
}

// lookUp returns the table that a path stood for when it was last found, or nil.
func (n namespace) lookUp(path []string) *catalog.Table {
	for names := n.candidates(path); len(names) > 0; names = names[1:] {
		if known := n.tables.LookUp(names...); known == nil || known.AllowedBy(n.allowed) {
			return known
		}
	}
	return nil
}

var pathLike = regexp.MustCompile(`(?i)[/\\*]|\.(csv|tsv|parquet|json|jsonl|ndjson|gz|zst|db|duckdb|txt)$`)

// find treats a table that the user may not read as one that is not there.
func (n namespace) find(ctx context.Context, written string, names []catalog.Name) (*catalog.Table, error) {
	for ; len(names) > 0; names = names[1:] {
		if found, err := n.tables.Find(ctx, names...); err != nil {
			return nil, err
		} else if found == nil {
			break
		} else if found.AllowedBy(n.allowed) {
			admitted.From(ctx).NoteTable(found.Name.String(), n.within == nil)
			if n.within != nil {
				n.within.beneath[found.Name] = found
			}
			return found, nil
		}
	}
	if pathLike.MatchString(written) {
		return nil, fault.Forbidden("reading the path %q is not allowed; query a served table by its name", written)
	}
	last := written[strings.LastIndex(written, ".")+1:]
	known := n.tables.Known()
	if at := slices.IndexFunc(known, func(t *catalog.Table) bool { return strings.EqualFold(t.Name.Table, last) && t.AllowedBy(n.allowed) }); at >= 0 {
		return nil, fault.NotFound("there is no table %s; did you mean %s?", written, known[at].Name.SQL())
	}
	return nil, fault.NotFound("there is no table %s; SHOW TABLES lists those that you can read", written)
}

// findByText finds the table that a function's argument names.
func (n namespace) findByText(ctx context.Context, written string) (*catalog.Table, error) {
	written = strings.TrimSpace(written)
	return n.find(ctx, written, slices.Concat(n.candidates(syntax.SplitName(written)), []catalog.Name{catalog.ParseName(written)}, n.candidates(strings.Split(written, "."))))
}
