package health_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"hudiflight/fileindex"
	"hudiflight/internal/health"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

func latest(t *testing.T, dir string) (*fileindex.Index, *table.Snapshot) {
	t.Helper()
	store, err := storage.Local(dir)
	require.NoError(t, err)
	snapshot, err := table.New(store, table.Options{}).Latest(t.Context())
	require.NoError(t, err)
	return fileindex.New(fileindex.Options{Log: slog.New(slog.DiscardHandler)}), snapshot
}

// A tableBuilder is a version 6 table of one partition whose data files hold nothing
// but a size, which is all that the rules look at.
type tableBuilder struct {
	*testing.T
	dir   string
	now   time.Time
	pace  time.Duration
	bases map[string]string // the instant of each file group's slice
	times []string          // of the commits
	extra map[string]string // for the next commit
	stats map[string]any    // for its writes
}

func newTableBuilder(t *testing.T, kind string) *tableBuilder {
	s := &tableBuilder{T: t, dir: t.TempDir(), now: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), pace: time.Hour, bases: map[string]string{}}
	s.file(".hoodie/hoodie.properties", []byte("hoodie.table.name=t\nhoodie.table.version=6\nhoodie.table.type="+kind))
	s.file("p/.hoodie_partition_metadata", nil)
	return s
}

func (s *tableBuilder) file(name string, data []byte) string {
	path := filepath.Join(s.dir, name)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s, os.WriteFile(path, data, 0o644))
	require.NoError(s, os.Chtimes(path, s.now, s.now))
	return path
}

func (s *tableBuilder) instant() string { return s.now.Format("20060102150405") + "000" }

// write makes commits that each give some file groups a base file or, as delta commits, a log.
func (s *tableBuilder) write(commits int, action string, groups int, size int64) *tableBuilder {
	for range commits {
		s.now = s.now.Add(s.pace)
		var writes []map[string]any
		for group := range groups {
			id := fmt.Sprint("group", group)
			name := fmt.Sprintf("p/.%s_%s.log.%d_0-0-0", id, s.bases[id], len(s.times))
			if action == "commit" {
				name, s.bases[id] = fmt.Sprintf("p/%s_0-0-0_%s.parquet", id, s.instant()), s.instant()
			}
			require.NoError(s, os.Truncate(s.file(name, nil), size))
			write := map[string]any{"fileId": id, "path": name}
			maps.Copy(write, s.stats)
			writes = append(writes, write)
		}
		extra := map[string]string{"schema": `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "int"}]}`}
		maps.Copy(extra, s.extra)
		metadata, err := json.Marshal(map[string]any{"partitionToWriteStats": map[string]any{"p": writes}, "extraMetadata": extra})
		require.NoError(s, err)
		s.file(".hoodie/"+s.instant()+"."+action, metadata)
		s.times, s.extra, s.stats = append(s.times, s.instant()), nil, nil
	}
	return s
}

func (s *tableBuilder) commits(n int) *tableBuilder { return s.write(n, "commit", 1, 1000) }
func (s *tableBuilder) deltas(n int) *tableBuilder  { return s.write(n, "deltacommit", 1, 10) }

func (s *tableBuilder) every(pace time.Duration) *tableBuilder {
	s.pace = pace
	return s
}

// clean records a clean that retains some commits.
func (s *tableBuilder) clean(retained int) *tableBuilder {
	schema, err := avro.Parse(`{"type": "record", "name": "HoodieCleanMetadata", "fields": [{"name": "earliestCommitToRetain", "type": "string"}]}`)
	require.NoError(s, err)
	var data bytes.Buffer
	container, err := ocf.NewWriter(&data, schema)
	require.NoError(s, err)
	require.NoError(s, container.Encode(map[string]any{"earliestCommitToRetain": s.times[len(s.times)-retained]}))
	require.NoError(s, container.Close())
	s.file(".hoodie/"+s.now.Format("20060102150405")+"500.clean", data.Bytes())
	return s
}

func (s *tableBuilder) pending(age time.Duration) *tableBuilder {
	s.now = s.now.Add(time.Second)
	s.file(".hoodie/"+s.instant()+".compaction.requested", nil)
	s.now = s.now.Add(age)
	return s
}

func findings(t *testing.T, dir string, options health.Options) map[string]health.Finding {
	t.Helper()
	index, snapshot := latest(t, dir)
	all, err := health.Check(t.Context(), index, snapshot, options)
	require.NoError(t, err)
	byRule := map[string]health.Finding{}
	for _, finding := range all {
		require.NotEmpty(t, finding.Found, finding.Rule)
		require.Equal(t, finding.Status == health.Warn, finding.Advice != "", finding.Rule)
		byRule[finding.Rule] = finding
	}
	return byRule
}

func TestEachRulePassesAndFails(t *testing.T) {
	cow := func() *tableBuilder { return newTableBuilder(t, "COPY_ON_WRITE") }
	mor := func() *tableBuilder { return newTableBuilder(t, "MERGE_ON_READ").commits(1) }
	written := func(name string) *tableBuilder { return &tableBuilder{dir: testlake.Unpack(t, name, t.TempDir())} }
	const ok, warn, unknown = health.OK, health.Warn, health.Unknown
	for _, c := range []struct {
		rule   string
		table  *tableBuilder
		status health.Status
		found  string
	}{
		{"cleaning", cow(), ok, "no old versions"},
		{"cleaning", cow().commits(1), ok, "no old versions"},
		{"cleaning", written("cleaned_h12"), ok, "last cleaned at 20261225195737708"},
		{"cleaning", cow().commits(3), warn, "never cleaned in 3 commits; old versions take 2.0 KiB in 2 files"},
		{"cleaning", written("archived_h015"), warn, "never cleaned in 14 commits"},
		{"cleaning", written("replaced_h12"), warn, "in 4 files"},

		{"cleaning_daily", cow().commits(3).clean(2), ok, "since the last commit"},
		{"cleaning_daily", cow().commits(3).clean(2).commits(23), ok, "23 hours"},
		{"cleaning_daily", cow().commits(3).clean(2).commits(25), warn, "25 hours"},
		{"cleaning_daily", cow().every(48 * time.Hour).commits(3), warn, "4 days"},
		{"cleaning_daily", mor().every(48 * time.Hour).deltas(3), ok, "no old versions"},

		{"compaction_retention", cow().commits(3).clean(1), ok, "copy-on-write"},
		{"compaction_retention", mor().deltas(5).commits(1).deltas(2).clean(6), ok, "retains 6 commits, with 5 between"},
		{"compaction_retention", mor().deltas(5).commits(1).deltas(2).clean(5), warn, "retains 5 commits, with 5 between"},
		{"compaction_retention", mor().deltas(2).commits(1).clean(3).deltas(4), warn, "with 4 between"},
		{"compaction_retention", written("life_mor_h12"), unknown, "no clean"},

		{"streaming_retention", cow().every(10 * time.Minute).commits(13).clean(12), ok, "2 hours take 12"},
		{"streaming_retention", cow().every(10 * time.Minute).commits(13).clean(11), warn, "retains 11 commits, one every 10 minutes"},
		{"streaming_retention", cow().every(time.Minute).commits(5).every(100 * time.Hour).commits(1).clean(5), warn, "take 120"},
		{"streaming_retention", written("cleaned_h015"), warn, "retains 1 commit,"},
		{"streaming_retention", cow().commits(3), unknown, "no clean"},

		{"old_versions", cow().commits(3), ok, "take 2.0 KiB beside 1000 B of current files; retaining 1 commit would free 1000 B"},
		{"old_versions", cow().commits(4), warn, "would free 2.0 KiB"},
		{"old_versions", written("cleaned_h12"), ok, "would free 0 B"},

		{"history_reach", written("archived_h12"), ok, "the first commit"},
		{"history_reach", cow().commits(5).clean(2), ok, "back to 20250101040000000"},
		{"history_reach", written("cleaned_h12"), warn, "back to 20261225195733633 and changes to checkpoint 20261225195736934: 1 of 5"},

		{"log_backlog", mor().deltas(10), ok, "up to 10 writes"},
		{"log_backlog", mor().deltas(11), warn, "up to 11 writes"},
		{"log_backlog", mor().deltas(11).commits(1), ok, "no logs"},
		{"log_backlog", mor().write(1, "deltacommit", 1, 200<<20), warn, "200 MiB"},

		{"stuck_instants", mor(), ok, "nothing"},
		{"stuck_instants", mor().pending(30 * time.Minute), ok, "30 minutes"},
		{"stuck_instants", mor().pending(3 * time.Hour), warn, "the compaction at 20250101010001000 has been requested for at least 3 hours"},

		{"small_files", cow().write(1, "commit", 10, 1000), ok, "10 of 10"},
		{"small_files", cow().write(1, "commit", 11, 1000), warn, "11 of them in p"},
		{"small_files", cow().write(1, "commit", 11, 12<<20), ok, "no file group"},

		{"metadata_table", cow(), ok, "no metadata table"},
		{"metadata_table", written("life_mor_h12"), ok, "every commit"},
		{"metadata_table", written("stale_metadata_h12"), warn, "lacks commit"},

		{"merger", cow(), ok, "copy-on-write"},
		{"merger", written("payload_dms_h015"), ok, "built-in"},
		{"merger", written("payload_unknown_h015"), warn, "the custom merger"},

		{"data_files", written("life_mor_h015"), ok, "no file"},
		{"data_files", written("flink_summed_sizes_made"), ok, "no file"},
		{"data_files", written("damaged_base_h12"), warn, ".parquet is damaged"},
		{"data_files", written("damaged_log_h12"), warn, ".log."},
		{"data_files", written("damaged_log_h015"), warn, ".log."},
	} {
		finding := findings(t, c.table.dir, health.Options{Now: c.table.now})[c.rule]
		assert.Equal(t, c.status, finding.Status, finding)
		assert.Contains(t, finding.Found, c.found, c.rule)
	}
}

func TestStreamingHours(t *testing.T) {
	dir := newTableBuilder(t, "COPY_ON_WRITE").commits(5).clean(4).dir
	require.Equal(t, health.OK, findings(t, dir, health.Options{StreamingHours: 4})["streaming_retention"].Status)
	require.Contains(t, findings(t, dir, health.Options{StreamingHours: 4.5})["streaming_retention"].Advice, " to 5")
	index, snapshot := latest(t, dir)
	for _, hours := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := health.Check(t.Context(), index, snapshot, health.Options{StreamingHours: hours})
		require.ErrorIs(t, err, table.ErrInvalid)
	}
}

// A file's time is zone-free, but a copy resets it. The instant itself then still tells.
func TestStuckInstantOfACopiedTable(t *testing.T) {
	s := newTableBuilder(t, "MERGE_ON_READ").commits(1).pending(0)
	requested := s.instant()
	for age, want := range map[time.Duration]health.Status{8 * time.Hour: health.OK, 14 * time.Hour: health.Warn} {
		now := s.now.Add(age)
		require.NoError(t, os.Chtimes(filepath.Join(s.dir, ".hoodie", requested+".compaction.requested"), now, now))
		require.Equal(t, want, findings(t, s.dir, health.Options{Now: now})["stuck_instants"].Status)
	}
}

func freshness(t *testing.T, dir string) ([]health.PartitionFreshness, error) {
	t.Helper()
	index, snapshot := latest(t, dir)
	return health.Freshness(t.Context(), index, snapshot)
}

func TestFreshnessGivesTheCasesAnswers(t *testing.T) {
	for name, source := range map[string]string{"freshness_declared_h12": health.Declared, "freshness_watermarks_h12": health.WriteStats} {
		rows, err := freshness(t, testlake.Unpack(t, name, t.TempDir()))
		require.NoError(t, err)
		var got [][]any
		for _, row := range rows {
			if row.Source == "" {
				require.Equal(t, health.PartitionFreshness{Partition: row.Partition}, row)
				got = append(got, []any{row.Partition, nil, nil})
				continue
			}
			require.Equal(t, source, row.Source)
			got = append(got, []any{row.Partition, row.MinEventTime.UnixMilli(), row.MaxEventTime.UnixMilli()})
		}
		require.Equal(t, testlake.Spell(testlake.Checks(t, name)[0].Rows), testlake.Spell(got))
	}
}

func TestNewestCommitWithEventTimesWins(t *testing.T) {
	s := newTableBuilder(t, "COPY_ON_WRITE")
	requireLatest := func(want health.PartitionFreshness) {
		t.Helper()
		want.Partition, want.Instant = "p", s.commits(1).instant()
		rows, err := freshness(t, s.commits(1).dir) // A silent commit changes nothing.
		require.NoError(t, err)
		require.Equal(t, []health.PartitionFreshness{want}, rows)
	}
	noon := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, spelled := range []string{"2025-01-01T12:00:00Z", "2025-01-01T21:00:00.000+09:00", "2025-01-01T12:00:00", "2025-01-01 12:00", "2025-01-01T12:00:00.000000001Z"} {
		s.stats = map[string]any{"minEventTime": 1}
		s.extra = map[string]string{health.Declared: `{"partition=p": {"min_event_time": null, "max_event_time": "` + spelled + `"}, "partition=gone": {}}`}
		requireLatest(health.PartitionFreshness{MaxEventTime: noon, Source: health.Declared})
	}
	s.stats = map[string]any{"minEventTime": 0}
	requireLatest(health.PartitionFreshness{MinEventTime: time.Unix(0, 0).UTC(), Source: health.WriteStats})

	s.extra = map[string]string{health.Declared: `{"partition=p": {"max_event_time": "noon"}}`}
	_, err := freshness(t, s.commits(1).dir)
	require.ErrorContains(t, err, "commit "+s.instant()+" has a malformed")
}
