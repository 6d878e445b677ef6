package tablefunc

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

// totals are what Hudi adds up from a commit's writes.
type totals struct{ bytes, filesAdded, filesUpdated, partitions, rows, updates, errors int64 }

func (t subject) totalsOf(ctx context.Context, instant table.Instant) (sum totals, _ error) {
	commit, err := t.Commit(ctx, instant)
	if err != nil {
		return sum, err
	}
	sum.partitions = int64(len(commit.Writes))
	for _, writes := range commit.Writes {
		for _, w := range writes {
			sum.bytes, sum.rows, sum.updates, sum.errors = sum.bytes+w.Bytes, sum.rows+w.Rows, sum.updates+w.Updates, sum.errors+w.Errors
			if strings.EqualFold(w.PreviousCommit, "null") {
				sum.filesAdded++
			} else if w.PreviousCommit != "" {
				sum.filesUpdated++
			}
		}
	}
	return sum, nil
}

// counts returns a report's columns for some totals. They count hidden rows too, so under a row filter they are null.
func (t subject) counts(totals ...int64) []any {
	counts := make([]any, len(totals))
	for i := 0; i < len(totals) && !t.guard.HidesRows(); i++ {
		counts[i] = totals[i]
	}
	return counts
}

// completionTime is Hudi's: before table version 8, when the instant's file was last modified.
func (t subject) completionTime(instant table.Instant) any {
	if modified := instant.Modified(); !t.CompletionClock() && !modified.IsZero() {
		return t.InstantAt(modified)
	}
	return orNull(instant.Completed)
}

// isCommit reports whether an instant is on what Hudi calls the commits timeline.
func isCommit(instant table.Instant) bool {
	return slices.Contains([]string{"commit", "deltacommit", "replacecommit", "clustering"}, instant.Action)
}

func stateOf(instant table.Instant) string { return strings.ToUpper(instant.State.String()) }

func fileNameOf(instant table.Instant) string {
	switch {
	case instant.State == table.Inflight && instant.Action == "commit":
		return instant.Requested + ".inflight"
	case instant.State != table.Completed:
		return instant.Requested + "." + instant.Action + "." + instant.State.String()
	case instant.Completed != "":
		return instant.Requested + "_" + instant.Completed + "." + instant.Action
	}
	return instant.Requested + "." + instant.Action
}

var queryTimelineColumns = reportColumns(`Timestamp, Action, State, Completion_Time, File_Name, Total_Bytes_Written count, Total_Files_Updated count,
	Total_Partitions_Written count, Total_Records_Written count, Total_Updated_Records_Written count, Total_Write_Errors count`)

func bindQueryTimeline(ctx context.Context, call Call) (source.Source, error) {
	archived, err := call.flag("hudi_query_timeline", "archived")
	if err != nil {
		return nil, err
	}
	return call.report(ctx, queryTimelineColumns, func(ctx context.Context, t subject, out *source.ReportWriter) (err error) {
		instants := t.Instants()
		if archived {
			if instants, err = t.allInstants(ctx); err != nil {
				return err
			}
		}
		for _, instant := range instants {
			if !out.MayUse(map[string]string{"Timestamp": instant.Requested}) {
				continue
			}
			sum := totals{-1, -1, -1, -1, -1, -1, -1}
			if isCommit(instant) && instant.State == table.Completed {
				if sum, err = t.totalsOf(ctx, instant); err != nil {
					return err
				}
			}
			out.Add(append([]any{instant.Requested, instant.Action, stateOf(instant), t.completionTime(instant), fileNameOf(instant)},
				t.counts(sum.bytes, sum.filesUpdated, sum.partitions, sum.rows, sum.updates, sum.errors)...)...)
		}
		return nil
	})
}

const defaultCommitsShown = 10

var showCommitsColumns = reportColumns(`commit_time, state_transition_time, action, total_bytes_written count, total_files_added count,
	total_files_updated count, total_partitions_written count, total_records_written count, total_update_records_written count, total_errors count`)

func bindShowCommits(ctx context.Context, call Call) (_ source.Source, err error) {
	limit := defaultCommitsShown
	if text := call.keyword("limit"); text != "" {
		if limit, err = strconv.Atoi(text); err != nil || limit < 0 {
			return nil, fault.Invalid("show_commits: the limit is a whole number from 0 up, not %q", call.Arguments["limit"])
		}
	}
	return call.report(ctx, showCommitsColumns, func(ctx context.Context, t subject, out *source.ReportWriter) error {
		commits := slices.DeleteFunc(slices.Clone(t.Instants()), func(i table.Instant) bool { return !isCommit(i) || i.State != table.Completed })
		for _, instant := range slices.Backward(commits[max(len(commits)-limit, 0):]) {
			sum, err := t.totalsOf(ctx, instant)
			if err != nil {
				return err
			}
			out.Add(append([]any{instant.Requested, t.completionTime(instant), instant.Action},
				t.counts(sum.bytes, sum.filesAdded, sum.filesUpdated, sum.partitions, sum.rows, sum.updates, sum.errors)...)...)
		}
		return nil
	})
}

// TimelineSuffix ends the name by which Trino knows a table's [Timeline].
const TimelineSuffix = "$timeline"

var trinoTimelineColumns = reportColumns("timestamp, action, state")

// Timeline returns the active commits of a call's table, with Trino's columns.
func Timeline(ctx context.Context, call Call) (source.Source, error) {
	return call.report(ctx, trinoTimelineColumns, func(_ context.Context, t subject, out *source.ReportWriter) error {
		for _, instant := range t.Instants() {
			if isCommit(instant) {
				out.Add(instant.Requested, instant.Action, stateOf(instant))
			}
		}
		return nil
	})
}
