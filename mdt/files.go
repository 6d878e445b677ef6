package mdt

import (
	"cmp"
	"context"
	"path"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/storage"
)

// Partitions returns the names of the data table's partitions, in no order.
// See [table.PartitionDir] for their directories.
func (t *Table) Partitions(ctx context.Context) ([]string, error) {
	listed, err := t.listing(ctx, "__all_partitions__")
	if err != nil {
		return nil, err
	} else if listed == nil {
		return nil, fault.Corrupt("the metadata table has no list of partitions")
	}
	partitions := make([]string, 0, len(listed))
	for name := range listed {
		if name == rootPartition {
			name = ""
		}
		partitions = append(partitions, name)
	}
	return partitions, nil
}

// Files returns the data files of a partition, in no order, or nil if the index does not know the partition.
func (t *Table) Files(ctx context.Context, partition string) ([]storage.Entry, error) {
	listed, err := t.listing(ctx, cmp.Or(partition, rootPartition))
	if listed == nil {
		return nil, err
	}
	files := make([]storage.Entry, 0, len(listed))
	for name, size := range listed {
		if strings.HasSuffix(name, "_hudiext") {
			name = path.Base(name) // If an external file lies in a subdirectory, its name says so again.
		} else if strings.Contains(name, "/") {
			return nil, fault.Corrupt("the metadata table lists %q, which is not a file of %q", name, partition)
		}
		files = append(files, storage.Entry{Name: name, Size: size})
	}
	return files, nil
}

// listing merges the versions of a key of the files index. Each maps file names to a size and a
// deletion flag.
func (t *Table) listing(ctx context.Context, key string) (map[string]int64, error) {
	versions, err := t.get(ctx, Files, key)
	if len(versions) == 0 {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, version := range versions {
		live, err := version.decode(filesPayload, func(c *avro.Cursor) {
			c.Items(func() {
				if name, size := string(c.Bytes()), c.Long(); c.Bool() {
					delete(sizes, name)
				} else {
					sizes[name] = max(sizes[name], size)
				}
			})
		})
		if err != nil {
			return nil, err
		} else if !live {
			clear(sizes)
		}
	}
	return sizes, nil
}
