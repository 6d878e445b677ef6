package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"

	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/cmd/flightd/internal/nativeheap"
	"hudiflight/internal/server/admission"
	"hudiflight/planner"
)

const (
	// withoutHotColumns is the first part of a budget, all of which queries need to run at all.
	withoutHotColumns = 512 << 20
	// mostHeadroom is left out of all shares, for the program itself and for what is freed but still resident.
	mostHeadroom = 200 << 20
)

// A budget divides the process's memory.
type budget struct {
	total int64
	// hot is for hot columns, which add to Go's heap. The other shares are taken of what it leaves.
	hot int64
	// engine is DuckDB's share, and heap is Go's.
	engine, heap int64
	// These are parts of the heap: the cache, merges in progress, open pages and temporary tables.
	// They are seldom full at once, and see heapLimit for when they are.
	cache, merges, scans, uploads int64
}

func newBudget(total config.Size) budget {
	b := budget{total: int64(total)}
	if b.total == 0 {
		b.total = availableMemory() / 4 * 3
	}
	above := max(b.total-withoutHotColumns, 0)
	headroom := min(above/100*40, mostHeadroom)
	b.hot = (above - headroom) / 100 * 30
	percent := (b.total - headroom - b.hot) / 100
	b.engine, b.heap, b.cache = 45*percent, 45*percent, 20*percent
	b.merges, b.scans, b.uploads = 24*percent, 8*percent, 10*percent
	return b
}

// availableMemory is the machine's, or the container's if that is less.
func availableMemory() int64 {
	available, err := memlimit.FromSystem()
	if err != nil {
		available = 4 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return int64(available)
}

// ballast is an allocation that is never touched, so it is not resident. The garbage collector counts it as live, which
// keeps it from running hundreds of times a second while the heap is small. A higher GOGC would do that too, but would
// let the heap grow to several times the size of a full cache.
var ballast []byte

// enforce limits the C++ heap, and also Go's unless GOGC or GOMEMLIMIT is set.
func (b budget) enforce() {
	nativeheap.SetLimit(b.total / 4)
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if ballast == nil {
		ballast = make([]byte, min(b.heap/4, 192<<20))
	}
	debug.SetMemoryLimit(b.heapLimit(0))
}

// heapLimit returns Go's memory limit, given the bytes that were live at the last collection. When those leave the collector
// no room, as the listing of a huge table does, the heap borrows up to three quarters of DuckDB's share. The guard settles any clash.
func (b budget) heapLimit(live int64) int64 {
	untouched := int64(len(ballast))
	needed := live - untouched + b.heap/3
	return untouched + min(max(needed, b.heap+b.hot), b.heap+b.hot+b.engine*3/4)
}

// lendToHeap keeps Go's memory limit in step with the heap until ctx ends.
func (b budget) lendToHeap(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ticks, limit := time.Tick(100*time.Millisecond), b.heapLimit(0); ballast != nil; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(live)
		if needed := b.heapLimit(int64(live[0].Value.Uint64())); needed != limit {
			limit = needed
			debug.SetMemoryLimit(limit)
		}
	}
}

// programBytes is about what the server takes at rest.
const programBytes = 110 << 20

// guard returns the last defence of a lake's budget. It works on Linux alone, where the resident size is cheap to read.
// uploaded tells the bytes of temporary tables, for which no query is to blame.
func (l *lake) guard(uploaded func() int64) (admission.Guard, error) {
	self, err := procfs.Self()
	atStart, _ := self.Statm()
	return admission.Guard{
		// A small budget leaves less than the program itself needs.
		Limit: max(l.budget.total/100*92, l.budget.engine+l.budget.heap+max(programBytes, int64(atStart.ResidentBytes()))),
		Measure: func() (resident, cached int64) {
			pages, _ := self.Statm() // A failure measures nothing, and stops no query.
			if cached = l.cache.Stats().Bytes + uploaded(); l.hot != nil {
				cached += l.hot.Stats().Bytes
			}
			return int64(pages.ResidentBytes()), cached
		},
		Allow: planner.LimitGrowth,
		Release: func() {
			planner.ReleaseFreeMemory()
			debug.FreeOSMemory()
		},
	}, err
}
