package table

import (
	"context"
	"time"
)

// Age returns a lower bound on how long an active instant has been in its state. The bound
// holds whatever the writer's time zone, and an old instant still shows as old after a copy of
// the table has reset its files' modification times.
func (t *Timeline) Age(instant Instant, now time.Time) time.Duration {
	const westernmost = 12 * time.Hour
	var age time.Duration
	if moment, err := t.Time(instant.Checkpoint()); err == nil {
		age = now.Sub(moment) - westernmost
	}
	if !instant.file.Modified.IsZero() {
		age = max(age, now.Sub(instant.file.Modified))
	}
	return max(age, 0)
}

// Blocker returns the requested time of the first unfinished write that a range of changes
// must stop before, or "" if there is none.
//
// Before table version 8 commits are ordered by requested time, so an unfinished write will
// appear behind later commits when it completes. From version 8 on, that can happen only to a
// commit whose file is still being written.
func (t *Timeline) Blocker(ctx context.Context) (blocker string, err error) {
	if !t.ordersByCompletion() {
		blocker, err = t.firstUnfinishedWrite(ctx)
	}
	if commit, ok := t.firstBlockingCommit(); ok && (blocker == "" || commit.requested < blocker) {
		blocker = commit.requested
	}
	return blocker, err
}

// firstUnfinishedWrite returns the requested time of the oldest pending write, or "". It
// ignores table services, which change no row.
func (t *Timeline) firstUnfinishedWrite(ctx context.Context) (string, error) {
	for _, instant := range t.instants {
		if instant.State == Completed {
			continue
		}
		switch instant.Action {
		case "commit", "deltacommit":
			return instant.Requested, nil
		case "replacecommit":
			var plan struct {
				Operation string `avro:"operationType"`
			}
			instant.file.Name = instant.Requested + ".replacecommit.requested"
			if err := t.decode(ctx, instant, &plan); err != nil || plan.Operation != "CLUSTER" {
				return instant.Requested, ctx.Err()
			}
		}
	}
	return "", nil
}

// Undone returns the requested times of the commits that an active, completed
// rollback or restore removed.
func (t *Timeline) Undone(ctx context.Context, instant Instant) ([]string, error) {
	var metadata struct {
		RolledBack []string `avro:"commitsRollback"`
		Restored   []string `avro:"instantsToRollback"`
	}
	err := t.decode(ctx, instant, &metadata)
	return append(metadata.RolledBack, metadata.Restored...), err
}
