// Package cdc turns a range of a table's commits into changes.
//
// A [Range] pins the commits. [Range.Incremental] narrows an ordinary scan to
// the rows that they left, and [Range.Changes] gives each insert, update and
// delete. A [Feed] does so for commits as they appear, and a [Position] lets a
// consumer stop and go on.
//
// Changes are the difference between each touched file group before and after
// each commit, so they do not depend on Hudi's CDC logging.
package cdc

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/table"
)

// The words that can stand for a time.
const (
	Earliest = "earliest" // before the first commit, or on a cleaned table the oldest readable state
	Latest   = "latest"   // the last commit that a range can reach
)

// afterAll sorts after every instant.
const afterAll = "~"

// A Range is the commits that follow a start, up to and including an end.
// It never changes, and is safe for concurrent use.
type Range struct {
	timeline *table.Timeline
	start    Position
	end      *table.Snapshot
	blocker  string

	writes []table.Instant // the table's, by checkpoint
	ahead  []int           // the writes that start lacks, ascending
	length int             // how many of those lie in the range
	newest int             // the last write that start has, or -1
}

// NewRange pins the range (start, end]. Both are as users type them: a
// checkpoint or any time that [table.Timeline.ParseTime] takes, a [Position],
// [Earliest] or [Latest]. An empty end is Latest.
func NewRange(ctx context.Context, timeline *table.Timeline, start, end string) (*Range, error) {
	r, err := parseRange(ctx, timeline, start, end)
	if err == nil && r.blocker != "" {
		err = timeline.CheckComplete()
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// parseRange is [NewRange] for a follower, which can wait for a commit's file to be written.
func parseRange(ctx context.Context, timeline *table.Timeline, start, end string) (*Range, error) {
	from, err := parseBound(ctx, timeline, start)
	if err != nil {
		return nil, err
	} else if end = strings.TrimSpace(end); end == "" || strings.EqualFold(end, Latest) {
		return newRange(ctx, timeline, from, afterAll)
	}
	to, err := parseBound(ctx, timeline, end)
	if err != nil {
		return nil, err
	} else if from.Checkpoint > to.Checkpoint {
		return nil, fault.Invalid("the start %s is after the end %s; swap them", from.Checkpoint, cmp.Or(to.Checkpoint, Earliest))
	}
	checkpoint, err := to.asEnd(ctx, timeline)
	if err != nil {
		return nil, err
	}
	return newRange(ctx, timeline, from, checkpoint)
}

func parseBound(ctx context.Context, timeline *table.Timeline, text string) (Position, error) {
	var checkpoint string
	var err error
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case strings.Contains(word, "{"):
		return ParsePosition(text)
	case word == Earliest, word != "" && strings.Trim(word, "0") == "": // Spark's users write 000.
	case word == Latest:
		checkpoint, err = lastSettled(ctx, timeline)
	default:
		checkpoint, err = timeline.ParseTime(text)
	}
	return Position{Checkpoint: checkpoint, Clock: clockOf(timeline), Since: checkpoint}, err
}

// lastSettled returns the checkpoint of the last write that no unfinished one can come before.
func lastSettled(ctx context.Context, timeline *table.Timeline) (string, error) {
	blocker, err := timeline.Blocker(ctx)
	if err != nil {
		return "", err
	}
	limit := cmp.Or(blocker, afterAll)
	writes, err := timeline.Writes(ctx, limit)
	for _, write := range slices.Backward(writes) {
		if write.Checkpoint() < limit {
			return write.Checkpoint(), nil
		}
	}
	return "", err
}

func newRange(ctx context.Context, timeline *table.Timeline, start Position, end string) (_ *Range, err error) {
	r := &Range{timeline: timeline, start: start, newest: -1}
	if r.writes, err = start.writesAround(ctx, timeline); err != nil {
		return nil, err
	}
	if end == afterAll {
		if r.blocker, err = timeline.Blocker(ctx); err == nil && r.blocker != "" {
			end, err = lastSettled(ctx, timeline)
		}
		if err != nil {
			return nil, err
		}
	}
	if end == afterAll {
		r.end, err = timeline.Latest(ctx)
	} else {
		r.end, err = timeline.AtCheckpoint(ctx, cmp.Or(end, "0"))
	}
	if err != nil {
		return nil, err
	}
	for i, write := range r.writes {
		if start.has(write) {
			r.newest = i
		} else if r.ahead = append(r.ahead, i); write.Checkpoint() <= end {
			r.length++
		}
	}
	if r.length == len(r.ahead) {
		r.blocker = "" // It holds nothing back yet.
	}
	return r, nil
}

// End returns the table as it is after the range's commits.
func (r *Range) End() *table.Snapshot { return r.end }

// Blocker returns the requested time of the unfinished write that keeps completed
// ones out of an open range, or "". That happens only before table version 8.
func (r *Range) Blocker() string { return r.blocker }

// Position returns where a consumer stands once it has the range's changes.
func (r *Range) Position() Position { return r.positionAfter(r.length) }

// commits returns the writes in the range, in order.
func (r *Range) commits() []table.Instant {
	commits := make([]table.Instant, r.length)
	for turn := range commits {
		commits[turn] = r.writes[r.ahead[turn]]
	}
	return commits
}
