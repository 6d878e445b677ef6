package fileindex

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/mdt"
)

const errDisabled = skipReason("it is turned off in the table's settings")

// indexNames are the names that [Options.Disabled] accepts, besides those of single secondary and
// expression indexes.
var indexNames = []string{
	pathStep, bucketIndex, mdt.RecordIndex, mdt.SecondaryIndex, mdt.PartitionStats, mdt.Files, mdt.ColumnStats, mdt.ExpressionIndex, mdt.BloomFilters,
}

// CheckIndexName returns an error unless [Options.Disabled] accepts the name.
func CheckIndexName(name string) error {
	lower := strings.ToLower(name)
	if slices.Contains(indexNames, lower) || isUserIndexName(lower) {
		return nil
	}
	return fault.Invalid("%q is not an index; the names are %s, and for one secondary or expression index its own, such as secondary_index_by_email",
		name, strings.Join(indexNames, ", "))
}

// isUserIndexName reports whether a lower-case name has the form that CREATE INDEX gives, such as
// secondary_index_by_email.
func isUserIndexName(name string) bool {
	return strings.HasPrefix(name, mdt.SecondaryIndex+"_") || strings.HasPrefix(name, mdt.ExpressionIndex+"_")
}

// DisablesPaths reports whether pruning by partition path is turned off. If so, set
// [table.Options.OpaquePaths] too, so that rows do not take their values from paths either.
func (o *Options) DisablesPaths() bool { return o.disables(pathStep) }

func (o *Options) disables(name string) bool {
	return slices.ContainsFunc(o.Disabled, func(disabled string) bool { return strings.EqualFold(disabled, name) })
}

// checkDisabled fails if a disabled name is not one of the table's indexes. Otherwise a misspelling
// would silently leave on an index that loses rows.
func (s *search) checkDisabled() error {
	for _, name := range s.options.Disabled {
		if err := CheckIndexName(name); err != nil {
			return err
		} else if !isUserIndexName(strings.ToLower(name)) || slices.ContainsFunc(s.indexes, func(d mdt.Definition) bool { return strings.EqualFold(d.Name, name) }) {
			continue
		}
		names := slices.Clone(indexNames)
		for _, d := range s.indexes {
			if d.Name != d.Kind {
				names = append(names, d.Name)
			}
		}
		return fault.Invalid("disabled_indexes names %q, which the table does not have; remove it, or give one of %s", name, strings.Join(names, ", "))
	}
	return nil
}
