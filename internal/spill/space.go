// Package spill lets work that is larger than memory go through temporary files.
//
// Merges share one [Space]. A job that fits in memory reserves what it needs there, and so waits
// its turn. A larger one gets a fixed amount, and divides its rows by key with a [Partitioner].
// [Load] keeps such a job's result for the next query.
package spill

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// maxSpillingBytes is the most memory that one spilling job gets. More would hardly speed it
// up, and is better used by other jobs at the same time.
const maxSpillingBytes = 64 << 20

// A job is tiny if it needs at most maxTinyBytes, and tinyJobs of its size would fit. Far fewer run at once.
const maxTinyBytes, tinyJobs = 1 << 20, 256

// A Space is an amount of memory that jobs take turns with, and a directory for what does not
// fit. It is safe for concurrent use, and needs no closing.
//
// A job must not wait for a second reservation while it holds one, whether itself or through a
// call that merges logs: two such jobs could wait for each other forever.
type Space struct {
	dir string
	// Jobs that spill run for long, so they have a quarter of the memory to themselves, and hold up no quick one.
	quickLimit, spillingLimit int64
	quick, spilling           *semaphore.Weighted

	diskBytes atomic.Int64
	kept      keptFiles
}

// Default is the space of those who are given none: 512 MiB and the system's temporary directory.
var Default = New("", 512<<20)

// New returns a space of so many bytes of memory. An empty dir means the system's temporary
// directory.
func New(dir string, memory int64) *Space {
	spilling := max(memory/4, 1)
	return &Space{
		dir: dir, quickLimit: 3 * spilling, spillingLimit: spilling, quick: semaphore.NewWeighted(3 * spilling), spilling: semaphore.NewWeighted(spilling),
		kept: keptFiles{writing: map[any]*job{}, diskLimit: halfOfFreeSpace},
	}
}

// Fits reports whether a job that needs so many bytes may run in memory.
func (s *Space) Fits(bytes int64) bool { return bytes <= s.quickLimit }

// Reserve waits until so many bytes are free, for a quick job. One that does not fit gets as
// much as any can. A tiny one, such as a look-up's, needs no reservation, and so never waits behind large ones.
func (s *Space) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	if bytes <= min(s.quickLimit/tinyJobs, maxTinyBytes) {
		return func() {}, ctx.Err()
	}
	return reserve(ctx, s.quick, min(bytes, s.quickLimit))
}

func reserve(ctx context.Context, from *semaphore.Weighted, bytes int64) (release func(), err error) {
	if err := from.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return func() { from.Release(bytes) }, nil
}

// SpillingBytes returns the memory that a job has while it spills.
func (s *Space) SpillingBytes() int64 { return min(s.spillingLimit, maxSpillingBytes) }

// ReserveSpilling waits until [Space.SpillingBytes] are free, for a long job.
func (s *Space) ReserveSpilling(ctx context.Context) (release func(), err error) {
	return reserve(ctx, s.spilling, s.SpillingBytes())
}

// DiskBytes returns the size of all files that are open.
func (s *Space) DiskBytes() int64 { return s.diskBytes.Load() }

func (s *Space) path() string { return cmp.Or(s.dir, os.TempDir()) }
