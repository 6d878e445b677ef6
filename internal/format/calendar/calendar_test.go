package calendar

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/fault"
)

func rebasedDate(day int64) int64 {
	days := []int32{int32(day)}
	RebaseDates(days)
	return int64(days[0])
}

func rebased(t *testing.T, stored int64, unit arrow.TimeUnit, zone string) int64 {
	t.Helper()
	times := []int64{stored}
	require.NoError(t, RebaseTimestamps(times, unit, zone))
	return times[0]
}

func TestRebasesAsSparkDoes(t *testing.T) {
	examples, err := os.ReadFile("testdata/rebased.txt")
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(examples)), "\n")[1:] {
		fields := strings.Fields(line)
		zone, stored, want := fields[0], number(fields[1]), number(fields[2])
		if zone == "date" {
			require.Equal(t, want, rebasedDate(stored), line)
			continue
		}
		require.Equal(t, want, rebased(t, stored, arrow.Microsecond, zone), line)
		require.Equal(t, floorDiv(want, 1000), rebased(t, floorDiv(stored, 1000), arrow.Millisecond, zone), line)
	}
}

func TestExtremesDoNotWrapAround(t *testing.T) {
	require.Negative(t, rebasedDate(math.MinInt32))
	require.Negative(t, rebased(t, math.MinInt64, arrow.Microsecond, "America/Sitka"))
	require.EqualValues(t, math.MaxInt64, rebased(t, math.MaxInt64, arrow.Microsecond, "Asia/Manila"))
}

func TestUnknownZoneFailsOnlyOldTimes(t *testing.T) {
	require.NoError(t, RebaseTimestamps([]int64{0, firstZonedSecond}, arrow.Second, "Mars/Olympus"))
	require.ErrorIs(t, RebaseTimestamps([]int64{firstZonedSecond - 1}, arrow.Second, "Mars/Olympus"), fault.ErrUnsupported)
}

func TestWidenedRangesHoldBothCalendars(t *testing.T) {
	requireHolds := func(of arrow.DataType, bound, value int64) {
		where := filter.Comparison{Op: filter.Equal, Value: filter.Int(value)}
		require.True(t, filter.MayMatch(where, func(filter.Term) filter.Range { return Widen(filter.Exactly(filter.Int(bound)), of) }), "%d, %d", bound, value)
	}
	for day := int64(-720_000); day < firstGregorianDay+100; day += 7 {
		requireHolds(arrow.FixedWidthTypes.Date32, day, rebasedDate(day))
		requireHolds(arrow.FixedWidthTypes.Date32, rebasedDate(day), day)
	}
	for zone := range zones() {
		for _, second := range []int64{-62_135_769_600, firstGregorianDay * secondsPerDay, firstZonedSecond - 1} {
			requireHolds(arrow.FixedWidthTypes.Timestamp_s, second, rebased(t, second, arrow.Second, zone))
			requireHolds(arrow.FixedWidthTypes.Timestamp_s, rebased(t, second, arrow.Second, zone), second)
		}
	}
}

func TestWidenKeepsModernBoundsAndOtherTypes(t *testing.T) {
	born := filter.Exactly(filter.Int(time.Date(1901, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()))
	require.Equal(t, born, Widen(born, arrow.FixedWidthTypes.Timestamp_us))
	low := filter.Exactly(filter.Int(math.MinInt64))
	require.Equal(t, low, Widen(low, arrow.PrimitiveTypes.Int64))
	require.Equal(t, filter.Range{Max: filter.Int(9)}, Widen(filter.Range{Min: filter.Int(-719_164), Max: filter.Int(9)}, arrow.FixedWidthTypes.Date32))
}
