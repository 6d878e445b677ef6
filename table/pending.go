package table

import (
	"context"
	"time"
)

// Age returns for how long an active instant is known to have been in its state,
// whatever the writer's zone, and even if the table has been copied since.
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

// Blocker returns the requested time of the unfinished write that ranges of
// changes cannot pass, or "". Before table version 8 such a write will take its
// place in the past when it completes; from then on only a commit whose file is
// still being written has such a place.
func (t *Timeline) Blocker(ctx context.Context) (blocker string, err error) {
	if !t.config.completionClock() {
		blocker, err = t.firstUnfinishedWrite(ctx)
	}
	if commit, ok := t.firstOvertaken(); ok && (blocker == "" || commit.requested < blocker) {
		blocker = commit.requested
	}
	return blocker, err
}

// firstUnfinishedWrite passes over table services, which change no row.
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
