package table

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
)

// Some writers, and most copying tools, create a commit's file before they fill it. So a file
// that is blank or truncated gets a grace period, counted from its last change. After that, a
// truncated file is an error, and a blank one is a commit that recorded nothing, as in Hudi.
const (
	newestCommitGrace = 10 * time.Minute
	// An earlier commit holds back those after it, so it is given less time.
	earlierCommitGrace = time.Minute
)

// An incompleteCommit is a commit whose file is blank or truncated, and still in its grace
// period.
type incompleteCommit struct {
	requested, checkpoint string
	name                  string
	// hasLaterCommit is set if a later commit is complete.
	hasLaterCommit bool
	// visible is set if snapshots include the commit meanwhile. They can when its file is
	// blank, unless it is a replacecommit: the file groups that it replaced are unknown.
	visible bool
}

func (c incompleteCommit) err() error {
	return fault.Corrupt("%s is blank or half written, though later commits are complete; if it is being written or copied, try again in a minute", c.name)
}

// A commitFile is the outcome of reading a completed write's file.
type commitFile struct {
	commit    *Commit
	truncated error
}

func (f commitFile) isIntact() bool { return f.truncated == nil && !f.commit.IsBlank() }

// readCommits gets the metadata of the completed writes from read. It marks as inflight those
// that are incomplete and cannot be included yet.
func (t *Timeline) readCommits(read func(Instant) (*Commit, error)) error {
	completed := slices.DeleteFunc(slices.Clone(t.instants), func(i Instant) bool { return !i.IsWrite() || i.State != Completed })
	slices.SortStableFunc(completed, byCheckpoint)
	workers := parallelReads
	if storage.IsRemote(t.table.store) {
		workers = fewCommits // A usual timeline then takes one round trip.
	}
	files, err := parallel.MapWith(workers, completed, func(instant Instant) (commitFile, error) {
		commit, err := read(instant)
		if isTruncated(err) {
			return commitFile{truncated: err}, nil
		}
		return commitFile{commit: commit}, err
	})
	if err != nil {
		return err
	}
	for i, file := range files {
		instant := completed[i]
		hasLaterCommit := !file.isIntact() && slices.ContainsFunc(files[i+1:], commitFile.isIntact)
		if !file.isIntact() && inGracePeriod(instant, hasLaterCommit) {
			name, visible := t.instantPath(instant), hasLaterCommit && file.truncated == nil
			t.incomplete = append(t.incomplete, incompleteCommit{instant.Requested, instant.Checkpoint(), name, hasLaterCommit, visible})
			if !visible {
				t.markInflight(instant)
				continue
			}
		} else if file.truncated != nil {
			return file.truncated
		}
		t.commits = append(t.commits, file.commit)
	}
	return nil
}

func isTruncated(err error) bool {
	return errors.Is(err, ErrCorrupt) && !errors.Is(err, fs.ErrNotExist)
}

func inGracePeriod(instant Instant, hasLaterCommit bool) bool {
	if hasLaterCommit {
		return time.Since(instant.file.Modified) < earlierCommitGrace
	}
	return time.Since(instant.file.Modified) < newestCommitGrace
}

func (t *Timeline) markInflight(write Instant) {
	at := slices.Index(t.instants, write)
	write.State, write.Completed = Inflight, ""
	t.instants[at], t.writes[write.Requested] = write, write
}

// firstBlockingCommit returns the first incomplete commit, if it holds back complete ones.
func (t *Timeline) firstBlockingCommit() (incompleteCommit, bool) {
	if len(t.incomplete) > 0 && t.incomplete[0].hasLaterCommit {
		return t.incomplete[0], true
	}
	return incompleteCommit{}, false
}

// CheckComplete fails if complete commits follow one whose file is still being written. A
// range of changes without an end would silently leave them out.
func (t *Timeline) CheckComplete() error {
	if commit, ok := t.firstBlockingCommit(); ok {
		return commit.err()
	}
	return nil
}

// checkNoGap fails if the snapshot would skip an incomplete commit and include a later one.
func (s *Snapshot) checkNoGap() error {
	for _, gap := range s.timeline.incomplete {
		if !gap.visible && slices.ContainsFunc(s.commits, func(c *Commit) bool { return c.Checkpoint() > gap.checkpoint }) {
			return gap.err()
		}
	}
	return nil
}
