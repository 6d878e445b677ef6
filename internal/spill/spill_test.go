package spill

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestOnlyAbandonedDirectoriesAreRemovedAtTheStart(t *testing.T) {
	parent := t.TempDir()
	living, err := OpenDir(parent)
	require.NoError(t, err)
	killed, err := OpenDir(parent)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(killed.Path, "rows"), nil, 0o600))
	require.NoError(t, killed.lock.Close())

	next, err := OpenDir(parent)
	require.NoError(t, err)
	require.NoDirExists(t, killed.Path)
	require.DirExists(t, living.Path)
	require.NoError(t, errors.Join(living.Remove(), next.Remove()))
}

var numbered = arrow.NewSchema([]arrow.Field{{Name: "key", Type: arrow.BinaryTypes.String}, {Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)

// numbers returns the rows [first, end), whose keys repeat after so many.
func numbers(mem memory.Allocator, first, end, keys int) arrow.RecordBatch {
	b := array.NewRecordBuilder(mem, numbered)
	defer b.Release()
	for n := first; n < end; n++ {
		b.Field(0).(*array.StringBuilder).Append(strconv.Itoa(n % keys))
		b.Field(1).(*array.Int64Builder).Append(int64(n))
	}
	return b.NewRecordBatch()
}

func TestPartitionsFitAndKeepEachKeysRowsInOrder(t *testing.T) {
	const rows = 20_000
	for name, c := range map[string]struct{ memory, keys, mostRows int }{
		"in memory":     {64 << 20, 3000, rows},
		"several times": {90_000, 3000, 30_000 / rowOverhead},
		"large keys":    {90_000, 10, rows / 10},
	} {
		t.Run(name, func(t *testing.T) {
			mem, dir := memory.NewCheckedAllocator(heap), t.TempDir()
			defer mem.AssertSize(t, 0)
			space := New(dir, 1)
			p := space.NewPartitioner(int64(c.memory))
			defer p.Close()
			for first := 0; first < rows; first += 100 {
				batch := numbers(mem, first, first+100, c.keys)
				require.NoError(t, p.Add(batch))
				batch.Release()
			}
			require.Equal(t, c.mostRows < rows, space.DiskBytes() > 0)
			names, _ := os.ReadDir(dir)
			require.Empty(t, names)

			total := 0
			require.NoError(t, p.Each(t.Context(), func(partition arrow.RecordBatch) error {
				require.LessOrEqual(t, int(partition.NumRows()), c.mostRows)
				seen := map[int]int{}
				for _, n := range partition.Column(1).(*array.Int64).Int64Values() {
					key := int(n) % c.keys
					require.Equal(t, key+seen[key]*c.keys, int(n))
					seen[key]++
					total++
				}
				return nil
			}))
			require.Equal(t, rows, total)
			require.Zero(t, space.DiskBytes())
		})
	}
}

func TestAKeyWithTooManyRowsIsThinned(t *testing.T) {
	const rows = 20_000
	p := New(t.TempDir(), 1).NewPartitioner(1)
	defer p.Close()
	p.Thin = func(first arrow.RecordBatch) ([]int32, error) {
		require.Less(t, int(first.NumRows()), rows/10)
		return []int32{int32(first.NumRows() - 1)}, nil
	}
	for first := 0; first < rows; first += 100 {
		require.NoError(t, p.Add(numbers(heap, first, first+100, 1)))
	}
	var got []int64
	require.NoError(t, p.Each(t.Context(), func(partition arrow.RecordBatch) error {
		got = append(got, partition.Column(1).(*array.Int64).Int64Values()...)
		return nil
	}))
	require.Less(t, len(got), rows/10)
	require.EqualValues(t, rows-1, got[len(got)-1])
}

func TestAFailedWriteNamesTempDir(t *testing.T) {
	_, err := New(filepath.Join(t.TempDir(), "missing"), 1).NewFile()
	require.ErrorIs(t, err, fault.ErrLimit)
	require.NotErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "set temp_dir")
}

func TestSpillingJobsLeaveRoomForQuickOnes(t *testing.T) {
	space := New("", 100)
	release, err := space.ReserveSpilling(t.Context())
	require.NoError(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = space.ReserveSpilling(ended)
	require.ErrorIs(t, err, context.Canceled)
	require.False(t, space.spilling.TryAcquire(1))

	releaseQuick, err := space.Reserve(t.Context(), 1000)
	require.NoError(t, err)
	require.False(t, space.quick.TryAcquire(1))
	release()
	releaseQuick()
	require.True(t, space.quick.TryAcquire(75))
	require.True(t, space.spilling.TryAcquire(25))
}

func TestATinyJobDoesNotWait(t *testing.T) {
	space := New("", 1<<20)
	releaseAll, err := space.Reserve(t.Context(), 1<<20)
	require.NoError(t, err)
	defer releaseAll()
	release, err := space.Reserve(t.Context(), 1000)
	require.NoError(t, err)
	release()
	require.False(t, space.quick.TryAcquire(1))
}
