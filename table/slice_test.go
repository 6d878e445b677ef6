package table_test

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/storage"
	"hudiflight/table"
)

func TestSlices(t *testing.T) {
	for _, c := range []struct {
		name, version, timeline, listed, want string
	}{
		{"the newest committed base file", "6", "10.commit, 20.commit, 30.inflight",
			"a_0_10.parquet a_0_20.parquet a_0_30.parquet b_0_30.parquet", "a_0_20.parquet"},
		{"archived commits count", "6", "20.commit", "a_0_10.parquet b_0_25.parquet", "a_0_10.parquet"},
		{"a pending write holds the archive's boundary", "6", "10.inflight, 20.commit", "a_0_10.parquet b_0_15.parquet", ""},
		{"a gap after a savepoint", "6", "10.commit, 10.savepoint, 30.commit", "a_0_10.parquet a_0_20.parquet", "a_0_20.parquet"},
		{"logs by number, not by text", "6", "10.deltacommit", ".a_10.log.10_0 .a_10.log.2_1 .a_10.log.2_0 .a_10.log.3_0.cdc",
			".a_10.log.2_0 .a_10.log.2_1 .a_10.log.10_0"},
		{"a pending compaction joins two slices", "6", "10.deltacommit, 20.compaction.inflight, 30.deltacommit",
			"a_0_10.parquet .a_10.log.1_0 a_0_20.parquet .a_20.log.1_0", "a_0_10.parquet .a_10.log.1_0 .a_20.log.1_0"},
		{"the attempt that the commit names", "6", "10.commit +a_1_10.parquet", "a_0_10.parquet a_1_10.parquet a_2_10.parquet", "a_1_10.parquet"},
		{"a named file that is not listed", "6", "10.commit +a_0_10.parquet, 20.commit +a_0_20.parquet", "a_0_10.parquet", "a_0_20.parquet"},
		{"only a completed replace hides", "6", "10.commit, 20.replacecommit -a, 30.replacecommit.inflight -b",
			"a_0_10.parquet b_0_10.parquet c_0_20.parquet d_0_30.parquet", "b_0_10.parquet | c_0_20.parquet"},
		{"buckets that are being resized", "6", "10.deltacommit, 20.replacecommit.requested, 30.deltacommit +.a_10.log.2_0 +.b_20.log.1_0",
			".a_10.log.1_0", ".a_10.log.1_0 .a_10.log.2_0"},
		{"uncommitted logs", "9", "10_11.deltacommit, 20.deltacommit.inflight, 30_31.deltacommit",
			"a_0_10.parquet .a_20.log.1_0 .a_30.log.1_0 .b_20.log.1_0", "a_0_10.parquet .a_30.log.1_0"},
		{"a log goes by when it completed", "9", "10_11.deltacommit, 20_35.deltacommit, 22_25.deltacommit, 30_40.commit",
			".a_10.log.1_0 .a_20.log.1_0 .a_22.log.1_0 a_0_30.parquet", "a_0_30.parquet .a_20.log.1_0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := script(t, c.version)
			s.instants(strings.Split(c.timeline, ",")...)
			var listed []storage.Entry
			for name := range strings.FieldsSeq(c.listed) {
				listed = append(listed, storage.Entry{Name: name, Size: 1})
			}
			found, err := s.latest().Slices(t.Context(), "p", listed)
			require.NoError(t, err)
			var got []string
			for _, slice := range found {
				got = append(got, "|")
				for _, file := range slice.Files() {
					got = append(got, path.Base(file.Path))
				}
			}
			assert.Equal(t, c.want, strings.TrimPrefix(strings.Join(got, " "), "| "))
		})
	}
}

func TestParseFileName(t *testing.T) {
	for name, want := range map[string]string{
		"id_with_bars-0_1-2-3_20250101.parquet": "id_with_bars-0 20250101",
		".id-0_20250101.log.1_1-2-3":            "id-0 20250101",
		".id-0_20250101.log.1":                  "id-0 20250101",
		".id-0_20250101.log.1_1-2-3.cdc":        "",
		".id-0_1-2-3_20250101.parquet.crc":      "",
		"..id-0_20250101.log.1_1-2-3.crc":       "",
		".hoodie_partition_metadata.parquet":    "",
		"part-00000.parquet":                    "",
	} {
		id, instant, ok := table.ParseFileName(name)
		assert.Equal(t, want, strings.TrimSpace(id+" "+instant), name)
		assert.Equal(t, want != "", ok, name)
	}
}

func TestACommittedFileOfAnUnknownShapeIsRefused(t *testing.T) {
	for name, cause := range map[string]string{
		"part-0.snappy.parquet_hudiext":              "named like no base file",
		"a_0-1-0_20260701120000000_1.delete.parquet": "named like no base file",
		"a_0-1-0_20.vortex":                          "named like no base file",
	} {
		s := script(t, "6")
		s.instants("10.commit +a_0_10.parquet +.a_10.log.1_0.cdc", "20.commit +"+name)
		timeline, err := s.Timeline(t.Context())
		require.NoError(t, err)
		_, err = timeline.Latest(t.Context())
		require.ErrorIs(t, err, table.ErrUnsupported)
		require.ErrorContains(t, err, "p/"+name)
		require.ErrorContains(t, err, cause)
		_, err = timeline.Only("all", nil).Slices(t.Context(), "p", nil)
		require.ErrorIs(t, err, table.ErrUnsupported)
		_, err = timeline.AsOf(t.Context(), "10")
		require.NoError(t, err)
	}
}
