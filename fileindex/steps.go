package fileindex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hudiflight/mdt"
)

// The steps that are not named after an index.
const (
	pathStep    = "partition_path"
	listingStep = "listing"
)

// Unknown is the count of slices after a step whose partitions were never all listed.
const Unknown = -1

// A Step is one stage of pruning, with the partitions and slices that it left.
type Step struct {
	// Name is "partition_path", "listing" (of directories) or the name of an index.
	Name               string
	Partitions, Slices int
	// Detail starts with "not used: " if the step's index was not used.
	Detail string
}

// A stage accumulates the counts of a [Step].
type stage struct {
	name, detail       string
	partitions, slices int
	skipped            int   // the partitions in which the index could not be used
	skipErr            error // why, for the first of them
}

// count adds the outcome in one partition.
func (s *stage) count(slices int, skipErr error) {
	s.partitions, s.slices = s.partitions+min(slices, 1), s.slices+slices
	if skipErr != nil {
		s.skipped, s.skipErr = s.skipped+1, cmp.Or(s.skipErr, skipErr)
	}
}

func (s *search) explain() []Step {
	var steps []Step
	for _, stage := range s.stages {
		step := Step{stage.name, stage.partitions, Unknown, stage.detail}
		if stage.name == mdt.RecordIndex {
			step.Slices = s.pruners[0].slices
		} else if stage.partitions == s.stages[len(s.stages)-1].partitions {
			step.Slices = s.listed
		}
		steps = append(steps, step)
	}
	for _, pruner := range s.pruners {
		step := Step{pruner.name, pruner.partitions, pruner.slices, pruner.detail}
		if pruner.skipErr != nil {
			step.Detail = strings.TrimPrefix(fmt.Sprintf("%s; not used in %s: %v", step.Detail, counted(pruner.skipped, "partition"), pruner.skipErr), "; ")
		}
		steps = append(steps, step)
	}
	last := steps[len(steps)-1]
	for _, d := range s.indexes {
		if !slices.ContainsFunc(steps, func(step Step) bool { return step.Name == d.Name }) {
			reason := cmp.Or[error](s.unused[d.Name], skipReason("the filter has no test that it serves"))
			steps = append(steps, Step{d.Name, last.Partitions, last.Slices, "not used: " + reason.Error()})
		}
	}
	return steps
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
