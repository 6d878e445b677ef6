package table_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

func listDir(ctx context.Context, snapshot *table.Snapshot, partition string) ([]storage.Entry, error) {
	return snapshot.List(ctx, partition)
}

// requireStepsAgree holds each step's slices against those of the whole listing, for every file
// group of the partitions that active commits wrote to.
func requireStepsAgree(t *testing.T, end *table.Snapshot, writes []table.Instant) {
	for step, err := range end.Replay(t.Context(), writes) {
		require.NoError(t, err)
		for _, partition := range end.WrittenPartitions() {
			listed, err := end.List(t.Context(), partition)
			require.NoError(t, err)
			ids := map[string]bool{}
			for _, entry := range listed {
				id, _, _ := table.ParseFileName(entry.Name)
				ids[id] = true
			}
			for _, commit := range append(slices.Clip(end.Timeline().Commits()), step.Commit) {
				for _, write := range commit.Writes[partition] {
					ids[write.FileID] = true
				}
			}
			for _, state := range []*table.Snapshot{step.Before, step.After} {
				want, wantErr := state.Slices(t.Context(), partition, listed)
				got, err := step.Slices(t.Context(), state, map[string][]string{partition: slices.Sorted(maps.Keys(ids))}, listDir)
				if require.Equal(t, wantErr == nil, err == nil, "%v against %v", err, wantErr); err == nil && len(want)+len(got) > 0 {
					require.Equal(t, want, got, "at %s", step.Commit.Requested)
				}
			}
		}
	}
}

func TestStepsFindTheSlicesOfTheWholeListing(t *testing.T) {
	for _, name := range testlake.Cases(t, "*") {
		t.Run(name, func(t *testing.T) {
			end, err := table.New(testlake.Store(t, name), table.Options{}).Latest(t.Context())
			if err != nil {
				t.Skip("flightd refuses this table")
			}
			writes, err := end.Timeline().Writes(t.Context(), "")
			require.NoError(t, err)
			requireStepsAgree(t, end, writes)
			if len(writes) > 2 { // As when the second commit appeared after a consumer had the third.
				requireStepsAgree(t, end, slices.Delete(writes, 2, 3)[1:])
			}
		})
	}
}

func TestReplayCostGrowsWithTheCommits(t *testing.T) {
	at := func(i int) string { return fmt.Sprintf("2025010100%07d", i) }
	shapes := map[string]func(i int) (group, file string){
		"a new group each": func(i int) (string, string) { return fmt.Sprint("g", i), fmt.Sprintf("g%d_0-0-0_%s.parquet", i, at(i)) },
		"one group":        func(i int) (string, string) { return "g", "g_0-0-0_" + at(i) + ".parquet" },
		"logs and compactions": func(i int) (string, string) {
			if i%5 == 0 {
				return "g", "g_0-0-0_" + at(i) + ".parquet"
			}
			return "g", fmt.Sprintf(".g_%s.log.%d_0-0-0", at(i-i%5), i%5)
		},
	}
	for name, shape := range shapes {
		allocations := func(commits int) float64 {
			s := script(t, "6")
			for i := range commits {
				_, file := shape(i)
				s.write("p/"+file, "x")
				s.instants(at(i) + ".deltacommit +" + file)
			}
			end := s.latest()
			writes, err := end.Timeline().Writes(t.Context(), "")
			require.NoError(t, err)
			s.store.Take()
			count := testing.AllocsPerRun(1, func() {
				i := 0
				for step, err := range end.Replay(t.Context(), writes) {
					require.NoError(t, err)
					group, _ := shape(i)
					found, err := step.Slices(t.Context(), step.After, map[string][]string{"p": {group}}, listDir)
					require.NoError(t, err)
					require.Len(t, found, 1)
					i++
				}
			})
			listed, _ := s.store.Take()
			require.Equal(t, []string{"p"}, listed, name)
			return count
		}
		require.Less(t, allocations(300), 12*allocations(30), name)
	}
}

func TestLongTimelinesKeepEachPartitionsCommits(t *testing.T) {
	s := script(t, "6")
	for i := 100; i < 300; i++ {
		s.instants(fmt.Sprintf("%d.deltacommit +g%d_0-0-0_%d.parquet", i, i, i))
	}
	s.write(".hoodie/300.replacecommit", `{"operationType": "DELETE_PARTITION", "partitionToReplaceFileIds": {"p": ["g100"]}}`)
	for partition, want := range map[string]int{"p": 199, "q": 0} {
		found, err := s.latest().Slices(t.Context(), partition, nil)
		require.NoError(t, err)
		require.Len(t, found, want)
	}
}
