package reader_test

import (
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

func TestTablesThatShareACacheKeepTheirOwnZones(t *testing.T) {
	// Spark 2's calendar moves this time by ten days in UTC, and not at all at +09:00.
	stored := time.Date(1582, 10, 14, 18, 0, 0, 0, time.UTC)
	b := newBuilder(t, 6, []column{{"at", `{"type":"long","logicalType":"timestamp-micros"}`, arrow.FixedWidthTypes.Timestamp_us}})
	file := func(k string) []byte {
		return parquetFileWithKeys(t, bySpark2, b.columns, []row{{key: k, "at": stored.Format(time.RFC3339)}})
	}
	b.base(file("based"))
	b.commit()
	b.log(logtest.Parquet, logtest.Header{logtest.Schema: avroSchema(b.columns)}, file("logged"))
	b.commit()

	shared := table.NewCache(1 << 20)
	for zone, want := range map[*time.Location]time.Time{nil: stored.AddDate(0, 0, -10), time.FixedZone("+09:00", 9*3600): stored} {
		snapshot, err := table.New(b, table.Options{Cache: shared, Zone: zone}).Latest(t.Context())
		require.NoError(t, err)
		at := filter.Int(want.UnixMicro())
		require.Equal(t, []filter.Value{at, at}, valuesOf(t, snapshot, "at", nil), zone)
	}
}

func TestTablesThatShareACacheKeepTheirOwnTrustInPaths(t *testing.T) {
	b := newBuilder(t, 9, []column{text("city")}, "hoodie.table.partition.fields=city")
	b.update(row{key: "moved", "city": "rome"})
	b.commit()

	shared := table.NewCache(1 << 20)
	for opaque, want := range map[bool]string{false: `["oslo"]`, true: `["rome"]`} {
		snapshot, err := table.New(b, table.Options{Cache: shared, OpaquePaths: opaque}).Latest(t.Context())
		require.NoError(t, err)
		found, err := snapshot.Slices(t.Context(), "", nil)
		require.NoError(t, err)
		slice := found[0]
		slice.Partition = "oslo" // The builder writes only to the table's root.
		r, err := reader.New(snapshot, columns("city"))
		require.NoError(t, err)
		var got result
		require.NoError(t, got.addAll(r.Read(t.Context(), slice)))
		require.Equal(t, []string{want}, got.rows)
	}
}

func TestTablesThatShareACacheKeepTheirOwnMergeModes(t *testing.T) {
	b := newBuilder(t, 6, []column{long("n")}, "hoodie.table.precombine.field=n", "hoodie.compaction.payload.class=com.example.Own")
	b.base(parquetFile(t, b.columns, []row{{key: "a", "n": 5}}))
	b.commit()
	b.update(row{key: "a", "n": 1})
	b.commit()

	shared := table.NewCache(1 << 20)
	for mode, want := range map[table.MergeMode]string{table.CommitTime: "[1]", table.EventTime: "[5]"} {
		got, err := readLatest(t, table.New(b, table.Options{Cache: shared, MergeAs: mode}), columns("n"))
		require.NoError(t, err)
		require.Equal(t, []string{want}, got.rows)
	}
}
