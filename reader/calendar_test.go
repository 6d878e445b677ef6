package reader_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/table"
)

var bySpark2 = map[string]string{"org.apache.spark.version": "2.4.8"}

func TestLegacyDatesInPagesAndLogBlocks(t *testing.T) {
	const first, rows = -719_164, 5000 // from 0001-01-01, which is two days later in SQL's calendar
	b := newBuilder(t, 6, []column{{"day", `{"type":"int","logicalType":"date"}`, arrow.FixedWidthTypes.Date32}})
	var based []row
	for i := range rows {
		based = append(based, row{key: fmt.Sprint(i), "day": first + i})
	}
	b.base(parquetFileWithKeys(t, bySpark2, b.columns, based,
		parquet.WithPageIndexEnabled(true), parquet.WithDictionaryDefault(false), parquet.WithBatchSize(100), parquet.WithDataPageSize(400)))
	b.commit()
	b.log(logtest.Parquet, logtest.Header{logtest.Schema: avroSchema(b.columns)},
		parquetFileWithKeys(t, bySpark2, b.columns, []row{{key: "logged", "day": first + rows}}))
	b.commit()
	snapshot := latest(t, b)
	for _, i := range []int64{0, 98, 99, 100, 199, rows - 1, rows} {
		day := filter.Int(first + 2 + i)
		require.Equal(t, []filter.Value{day}, valuesOf(t, snapshot, "day", filter.OneOf(filter.Term{Column: "day"}, day)), i)
	}
}

func TestLegacyTimestampsWithoutAZoneTakeTheTables(t *testing.T) {
	// In UTC this is the last Julian day. At +09:00 it is the first Gregorian one, which needs no rebasing.
	stored := time.Date(1582, 10, 14, 18, 0, 0, 0, time.UTC)
	b := newBuilder(t, 6, []column{{"at", `{"type":"long","logicalType":"timestamp-micros"}`, arrow.FixedWidthTypes.Timestamp_us}})
	b.base(parquetFileWithKeys(t, bySpark2, b.columns, []row{{key: "a", "at": stored.Format(time.RFC3339)}}))
	b.commit()
	for zone, want := range map[*time.Location]time.Time{nil: stored.AddDate(0, 0, -10), time.FixedZone("+09:00", 9*3600): stored} {
		snapshot, err := table.New(b, table.Options{Zone: zone}).Latest(t.Context())
		require.NoError(t, err)
		require.Equal(t, []filter.Value{filter.Int(want.UnixMicro())}, valuesOf(t, snapshot, "at", nil))
	}
}
