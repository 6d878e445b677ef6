package reader

import (
	"context"
	"runtime"
	"slices"

	"hudiflight/internal/parallel"
	"hudiflight/storage"
	"hudiflight/table"
)

// minStatBatch is the fewest files whose stamps are worth a goroutine.
const minStatBatch = 128

// A stamp is the size and the time of change of a slice's base file. A scan opens that file every
// time, and so notices its loss. One who uses a summary in place of a scan compares stamps instead.
//
// The stamp is zero on an object store, where it would cost a request, and where a scan too makes
// none for what is cached. The same goes for logs anywhere.
type stamp struct{ size, modified int64 }

func (z *Summarizer) stamps(ctx context.Context, all []table.Slice) []stamp {
	store, stamps := z.reader.snapshot.Table().Store(), make([]stamp, len(all))
	if storage.IsRemote(store) {
		return stamps
	}
	names := make([]string, 0, len(all))
	for _, slice := range all {
		if slice.Base != nil {
			names = append(names, slice.Base.Path)
		}
	}
	entries := storage.Stat(ctx, store, "", names)
	for i, slice := range all {
		if slice.Base != nil {
			stamps[i], entries = stamp{entries[0].Size, entries[0].Modified.UnixNano()}, entries[1:]
		}
		if slice.Base.MayBeSkeleton() {
			stamps[i] = z.withSource(ctx, slice, stamps[i])
		}
	}
	return stamps
}

// withSource returns a stamp that changes with a skeleton's, and with that of its source file.
func (z *Summarizer) withSource(ctx context.Context, slice table.Slice, skeleton stamp) stamp {
	file, err := z.reader.snapshot.BootstrapSource(ctx, slice)
	if err != nil || storage.IsRemote(file.Store) {
		return skeleton
	}
	entry := storage.Stat(ctx, file.Store, "", []string{file.Name})[0]
	return stamp{skeleton.size + entry.Size, skeleton.modified ^ entry.Modified.UnixNano()}
}

// Changed returns the indexes of the slices whose base files are no longer as they were when their
// summaries were made. Those have to be read, which tells what is wrong with them.
func (z *Summarizer) Changed(ctx context.Context, all []table.Slice, summaries [][]*Summary) (changed []int, _ error) {
	batches := slices.Collect(slices.Chunk(all, max(len(all)/runtime.GOMAXPROCS(0)+1, minStatBatch)))
	stamps, err := parallel.Map(batches, func(batch []table.Slice) ([]stamp, error) { return z.stamps(ctx, batch), nil })
	for i, now := range slices.Concat(stamps...) {
		if slices.ContainsFunc(summaries[i], func(s *Summary) bool { return s.base != now }) {
			changed = append(changed, i)
		}
	}
	return changed, err
}
