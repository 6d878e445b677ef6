package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
)

// Some writers, and most tools that copy, create a commit's file before they fill
// it, so a blank or torn one is first waited for. If it stays as it is, a torn
// file is damaged, and a blank one is a commit that recorded nothing, as in Hudi.
const (
	newestCommitWait = 10 * time.Minute
	// An earlier commit holds back those after it, so it is given less time.
	earlierCommitWait = time.Minute
)

// An incompleteCommit is a commit file that is being waited for.
type incompleteCommit struct {
	requested, checkpoint string
	name                  string
	// overtaken is set if a later commit is complete.
	overtaken bool
	// counted is set if snapshots include it. They can do without the contents of
	// a blank file, unless it may have replaced file groups.
	counted bool
}

func (c incompleteCommit) err() error {
	return fault.Corrupt("%s is blank or half written, though later commits are complete; if it is being written or copied, try again in a minute", c.name)
}

// A commitFile is the outcome of reading a completed write's file.
type commitFile struct {
	commit *Commit
	torn   error
}

func (f commitFile) isWhole() bool { return f.torn == nil && !f.commit.IsBlank() }

// readCommits reads the completed writes, and makes those inflight that cannot count yet.
func (t *Timeline) readCommits(ctx context.Context) error {
	completed := slices.DeleteFunc(slices.Clone(t.instants), func(i Instant) bool { return !i.IsWrite() || i.State != Completed })
	slices.SortStableFunc(completed, byCheckpoint)
	files, err := parallel.Map(completed, func(instant Instant) (commitFile, error) {
		commit, err := t.Commit(ctx, instant)
		if isTorn(err) {
			return commitFile{torn: err}, nil
		}
		return commitFile{commit: commit}, err
	})
	if err != nil {
		return err
	}
	for i, file := range files {
		instant := completed[i]
		overtaken := !file.isWhole() && slices.ContainsFunc(files[i+1:], commitFile.isWhole)
		if !file.isWhole() && isAwaited(instant, overtaken) {
			name, counted := path.Join(t.config.timelineDir(), instant.file.Name), overtaken && file.torn == nil
			t.incomplete = append(t.incomplete, incompleteCommit{instant.Requested, instant.Checkpoint(), name, overtaken, counted})
			if !counted {
				t.markInflight(instant)
				continue
			}
		} else if file.torn != nil {
			return file.torn
		}
		t.commits = append(t.commits, file.commit)
	}
	return nil
}

func isTorn(err error) bool { return errors.Is(err, ErrCorrupt) && !errors.Is(err, fs.ErrNotExist) }

func isAwaited(instant Instant, overtaken bool) bool {
	if overtaken {
		return time.Since(instant.file.Modified) < earlierCommitWait
	}
	return time.Since(instant.file.Modified) < newestCommitWait
}

func (t *Timeline) markInflight(write Instant) {
	at := slices.Index(t.instants, write)
	write.State, write.Completed = Inflight, ""
	t.instants[at], t.writes[write.Requested] = write, write
}

// firstOvertaken returns the first incomplete commit that later ones wait behind.
func (t *Timeline) firstOvertaken() (incompleteCommit, bool) {
	if len(t.incomplete) > 0 && t.incomplete[0].overtaken {
		return t.incomplete[0], true
	}
	return incompleteCommit{}, false
}

// CheckComplete fails while complete commits lie behind one whose file is still
// being written. An open range of changes would leave them out.
func (t *Timeline) CheckComplete() error {
	if commit, ok := t.firstOvertaken(); ok {
		return commit.err()
	}
	return nil
}

// checkNoGap fails if the snapshot has a commit that follows one that it cannot read yet.
func (s *Snapshot) checkNoGap() error {
	for _, gap := range s.timeline.incomplete {
		if !gap.counted && slices.ContainsFunc(s.commits, func(c *Commit) bool { return c.Checkpoint() > gap.checkpoint }) {
			return gap.err()
		}
	}
	return nil
}
