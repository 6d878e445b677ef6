package spill

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hudiflight/internal/fault"
)

// A keeper loads files of one batch, and counts how many it had to write.
type keeper struct {
	*testing.T
	space   *Space
	written atomic.Int64
}

func newKeeper(t *testing.T) *keeper { return &keeper{T: t, space: New(t.TempDir(), 1<<20)} }

func (k *keeper) load(key, group int) (Extent, *File, error) {
	return Load(k.Context(), k.space, key, group, func(_ context.Context, file *File) (Extent, int64, error) {
		k.written.Add(1)
		at, err := file.Write(numbers(heap, 0, 10, 10))
		return at, 16, err
	})
}

// use returns the file's size.
func (k *keeper) use(key, group int) int64 {
	_, file, err := k.load(key, group)
	require.NoError(k, err)
	defer file.Release()
	return file.size
}

func TestConcurrentCallersShareOneFile(t *testing.T) {
	k := newKeeper(t)
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error { _, _, err := k.load(1, 1); return err })
	}
	require.NoError(t, callers.Wait())
	require.EqualValues(t, 1, k.written.Load())
}

func TestAnEvictedFileGoesWhenItsLastReaderDoes(t *testing.T) {
	k := newKeeper(t)
	at, oldest, err := k.load(1, 0)
	require.NoError(t, err)
	k.use(2, 0)
	size := k.use(3, 0)
	require.Equal(t, 3*size, k.space.DiskBytes())
	batch, err := oldest.Read(heap, at)
	require.NoError(t, err)
	require.EqualValues(t, 10, batch.NumRows())
	oldest.Release()
	require.Equal(t, keptPerGroup*size, k.space.DiskBytes())
}

func TestARepeatedScanOfMoreThanFitsStillFindsFiles(t *testing.T) {
	const files, room, scans = 20, 18, 5
	k := newKeeper(t)
	size := k.use(0, 0)
	k.space.kept.diskLimit = func(string, int64) int64 { return room * size }
	for i := range files * scans {
		k.use(i%files, i%files)
		require.LessOrEqual(t, k.space.DiskBytes(), room*size)
	}
	require.Less(t, int(k.written.Load()), files*scans*3/4)
}

func TestAFailedFileIsNotKept(t *testing.T) {
	k, failure := newKeeper(t), errors.New("failed")
	_, _, err := Load(t.Context(), k.space, 1, 1, func(_ context.Context, file *File) (Extent, int64, error) {
		at, err := file.Write(numbers(heap, 0, 10, 10))
		return at, 0, errors.Join(err, failure)
	})
	require.ErrorIs(t, err, failure)
	require.Zero(t, k.space.DiskBytes())
	k.use(1, 1)
	require.EqualValues(t, 1, k.written.Load())
}

func TestAFullDiskEvictsKeptFilesAndNamesTheWayOut(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("the system has no /dev/full")
	}
	defer full.Close()
	k := newKeeper(t)
	k.use(1, 1)
	_, err = (&File{space: k.space, file: full}).Write(numbers(heap, 0, 10, 10))
	require.ErrorIs(t, err, fault.ErrLimit)
	require.ErrorContains(t, err, "no space left on device; make room there, set temp_dir")
	require.Zero(t, k.space.DiskBytes())
}

func TestAWriterGoesOnWhileAnyCallerWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeeper(t)
		loadWithin := func(key int, patience time.Duration) <-chan error {
			outcome := make(chan error, 1)
			go func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				_, file, err := Load(ctx, k.space, key, key, func(ctx context.Context, _ *File) (int, int64, error) {
					k.written.Add(1)
					select {
					case <-ctx.Done():
					case <-time.After(time.Minute):
					}
					return 0, 0, ctx.Err()
				})
				if err == nil {
					file.Release()
				}
				outcome <- err
			}()
			synctest.Wait()
			return outcome
		}
		writer, waiter := loadWithin(1, time.Second), loadWithin(1, time.Hour)
		require.NoError(t, <-waiter)
		require.NoError(t, <-writer)
		assert.EqualValues(t, 1, k.written.Load())

		began := time.Now()
		writer, waiter = loadWithin(2, time.Second), loadWithin(2, 5*time.Second)
		require.Error(t, <-waiter)
		require.Error(t, <-writer)
		assert.Equal(t, 5*time.Second, time.Since(began), "the work stops with its last caller")
	})
}
