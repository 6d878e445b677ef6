package table_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/table"
)

func TestPropertiesAreReadAsJavaWritesThem(t *testing.T) {
	config := script(t, "6", "#a comment\r", "hoodie.table.recordkey.fields = a, b,\r", `escaped=x\:y \u00e9 ${z}`).latest().Config()
	require.Equal(t, []string{"a", "b"}, config.KeyFields)
	require.Equal(t, "x:y é ${z}", config.Get("escaped"))
	require.True(t, config.MergeOnRead && config.MetaFields)
}

func TestTheBackupIsReadWhilePropertiesAreReplaced(t *testing.T) {
	s := script(t, "6")
	s.write(".hoodie/hoodie.properties", "")
	_, err := s.Latest(t.Context())
	require.ErrorIs(t, err, table.ErrCorrupt)
	s.write(".hoodie/hoodie.properties.backup", "hoodie.table.version=5")
	require.Equal(t, 5, s.latest().Config().Version)
}

func TestOldVersionsAreRefusedWithTheWayOut(t *testing.T) {
	for _, version := range []string{"0", "1", "2"} {
		_, err := script(t, version).Latest(t.Context())
		require.ErrorIs(t, err, table.ErrUnsupported)
		require.Regexp(t, "table version "+version+" is not supported.*Hudi 0.14 or 0.15 upgrades.*1.1 and later refuse", err.Error())
	}
}

func TestEarlyVersionsNameThePartitionOfNullsDefault(t *testing.T) {
	for version, isNull := range map[string]bool{"4": true, "5": false} {
		s := script(t, version, "hoodie.table.partition.fields=a", "hoodie.datasource.write.drop.partition.columns=true")
		s.instants("10.commit")
		value, err := s.latest().PathValue("default", "a")
		require.NoError(t, err)
		require.Equal(t, isNull, value.IsNull(0), version)
	}
}

func TestEarlyVersionsTrustNoUnrecordedKeyGeneratorAndNoIndex(t *testing.T) {
	for version, trusted := range map[string]bool{"3": false, "4": false, "5": true} {
		s := script(t, version, "hoodie.table.partition.fields=a", "hoodie.table.metadata.partitions=files")
		s.instants("10.commit")
		require.Equal(t, trusted, s.latest().PathDecides("a"), version)
		require.Equal(t, trusted, s.latest().Config().BuiltIndexes() != nil, version)
	}
}

func TestInstantsOfSecondsAndOfMillisecondsShareATimeline(t *testing.T) {
	s := script(t, "3")
	s.instants("20211130235959.commit +a_0_20211130235959.parquet", "20211201000000500.commit +a_0_20211201000000500.parquet")
	timeline := s.latest().Timeline()
	for asOf, want := range map[string]string{"20211130235959": "20211130235959", "2021-12-01 00:00:00": "20211130235959", "2021-12-01 00:00:01": "20211201000000500"} {
		instant, err := timeline.ParseTime(asOf)
		require.NoError(t, err)
		past, err := timeline.AsOf(t.Context(), instant)
		require.NoError(t, err)
		found, err := past.Slices(t.Context(), "p", nil)
		require.NoError(t, err)
		require.Equal(t, want, found[0].Base.Instant, asOf)
	}
}
