package cdc

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/table"
)

const (
	positionVersion = 1
	// recentCommits is how many commits a position lists. A commit that appears late, behind
	// the checkpoint, is still delivered if it falls among them.
	recentCommits = 8

	requestClock    = "requested"
	completionClock = "completed"
)

// A Position records which commits a consumer has received. Unlike a plain checkpoint it lists
// the most recent of them, so flightd can tell that the table was restored or recreated, or
// that a commit appeared out of order.
//
// Save its [Position.String], and pass that as the next start.
type Position struct {
	Version int `json:"version"`
	// Checkpoint is that of the newest commit received, or "" before the first.
	Checkpoint string `json:"checkpoint"`
	// The consumer has received every commit whose time is Since or earlier, and also those
	// whose requested times are in Commits. Clock says which of a commit's times is compared
	// with Since: "requested" or "completed".
	Clock   string   `json:"clock"`
	Since   string   `json:"since"`
	Commits []string `json:"commits"`
}

// ParsePosition is the inverse of [Position.String].
func ParsePosition(text string) (Position, error) {
	var p Position
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &p); err != nil {
		return p, fault.Invalid("the start is not a saved position: %w; pass it as it was received, or pass a checkpoint", err)
	} else if p.Version > positionVersion {
		return p, fault.Unsupported("the saved position has version %d, which a later flightd wrote; use that one, or pass the position's checkpoint", p.Version)
	}
	notDigits := func(time string) bool { return strings.Trim(time, "0123456789") != "" }
	if p.Version != positionVersion || p.Clock != requestClock && p.Clock != completionClock ||
		slices.ContainsFunc(append([]string{p.Checkpoint, p.Since}, p.Commits...), notDigits) || (p.Checkpoint == "") != p.isEarliest() {
		return p, fault.Invalid("the saved position is incomplete or has been edited; pass it as it was received, or pass a checkpoint")
	}
	slices.Sort(p.Commits)
	return p, nil
}

// String returns the position as one line of JSON.
func (p Position) String() string {
	text, _ := json.Marshal(p) // Strings and numbers cannot fail.
	return string(text)
}

func clockOf(timeline *table.Timeline) string {
	if timeline.CompletionClock() {
		return completionClock
	}
	return requestClock
}

func (p Position) isEarliest() bool { return p.Since == "" && len(p.Commits) == 0 }

func (p Position) has(write table.Instant) bool {
	time := write.Checkpoint()
	if p.Clock == requestClock {
		time = write.Requested // The table may have been upgraded since.
	}
	_, listed := slices.BinarySearch(p.Commits, write.Requested)
	return listed || time <= p.Since
}

// positionAfter returns where a consumer stands after the first n commits of the range.
func (r *Range) positionAfter(n int) Position {
	p := Position{Version: positionVersion, Checkpoint: r.start.Since, Clock: clockOf(r.timeline), Since: r.start.Since, Commits: []string{}}
	newest, remaining := r.lastSeen, r.unseen[n:]
	if n > 0 {
		newest = max(newest, r.unseen[n-1])
	}
	first := max(newest+1-recentCommits, 0)
	if len(remaining) > 0 {
		first = min(first, remaining[0])
	}
	for first > 0 && r.writes[first-1].Checkpoint() == r.writes[first].Checkpoint() {
		first-- // Since cannot separate commits that share a checkpoint.
	}
	if first > 0 {
		p.Since = max(p.Since, r.writes[first-1].Checkpoint())
	}
	for i := first; i <= newest; i++ {
		if _, isUnseen := slices.BinarySearch(remaining, i); !isUnseen {
			p.Checkpoint, p.Commits = max(p.Checkpoint, r.writes[i].Checkpoint()), append(p.Commits, r.writes[i].Requested)
		}
	}
	slices.Sort(p.Commits)
	return p
}

const reloadAdvice = "load the table anew, and go on from the checkpoint of that load"

// recentWrites returns the table's writes, ordered by checkpoint and reaching back at least to
// those that the position lists. It fails if one of those is gone.
func (p Position) recentWrites(ctx context.Context, timeline *table.Timeline) ([]table.Instant, error) {
	writes, err := timeline.Writes(ctx, slices.Min(append([]string{p.Since}, p.Commits...)))
	if err != nil {
		return nil, err
	}
	return writes, p.checkCommitsExist(ctx, timeline, writes)
}

// endCheckpoint returns the checkpoint at which the table has the same rows as a consumer at
// the position. It fails if a commit that the consumer lacks has since appeared before that.
func (p Position) endCheckpoint(ctx context.Context, timeline *table.Timeline) (string, error) {
	if len(p.Commits) == 0 {
		return p.Checkpoint, nil
	}
	writes, err := p.recentWrites(ctx, timeline)
	if err != nil {
		return "", err
	}
	var end string
	for _, write := range slices.Backward(writes) {
		if p.has(write) {
			end = max(end, write.Checkpoint())
		} else if write.Checkpoint() <= end {
			if late, err := timeline.Commit(ctx, write); err != nil {
				return "", err
			} else if !late.IsService() {
				return "", fault.Gone("commit %s has since taken its place before the position, which can therefore start a range but not end one; end at a checkpoint", write.Requested)
			}
		}
	}
	return end, nil
}

// checkCommitsExist fails unless the table still has the commits that the position lists.
func (p Position) checkCommitsExist(ctx context.Context, timeline *table.Timeline, writes []table.Instant) error {
	if len(p.Commits) == 0 {
		return nil
	}
	exists := make(map[string]bool, len(writes))
	for _, write := range writes {
		exists[write.Requested] = true
	}
	for _, commit := range slices.Backward(p.Commits) {
		if exists[commit] {
			continue
		}
		by, _, err := findRollback(ctx, timeline, commit, func(_ table.Instant, undone string) bool { return undone == commit })
		switch {
		case err != nil:
			return err
		case by.Action != "":
			return fault.Gone("the %s at %s has undone commit %s, which this consumer received; %s", by.Action, by.Requested, commit, reloadAdvice)
		case slices.ContainsFunc(p.Commits, func(c string) bool { return exists[c] }) || isRestoring(timeline):
			return fault.Gone("a restore or rollback has undone commit %s, which this consumer received; %s", commit, reloadAdvice)
		}
		return fault.Gone("the table has no commit %s, which this consumer received: it was recreated, or the position is another table's; %s", commit, reloadAdvice)
	}
	if p.Clock == completionClock && !timeline.CompletionClock() {
		return fault.Gone("the table was downgraded below version 8, which discards the completion times that the position counts by; %s", reloadAdvice)
	}
	return nil
}

func isRestoring(timeline *table.Timeline) bool {
	return slices.ContainsFunc(timeline.Instants(), func(i table.Instant) bool { return i.Action == "restore" && i.State != table.Completed })
}

// checkNotUndone fails if a restore or rollback has discarded the table's state at the range's
// start. It is for a start that is only a time, and so lists no commits for
// [Position.checkCommitsExist].
func (r *Range) checkNotUndone(ctx context.Context) error {
	start := r.start.Since
	if r.start.Version != 0 || start == "" || r.lastSeen >= 0 && r.writes[r.lastSeen].Checkpoint() == start {
		return nil
	}
	by, commit, err := findRollback(ctx, r.timeline, start, func(by table.Instant, undone string) bool {
		// Most rollbacks remove failed writes, which nobody has seen.
		return undone == start || undone < start && by.Action == "restore"
	})
	if by.Action != "" {
		return fault.Gone("the %s at %s has undone commit %s, which was part of the table at %s; %s", by.Action, by.Requested, commit, start, reloadAdvice)
	}
	return err
}

// findRollback returns the first restore or rollback after a time that removed a matching
// commit, and that commit.
func findRollback(ctx context.Context, timeline *table.Timeline, after string, matches func(by table.Instant, undone string) bool) (by table.Instant, commit string, err error) {
	for _, instant := range timeline.Instants() {
		if instant.Action != "restore" && instant.Action != "rollback" || instant.State != table.Completed || instant.Requested <= after {
			continue
		}
		undone, err := timeline.Undone(ctx, instant)
		if err != nil {
			return by, "", err
		} else if at := slices.IndexFunc(undone, func(commit string) bool { return matches(instant, commit) }); at >= 0 {
			return instant, undone[at], nil
		}
	}
	return by, "", nil
}
