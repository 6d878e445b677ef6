package cdc

import (
	"context"
	"slices"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// maxArchivedReads is how many archived commits are worth reading one by one to learn their
// file groups. A longer range has touched most groups anyway.
const maxArchivedReads = 64

// Incremental returns the query for the rows of [Range.End] whose last change
// lies in the range. Its Groups and Filter are set, or nil where they would not
// narrow. The filter must be applied to the rows too, not only to the files.
func (r *Range) Incremental(ctx context.Context) (query fileindex.Query, err error) {
	if r.start.isEarliest() {
		return query, nil
	} else if !r.timeline.Config().HasCommitTimes() {
		return query, fault.Unsupported("the table's rows do not record their commits (see hoodie.populate.meta.fields and hoodie.meta.fields.mode), so 'latest_state' cannot tell which are new; use 'cdc' or hudi_changes")
	} else if err := r.checkNotUndone(ctx); err != nil {
		return query, err
	}
	commits := r.commits()
	query.Filter = r.commitFilter(commits)
	// If no write precedes the start, some of the history may have been deleted, and the
	// commits that remain would not name every touched group.
	if archived := slices.DeleteFunc(slices.Clone(commits), isActive); r.lastSeen >= 0 && len(archived) <= maxArchivedReads {
		query.Groups, err = r.touchedGroups(ctx, commits)
	}
	return query, err
}

func isActive(write table.Instant) bool { return !write.Archived() }

// commitFilter returns a filter on the commit time for the rows that the range wrote. It
// accepts any time after those that the start includes. It also accepts slow commits, which
// were requested earlier but completed within the range.
func (r *Range) commitFilter(commits []table.Instant) filter.Expr {
	term, newestSeen := filter.Term{Column: table.CommitTimeColumn}, slices.Max(append([]string{r.start.Since}, r.start.Commits...))
	var slow []filter.Value
	for _, commit := range commits {
		if commit.Requested <= newestSeen {
			slow = append(slow, filter.Text(commit.Requested))
		}
	}
	later := filter.Comparison{Term: term, Op: filter.Greater, Value: filter.Text(newestSeen)}
	if len(slow) == 0 {
		return later
	}
	return filter.Or{later, filter.OneOf(term, slow...)}
}

// touchedGroups returns the file groups that hold the rows that the commits wrote, or nil if
// those may be in any group.
func (r *Range) touchedGroups(ctx context.Context, commits []table.Instant) (map[string][]string, error) {
	touched := groupSet{}
	for _, instant := range commits {
		commit, err := r.timeline.Commit(ctx, instant)
		if err != nil || commit.IsBlank() {
			return nil, err
		}
		// Clustering takes rows to new groups; compaction leaves them in theirs.
		if !commit.IsService() || touched.hasAny(commit.Replaced) {
			touched.addWrites(commit)
		}
	}
	return touched.byPartition(), nil
}
