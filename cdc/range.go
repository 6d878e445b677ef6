// Package cdc turns a range of a table's commits into changes.
//
// A [Range] pins the commits between a start and an end. [Range.Incremental] narrows an
// ordinary scan to the rows that those commits changed last, and [Range.Changes] gives each
// insert, update and delete. A [Feed] makes a [Follower], which gives the changes of each new
// commit as it completes. A [Position] records how far a consumer has read, so that it can
// stop and resume.
//
// Changes are computed by comparing each touched file group before and after each commit, so
// they do not depend on Hudi's CDC logging.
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

	writes   []table.Instant // the table's writes, ordered by checkpoint
	unseen   []int           // the indexes in writes of those that start does not include, ascending
	length   int             // how many of those lie in the range
	lastSeen int             // the index of the last write that start includes, or -1
}

// NewRange pins the range (start, end]. Each bound is text as a user types it: a checkpoint,
// any time that [table.Timeline.ParseTime] accepts, a [Position], [Earliest] or [Latest]. An
// empty end means Latest.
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

// parseRange is [NewRange] without the error for a commit whose file is still being written. A
// follower waits for that commit instead.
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
	checkpoint, err := to.endCheckpoint(ctx, timeline)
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

// lastSettled returns the checkpoint of the last write before the first unfinished one that
// holds back changes: see [table.Timeline.Blocker].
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
	r := &Range{timeline: timeline, start: start, lastSeen: -1}
	if r.writes, err = start.recentWrites(ctx, timeline); err != nil {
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
			r.lastSeen = i
		} else if r.unseen = append(r.unseen, i); write.Checkpoint() <= end {
			r.length++
		}
	}
	if r.length == len(r.unseen) {
		r.blocker = "" // No completed write is waiting behind it yet.
	}
	return r, nil
}

// End returns the table as it is after the range's commits.
func (r *Range) End() *table.Snapshot { return r.end }

// Blocker returns the requested time of the unfinished write that ended an open range early,
// leaving completed writes out, or "". That happens only before table version 8.
func (r *Range) Blocker() string { return r.blocker }

// Position returns where a consumer stands once it has the range's changes.
func (r *Range) Position() Position { return r.positionAfter(r.length) }

// commits returns the writes in the range, in order.
func (r *Range) commits() []table.Instant {
	commits := make([]table.Instant, r.length)
	for i := range commits {
		commits[i] = r.writes[r.unseen[i]]
	}
	return commits
}
