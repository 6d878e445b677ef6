package table_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/storage"
)

func (s *scripted) basePaths(listed ...storage.Entry) (paths []string) {
	s.Helper()
	found, err := s.latest().Slices(s.Context(), "p", listed)
	require.NoError(s, err)
	for _, slice := range found {
		paths = append(paths, slice.Base.Path)
	}
	return paths
}

func TestExternalFilesAreFoundUnderTheirOwnNames(t *testing.T) {
	s := script(t, "6")
	s.instants("20.replacecommit +part_0.snappy.parquet_20_hudiext +ab/c=d/part.parquet_20_fg%3Dab%2Fc%3Dd_hudiext")
	require.ElementsMatch(t, []string{"p/part_0.snappy.parquet", "p/ab/c=d/part.parquet", "p/old"}, s.basePaths(storage.Entry{Name: "old_10_hudiext", Size: 1}))
	s.instants("30.replacecommit -ab/c=d/part.parquet -part_0.snappy.parquet")
	require.Empty(t, s.basePaths())
	s.instants("40.replacecommit +part_0.snappy.parquet_40_hudiext")
	require.Equal(t, []string{"p/part_0.snappy.parquet"}, s.basePaths())
}

func TestAnExternalFileThatHudiWroteIsReplacedUnderEitherID(t *testing.T) {
	const id = "3b1c9a52-1111-2222-3333-444444444444-0"
	const name = id + "_0-1-0_5.parquet"
	for _, replaced := range []string{id, name} {
		s := script(t, "6")
		s.instants("10.replacecommit +"+name+"_10_hudiext", "20.replacecommit +new.parquet_20_hudiext -"+replaced)
		require.Equal(t, []string{"p/new.parquet"}, s.basePaths())
	}
}

func TestExternalPathsGiveOnlyTheValuesThatTheyName(t *testing.T) {
	s := script(t, "6", "hoodie.table.partition.fields=a,at")
	s.instants("10.replacecommit +part.parquet_10_hudiext")
	snapshot := s.latest()
	require.Equal(t, [][]filter.Range{{filter.Exactly(filter.Text("x")), {}}}, snapshot.PartitionRanges("0110/a=x/at_day=2024-01-31", false))
	require.Equal(t, [][]filter.Range{{{}, {}}}, snapshot.PartitionRanges("a=2024/01/31", false))

	value, err := snapshot.OmittedValue("a=x%2Fy+z/date=2024-01-31", "a")
	require.NoError(t, err)
	require.Equal(t, "x/y+z", value.ValueStr(0))
	_, err = snapshot.OmittedValue("Xy", "a") // Delta's random prefix.
	require.ErrorContains(t, err, `the partition path "Xy"`)
}
