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
	for _, version := range []string{"3", "4"} {
		_, err := script(t, version).Latest(t.Context())
		require.ErrorIs(t, err, table.ErrUnsupported)
		require.Regexp(t, "table version "+version+" is not supported.*Hudi 0.14 or 0.15 upgrades", err.Error())
	}
}
