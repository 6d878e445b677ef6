package planner

import (
	"slices"

	"hudiflight/internal/fault"
)

// The shortcuts let a query read less. None changes an answer, and [Options.DisabledShortcuts] turns each off.
const (
	// RuntimeFilters narrows the large side of a join to the values of its small side.
	RuntimeFilters = "runtime_filters"
	// MetadataAnswers takes counts, minima and maxima from statistics where those are exact.
	MetadataAnswers = "metadata_answers"
	// TopN reads only the file slices that can hold the first rows of an ORDER BY with a LIMIT.
	TopN = "top_n"
)

// Shortcuts returns the names of all shortcuts.
func Shortcuts() []string { return []string{RuntimeFilters, MetadataAnswers, TopN} }

// shortcuts says which are in use.
type shortcuts struct{ runtimeFilters, metadataAnswers, topN bool }

func shortcutsExcept(disabled []string) (shortcuts, error) {
	for _, name := range disabled {
		if !slices.Contains(Shortcuts(), name) {
			return shortcuts{}, fault.Invalid("%q is not a shortcut; the names are %v", name, Shortcuts())
		}
	}
	return shortcuts{
		runtimeFilters:  !slices.Contains(disabled, RuntimeFilters),
		metadataAnswers: !slices.Contains(disabled, MetadataAnswers),
		topN:            !slices.Contains(disabled, TopN),
	}, nil
}
