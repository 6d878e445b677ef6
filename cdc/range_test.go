package cdc_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/table"
)

func TestAllFormsOfATimeGiveOneRange(t *testing.T) {
	f := open(t, "cdc_cow_both_h12")
	moment, err := f.timeline().Time(f.writes()[2].Completed)
	require.NoError(t, err)
	moment = moment.Truncate(time.Second)
	want := changeBag(f.mustChanges(f.timeline().InstantAt(moment), ""))
	require.NotEmpty(t, want)
	for _, layout := range []string{"20060102150405", " 2006-01-02 15:04:05\r\n", "2006/1/2 15:04:05.000000", "2006-01-02t15:04:05z", "2006-01-02 15:04:05 UTC"} {
		require.Equal(t, want, changeBag(f.mustChanges(moment.Format(layout), "")), layout)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05-07", "2006-01-02 15:04:05 -0700"} {
		require.Equal(t, want, changeBag(f.mustChanges(moment.In(time.FixedZone("", 9*3600)).Format(layout), "")), layout)
	}
	all := changeBag(f.mustChanges(cdc.Earliest, ""))
	for _, start := range []string{"EARLIEST", "000", "2020-01-01", "20200101", "2020-01-01 9:30"} {
		require.Equal(t, all, changeBag(f.mustChanges(start, cdc.Latest)), start)
	}

	tokyo, err := table.New(f.table.Store(), table.Options{Zone: time.FixedZone("", 9*3600)}).Timeline(t.Context())
	require.NoError(t, err)
	for text, want := range map[string]string{"2025-01-31 15:00:00.5": "20250201000000500", "20250131150000": "20250131150000000"} {
		got, err := tokyo.ParseTime(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestBadRanges(t *testing.T) {
	f := open(t, "cdc_cow_both_h12")
	for _, c := range []struct{ start, end, message string }{
		{"", "", "not a time"},
		{"yesterday", "", "not a time"},
		{"01/02/2025", "", "year first"},
		{"20251301000000000", "", "not a time"},
		{"earliest", "2025-02-30", "not a time"},
		{"2025-01-02", "2025-01-01", "after the end"},
		{"2025-01-02", "earliest", "after the end"},
		{`{"version":1,"checkpoint":"2`, "", "not a saved position"},
		{`{}`, "", "incomplete"},
		{`{"version":1,"clock":"completed","checkpoint":"20250101000000000"}`, "", "incomplete"},
		{`{"version":1,"clock":"completed","checkpoint":"1","since":"x"}`, "", "incomplete"},
	} {
		_, err := cdc.NewRange(t.Context(), f.timeline(), c.start, c.end)
		require.ErrorIs(t, err, table.ErrInvalid, c)
		require.ErrorContains(t, err, c.message, c)
	}
	_, err := cdc.NewRange(t.Context(), f.timeline(), `{"version":2}`, "")
	require.ErrorIs(t, err, table.ErrUnsupported)
	_, err = f.pin(cdc.Earliest, "", cdc.Options{Columns: []string{"ts_ms"}})
	require.ErrorContains(t, err, `no column "ts_ms"`)
}

func TestEmptyRanges(t *testing.T) {
	for _, name := range []string{"cdc_cow_both_h015", "cdc_mor_both_h12"} {
		f := open(t, name)
		second := f.writes()[1].Checkpoint()
		for _, bounds := range [][2]string{{second, second}, {"2999-01-01", ""}, {cdc.Latest, ""}, {cdc.Earliest, "2020-01-01"}} {
			require.Empty(t, f.mustChanges(bounds[0], bounds[1]), bounds)
			rows, err := f.incremental(bounds[0], bounds[1])
			require.NoError(t, err)
			require.Empty(t, rows, bounds)
		}
	}
}

func TestPositionsContinueARange(t *testing.T) {
	for _, name := range []string{"archived_h015", "archived_h12", "nonblocking_h12"} {
		f := open(t, name)
		for _, write := range f.writes() {
			r, err := cdc.NewRange(t.Context(), f.timeline(), cdc.Earliest, write.Checkpoint())
			require.NoError(t, err)
			require.Equal(t, write.Checkpoint(), r.Position().Checkpoint)
			saved := "\uFEFF" + r.Position().String() + "\r\n"
			require.Less(t, len(saved), 300)
			require.Equal(t, changeBag(f.mustChanges(write.Checkpoint(), "")), changeBag(f.mustChanges(saved, "")))
			want, err := f.incremental(write.Checkpoint(), "")
			require.NoError(t, err)
			got, err := f.incremental(saved, "")
			require.NoError(t, err)
			require.Equal(t, bagOf(want), bagOf(got))
		}
	}
}

func TestUnfinishedWriteEndsAnOpenRangeBeforeVersion8(t *testing.T) {
	f := open(t, "cdc_mor_both_h015")
	writes := f.writes()
	want := changeBag(f.mustChanges(cdc.Earliest, writes[1].Requested))
	finish := f.hide(f.instantFiles(writes[2])[0])
	r, err := cdc.NewRange(t.Context(), f.timeline(), cdc.Earliest, "")
	require.NoError(t, err)
	require.Equal(t, writes[2].Requested, r.Blocker())
	require.Equal(t, want, changeBag(f.mustChanges(cdc.Earliest, "")))
	_, err = cdc.NewRange(t.Context(), f.timeline(), cdc.Earliest, writes[3].Requested)
	require.ErrorContains(t, err, writes[2].Requested+" has not finished")

	finish()
	want = changeBag(f.mustChanges(cdc.Earliest, ""))
	require.Equal(t, "commit", writes[4].Action)
	f.hide(f.instantFiles(writes[4])[0])
	require.Equal(t, want, changeBag(f.mustChanges(cdc.Earliest, "")), "a compaction holds nothing back")
}

func TestRestoreIsNamedToThoseWhoSawWhatItUndid(t *testing.T) {
	for _, name := range []string{"restored_h015", "restored_h12"} {
		f := open(t, name)
		instants := f.timeline().Instants()
		restore := instants[slices.IndexFunc(instants, func(i table.Instant) bool { return i.Action == "restore" })]
		undone, err := f.timeline().Undone(t.Context(), restore)
		require.NoError(t, err)
		kept := f.writes()[1]
		r, err := cdc.NewRange(t.Context(), f.timeline(), cdc.Earliest, kept.Checkpoint())
		require.NoError(t, err)
		position := r.Position()
		require.NotEmpty(t, f.mustChanges(position.String(), ""))

		position.Checkpoint, position.Commits = undone[0], append(position.Commits, undone[0])
		for _, start := range []string{position.String(), position.Checkpoint} {
			_, err = f.changes(start, "", cdc.Options{})
			require.ErrorIs(t, err, table.ErrGone)
			require.ErrorContains(t, err, "the restore at "+restore.Requested+" has undone commit")
			_, err = f.incremental(start, "")
			require.ErrorContains(t, err, "the restore at "+restore.Requested+" has undone commit")
		}
	}
}

func TestIncrementalReadsOnlyTouchedGroups(t *testing.T) {
	f := open(t, "cdc_mor_both_h12")
	writes := f.writes()
	// The second range also holds a compaction, which touches no row.
	for _, bounds := range [][2]int{{1, 2}, {3, 5}} {
		r, err := cdc.NewRange(t.Context(), f.timeline(), writes[bounds[0]].Completed, writes[bounds[1]].Completed)
		require.NoError(t, err)
		query, err := r.Incremental(t.Context())
		require.NoError(t, err)
		found, err := f.index.Locate(r.End(), fileindex.Query{Groups: query.Groups}).All(t.Context())
		require.NoError(t, err)
		require.Len(t, found, 1)
	}
}

func TestIncrementalNeedsCommitTimes(t *testing.T) {
	f := open(t, "no_meta_fields_h12")
	_, err := f.incremental(f.writes()[0].Checkpoint(), "")
	require.ErrorIs(t, err, table.ErrUnsupported)
	require.ErrorContains(t, err, "hudi_changes")
	rows, err := f.incremental(cdc.Earliest, "")
	require.NoError(t, err)
	require.NotEmpty(t, rows)
}

var earliestThatWorks = regexp.MustCompile(`earliest \w+ that works is (\d+)`)

// requireEarliestStart checks that changes can start at a write, and that earlier starts are sent there.
func (f *fixture) requireEarliestStart(at int) {
	writes := f.writes()
	_, err := f.pin(writes[at-1].Checkpoint(), "", cdc.Options{})
	require.ErrorIs(f, err, table.ErrGone)
	require.Equal(f, writes[at].Checkpoint(), earliestThatWorks.FindStringSubmatch(err.Error())[1])
	f.mustChanges(writes[at].Checkpoint(), "")

	changes, replayed := f.mustChanges(cdc.Earliest, ""), bag{}
	require.Equal(f, writes[at].Requested, changes[0]["instant"])
	replayed.apply(f.T, changes)
	rows, err := f.rowsAt("9")
	require.NoError(f, err)
	require.Equal(f, bagOf(rows), replayed)
}

func TestCleanedRangeNamesTheEarliestStart(t *testing.T) {
	for _, name := range []string{"cleaned_h015", "cleaned_h12"} {
		f := open(t, name)
		f.requireEarliestStart(4)
		_, err := f.pin("2020-01-01", "", cdc.Options{})
		require.ErrorIs(t, err, table.ErrGone)

		instants := f.timeline().Instants()
		f.hide(f.instantFiles(instants[len(instants)-1])[0])
		f.requireEarliestStart(4) // A clean that is still running may have deleted files.
	}
}

// cleanVersions deletes the files that a write wrote over, as a cleaner that counts versions would.
func (f *fixture) cleanVersions(write table.Instant) {
	commit, err := f.timeline().Commit(f.Context(), write)
	require.NoError(f, err)
	deleted := map[string]any{}
	for partition, writes := range commit.Writes {
		files, err := filepath.Glob(filepath.Join(f.dir, partition, fmt.Sprintf("%s_*_%s.parquet", writes[0].FileID, writes[0].PreviousCommit)))
		require.NoError(f, err)
		require.NoError(f, os.Remove(files[0]))
		deleted[partition] = map[string]any{"deletePathPatterns": []string{filepath.Base(files[0])}}
	}
	f.recordClean("", deleted)
}

func (f *fixture) recordClean(retained string, deleted map[string]any) {
	schema, err := avro.Parse(`{"type": "record", "name": "HoodieCleanMetadata", "fields": [
		{"name": "earliestCommitToRetain", "type": "string"},
		{"name": "partitionMetadata", "type": {"type": "map", "values": {"type": "record", "name": "HoodieCleanPartitionMetadata", "fields": [
			{"name": "deletePathPatterns", "type": {"type": "array", "items": "string"}}]}}}]}`)
	require.NoError(f, err)
	var file bytes.Buffer
	container, err := ocf.NewWriter(&file, schema)
	require.NoError(f, err)
	require.NoError(f, container.Encode(map[string]any{"earliestCommitToRetain": retained, "partitionMetadata": deleted}))
	require.NoError(f, container.Close())
	instant := table.Instant{Requested: "20990101000000000", Action: "clean"}
	if f.timeline().CompletionClock() {
		instant.Completed = "20990101000001000"
	}
	require.NoError(f, os.WriteFile(f.instantFiles(instant)[0], file.Bytes(), 0o644))
}

func TestCleanerThatCountsVersionsLimitsTheStartToo(t *testing.T) {
	f := open(t, "cdc_cow_both_h12")
	f.cleanVersions(f.writes()[2])
	f.requireEarliestStart(2)
}

func TestFilesCleanedDuringAReadFailIt(t *testing.T) {
	f := open(t, "cdc_cow_both_h12")
	changes, err := f.pin(f.writes()[1].Checkpoint(), "", cdc.Options{})
	require.NoError(t, err)
	f.cleanVersions(f.writes()[2])
	_, err = f.read(changes)
	require.ErrorIs(t, err, table.ErrGone)
	require.ErrorContains(t, err, "the cleaner removed the files of states before "+f.writes()[2].Requested)
}

// No active commit names these files, so a listing alone would not show that they are missing.
func TestFilesOfArchivedCommitsCleanedDuringAReadFailIt(t *testing.T) {
	for _, name := range []string{"archived_h015", "archived_h12"} {
		f := open(t, name)
		writes := f.writes()
		changes, err := f.pin(writes[0].Checkpoint(), writes[1].Checkpoint(), cdc.Options{})
		require.NoError(t, err)
		files, err := filepath.Glob(filepath.Join(f.dir, "oslo", "*"+writes[0].Requested+".parquet"))
		require.NoError(t, err)
		f.hide(files...)
		_, err = f.changes(cdc.Earliest, writes[0].Checkpoint(), cdc.Options{})
		require.ErrorContains(t, err, "is missing")

		f.recordClean(writes[len(writes)-1].Requested, nil)
		_, err = f.read(changes)
		require.ErrorIs(t, err, table.ErrGone)
		require.ErrorContains(t, err, "the cleaner removed")
	}
}

func TestPositionAsAnEndMeansTheSameRowsOrFails(t *testing.T) {
	f := open(t, "life_mor_h015")
	writes := f.writes()
	positionAt := func(write table.Instant) string {
		r, err := cdc.NewRange(t.Context(), f.timeline(), cdc.Earliest, write.Checkpoint())
		require.NoError(t, err)
		return r.Position().String()
	}
	reveal := f.hide(f.instantFiles(writes[1])...)
	holed := positionAt(writes[2])
	reveal()
	_, err := f.incremental(cdc.Earliest, holed)
	require.ErrorContains(t, err, "commit "+writes[1].Requested+" has since")

	end := positionAt(writes[2])
	want, err := f.rowsAt(writes[2].Requested)
	require.NoError(t, err)
	f.replaceWith("upgraded_from_6_h11")
	got, err := f.incremental(cdc.Earliest, end)
	require.NoError(t, err)
	require.Equal(t, bagOf(want), bagOf(got))

	f.replaceWith("life_mor_h12")
	_, err = f.incremental(cdc.Earliest, end)
	require.ErrorContains(t, err, "recreated")
}
