package health

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

// verifySlices returns an error for each live slice that cannot be read. Without
// [Options.Deep], it opens only the slices with a file that is missing from the listing or too
// short, and those whose rows are in a bootstrap's source files.
func (f *tableFacts) verifySlices(ctx context.Context, listings map[string][]storage.Entry) ([]error, error) {
	toVerify := slices.DeleteFunc(slices.Clone(f.slices), func(slice table.Slice) bool {
		return !f.Deep && !slice.Base.MayBeSkeleton() && isListedInFull(slice, listings[slice.Partition])
	})
	if len(toVerify) == 0 {
		return nil, nil
	}
	snapshot, err := f.uncached(ctx)
	if err != nil {
		return nil, err
	}
	r, err := reader.New(snapshot, reader.Options{})
	if err != nil {
		return nil, err
	}
	problems, err := parallel.Map(toVerify, func(slice table.Slice) (error, error) {
		err := r.Verify(ctx, slice)
		if errors.Is(err, table.ErrCorrupt) || errors.Is(err, table.ErrUnsupported) {
			return err, nil
		}
		return nil, err
	})
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil }), err
}

// uncached returns the same snapshot with a cache of its own. The cache that queries share
// would hide damage to a file that was read before it was damaged.
func (f *tableFacts) uncached(ctx context.Context) (*table.Snapshot, error) {
	const cacheBytes = 32 << 20
	options := f.snapshot.Table().Options()
	options.Cache = table.NewCache(cacheBytes)
	timeline, err := table.New(f.snapshot.Table().Store(), options).Timeline(ctx)
	if err != nil {
		return nil, err
	}
	return timeline.Pinned(ctx, f.timeline.Pin())
}

// isListedInFull reports whether each of a slice's files is there, and no shorter than was recorded.
func isListedInFull(slice table.Slice, listing []storage.Entry) bool {
	for _, file := range slice.Files() {
		at, found := slices.BinarySearchFunc(listing, path.Base(file.Path), func(e storage.Entry, name string) int { return strings.Compare(e.Name, name) })
		if !found || listing[at].Size < max(file.RecordedSize(), 1) {
			return false
		}
	}
	return true
}

func (f *tableFacts) dataFiles() Finding {
	if len(f.unreadable) > 0 {
		return ok("%d of %s cannot be read: %v", len(f.unreadable), count(len(f.slices), "file group"), f.unreadable[0]).
			warnIf(true, "queries that need them fail; restore the files from a backup, or the table to a savepoint")
	} else if f.Deep {
		return ok("the footers and log blocks of %s can be read", count(len(f.slices), "file group"))
	}
	return ok("no file of %s is missing or cut short", count(len(f.slices), "file group"))
}

func (f *tableFacts) merger() Finding {
	if !f.snapshot.Config().MergeOnRead {
		return ok("copy-on-write needs no merger")
	}
	rules, err := f.snapshot.MergeRules()
	if err != nil {
		return ok("%v", err).warnIf(true, "queries that meet a log fail; compact the table, or read it with hudi_query(..., 'read_optimized')")
	} else if rules.Custom != "" {
		return ok("the custom merger %s is not supported", rules.Custom).
			warnIf(true, "queries that meet a log fail; if it behaves like a built-in mode, set merge_as for the table in the configuration")
	}
	return ok("logs merge by built-in rules")
}

// checkMetadata returns why queries cannot use the metadata table, or one of its indexes.
func (f *tableFacts) checkMetadata(ctx context.Context) error {
	timeline := f.timeline
	if f.Deep {
		snapshot, err := f.uncached(ctx)
		if err != nil {
			return err
		}
		timeline = snapshot.Timeline()
	}
	metadata, err := mdt.Open(ctx, timeline)
	if err != nil {
		return err
	}
	for _, index := range f.indexes {
		check := metadata.Check
		if f.Deep || index == mdt.Files { // Every query reads that one.
			check = metadata.Verify
		}
		if err := check(ctx, index); err != nil {
			return fmt.Errorf("the index %s is unusable: %w", index, err)
		}
	}
	return nil
}

func (f *tableFacts) metadataTable() Finding {
	if config := f.snapshot.Config(); len(f.indexes) == 0 && config.Get("hoodie.table.metadata.partitions") != "" {
		return ok("queries do without the metadata table, which flightd does not read at table version %d", config.Version)
	} else if len(f.indexes) == 0 {
		return ok("the table has no metadata table")
	} else if f.metadataErr == nil {
		return ok("the metadata table has every commit")
	}
	return ok("%v", f.metadataErr).
		warnIf(true, "queries do without its indexes; set hoodie.metadata.enable=true on every writer, and delete the metadata table so that the next write rebuilds it")
}
