package fileindex

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/mdt"
)

const errDisabled = needless("it is turned off in the table's settings")

// disableable holds what [Options.Disabled] takes, besides the names of single secondary and expression indexes.
var disableable = []string{
	pathStep, bucketIndex, mdt.RecordIndex, mdt.SecondaryIndex, mdt.PartitionStats, mdt.Files, mdt.ColumnStats, mdt.ExpressionIndex, mdt.BloomFilters,
}

// CheckIndexName fails unless [Options.Disabled] takes a name.
func CheckIndexName(name string) error {
	lower := strings.ToLower(name)
	if slices.Contains(disableable, lower) || isOwnName(lower) {
		return nil
	}
	return fault.Invalid("%q is not an index; the names are %s, and for one secondary or expression index its own, such as secondary_index_by_email",
		name, strings.Join(disableable, ", "))
}

// isOwnName reports whether a name, in lower case, has the shape of one that CREATE INDEX gives.
func isOwnName(name string) bool {
	return strings.HasPrefix(name, mdt.SecondaryIndex+"_") || strings.HasPrefix(name, mdt.ExpressionIndex+"_")
}

// DisablesPaths reports whether paths are not to be trusted, which calls for [table.Options.OpaquePaths] too.
func (o *Options) DisablesPaths() bool { return o.disables(pathStep) }

func (o *Options) disables(name string) bool {
	return slices.ContainsFunc(o.Disabled, func(disabled string) bool { return strings.EqualFold(disabled, name) })
}

// checkDisabled fails if a setting names no index. A misspelling would otherwise leave on an index that loses rows.
func (s *search) checkDisabled() error {
	for _, name := range s.options.Disabled {
		if err := CheckIndexName(name); err != nil {
			return err
		} else if !isOwnName(strings.ToLower(name)) || slices.ContainsFunc(s.indexes, func(d mdt.Definition) bool { return strings.EqualFold(d.Name, name) }) {
			continue
		}
		names := slices.Clone(disableable)
		for _, d := range s.indexes {
			if d.Name != d.Kind {
				names = append(names, d.Name)
			}
		}
		return fault.Invalid("disabled_indexes names %q, which the table does not have; remove it, or give one of %s", name, strings.Join(names, ", "))
	}
	return nil
}
