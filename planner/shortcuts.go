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

// Shortcuts is a set of them.
type Shortcuts struct{ RuntimeFilters, MetadataAnswers, TopN bool }

// ParseShortcuts returns the set of those that are named.
func ParseShortcuts(names ...string) (Shortcuts, error) {
	known := []string{RuntimeFilters, MetadataAnswers, TopN}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return Shortcuts{}, fault.Invalid("%q is not a shortcut; the names are %v", name, known)
		}
	}
	return Shortcuts{slices.Contains(names, RuntimeFilters), slices.Contains(names, MetadataAnswers), slices.Contains(names, TopN)}, nil
}
