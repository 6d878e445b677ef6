package policy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/syntax"
	"hudiflight/table"
)

// A role is one policy, fitted to a table.
type role struct {
	// rows is nil if all are visible.
	rows *term
	// concealed has, by column, its mask, or nil if it is hidden.
	concealed map[int]*term
	// hidesPaths reports that a partition's path holds a concealed value.
	hidesPaths bool
}

func (b *builder) fit(ctx context.Context, policy catalog.Policy) (r role, err error) {
	r.concealed = map[int]*term{}
	if policy.Rows != "" {
		if r.rows, _, err = b.parse(ctx, policy.Rows); err != nil {
			return r, fmt.Errorf("rows: %w", err)
		} else if r.rows.result.ID() != arrow.BOOL {
			return r, fault.Invalid("rows: it must be true or false, but is of the type %s", sqltext.Type(r.rows.result))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(policy.Mask)) {
		column, err := b.find(name)
		if err != nil {
			return r, fmt.Errorf("mask: %w", err)
		} else if r.concealed[column] != nil {
			return r, fault.Invalid("mask: the column %s has two", name)
		} else if r.concealed[column], err = b.parseMask(ctx, policy.Mask[name], b.fields[column].Type); err != nil {
			return r, fmt.Errorf("mask of %s: %w", name, err)
		}
	}
	for _, name := range policy.Hide {
		column, err := b.find(name)
		if err != nil {
			return r, fmt.Errorf("hide: %w", err)
		}
		r.concealed[column] = nil
	}
	if len(r.concealed) > 0 {
		r.hideCopies(b.subject)
	}
	return r, nil
}

// hideCopies hides the columns that would give a concealed value away.
func (r *role) hideCopies(subject Subject) {
	fields := subject.Schema.Fields()
	conceals := func(name string) bool {
		path, known := columnar.Resolve(fields, name)
		_, concealed := r.concealed[path.Root]
		return concealed || !known
	}
	// Keys and paths that follow no recorded rule may be made of any column.
	unknown := subject.Config.KeyGenerator() == ""
	hidesKeys := unknown || len(subject.Config.KeyFields) == 0 || slices.ContainsFunc(subject.Config.KeyFields, conceals)
	r.hidesPaths = unknown || slices.ContainsFunc(subject.PartitionColumns, conceals) ||
		subject.Schema.HasField(table.PartitionPathColumn) && conceals(table.PartitionPathColumn)
	// A file's name may hold the bucket of its keys, or the path of the file that it was bootstrapped from.
	copies := map[string]bool{table.RecordKeyColumn: hidesKeys, table.PartitionPathColumn: r.hidesPaths, table.FileNameColumn: hidesKeys || r.hidesPaths}
	for i, field := range fields {
		// No policy can name a column that has been dropped, so a secret one would be open in the past.
		present, renamed := subject.Renamed[field.Name]
		if _, named := r.concealed[i]; !named && (copies[field.Name] || renamed && present == "") {
			r.concealed[i] = nil
		}
	}
}

// find returns the column that a policy names, in any letter case and perhaps in quotes.
func (b *builder) find(written string) (int, error) {
	column := columnar.Find(b.fields, written)
	if parts := syntax.SplitName(strings.TrimSpace(written)); column < 0 && len(parts) == 1 {
		column = columnar.Find(b.fields, parts[0])
	}
	if column < 0 && strings.Contains(written, ".") {
		return 0, fault.Invalid("there is no column %s; to conceal a nested field, mask its column with struct_update", written)
	} else if column < 0 {
		return 0, fault.Invalid("there is no column %s", written)
	}
	return column, b.checkKept(column)
}

// checkKept refuses a name that meant another column in the past state than it does now.
func (b *builder) checkKept(column int) error {
	name := b.subject.Schema.Field(column).Name
	if _, renamed := b.subject.Renamed[name]; renamed {
		return fault.Invalid("the column that was then called %s has since been renamed or dropped", name)
	}
	return nil
}
