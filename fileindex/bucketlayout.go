package fileindex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pierrec/xxHash/xxHash32"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

// The directories in which Hudi records buckets, under consistent hashing and with counts for each
// partition. The simple bucket index records nothing.
const (
	ringsDir  = ".hoodie/.bucket_index/consistent_hashing_metadata"
	countsDir = ".hoodie/.bucket_index/partition_bucket_index_meta/configs"
)

// A bucketLayout is what a table records about its buckets as a whole.
type bucketLayout struct {
	consistent   bool // the table uses consistent hashing
	rules        []countRule
	defaultCount int // for partitions that no rule matches; 0 if the table records no counts
}

// A countRule sets the number of buckets in the partitions whose paths match.
type countRule struct {
	partitions *regexp.Regexp
	count      int
}

func (l *bucketLayout) count(partition string, configured int) int {
	for _, rule := range l.rules {
		if rule.partitions.MatchString(partition) {
			return rule.count
		}
	}
	return cmp.Or(l.defaultCount, configured)
}

type (
	bucketLayoutKey struct{ snapshot string }
	ringKey         struct{ snapshot, partition string }
)

func (s *search) bucketLayout(ctx context.Context) (*bucketLayout, error) {
	return cache.Load(ctx, s.cache, bucketLayoutKey{s.snapshot.ID()}, func() (*bucketLayout, int64, error) {
		rings, err := s.snapshot.Table().Store().List(ctx, ringsDir)
		if len(rings) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &bucketLayout{consistent: true}, 0, table.FileError(ringsDir, err)
		}
		var config struct {
			Expressions, Rule   string // "pattern,count;pattern,count"
			DefaultBucketNumber int
		}
		if found, err := s.readNewestCommitted(ctx, countsDir, ".hashing_config", &config); !found {
			return &bucketLayout{}, 0, err
		}
		layout := &bucketLayout{defaultCount: config.DefaultBucketNumber}
		for rule := range strings.SplitSeq(strings.Trim(config.Expressions, "; "), ";") {
			pattern, number, _ := strings.Cut(rule, ",")
			partitions, badPattern := regexp.Compile(strings.TrimSpace(pattern))
			count, badCount := strconv.Atoi(strings.TrimSpace(number))
			if badPattern != nil || badCount != nil || !strings.EqualFold(config.Rule, "regex") {
				return nil, 0, fault.Unsupported("the rule %q for counts of buckets is not supported", rule)
			}
			layout.rules = append(layout.rules, countRule{partitions, count})
		}
		return layout, int64(len(layout.rules)) << 12, nil
	})
}

// readNewestCommitted decodes the newest JSON file of a directory whose files are named after
// instants. It fails unless that instant is the initial one (all zeros) or is part of the snapshot.
func (s *search) readNewestCommitted(ctx context.Context, dir, suffix string, content any) (found bool, err error) {
	store := s.snapshot.Table().Store()
	entries, err := store.List(ctx, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, table.FileError(dir, err)
	}
	for _, entry := range slices.Backward(entries) {
		instant, ok := strings.CutSuffix(entry.Name, suffix)
		if !ok {
			continue
		} else if strings.Trim(instant, "0") != "" && !s.snapshot.Sees(instant) {
			return false, skipReason("the buckets are being resized, or have been since")
		}
		name := path.Join(dir, entry.Name)
		data, err := storage.ReadFile(ctx, store, name)
		if err == nil && json.Unmarshal(data, content) != nil {
			err = fault.Corrupt("it is not the expected JSON")
		}
		return err == nil, table.FileError(name, err)
	}
	return false, nil
}

// A ringNode is a bucket under consistent hashing. It holds the hashes above the previous node's
// value, up to its own.
type ringNode struct {
	Value        uint32
	FileIDPrefix string
}

// pruneByRing keeps the slices that the inputs hash to under the consistent-hashing bucket index.
func (s *search) pruneByRing(ctx context.Context, p *partition, all []table.Slice, hashed [][]string) ([]table.Slice, error) {
	ring, err := cache.Load(ctx, s.cache, ringKey{s.snapshot.ID(), p.path}, func() ([]ringNode, int64, error) {
		var metadata struct{ Nodes []ringNode }
		if _, err := s.readNewestCommitted(ctx, path.Join(ringsDir, p.path), ".hashing_meta", &metadata); err != nil {
			return nil, 0, err
		}
		slices.SortFunc(metadata.Nodes, func(a, b ringNode) int { return cmp.Compare(a.Value, b.Value) })
		return metadata.Nodes, 80 * int64(len(metadata.Nodes)), nil
	})
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(ring))
	for i, bucket := range ring {
		ids[i] = bucket.FileIDPrefix + "-0"
	}
	if len(inGroups(all, ids)) < len(all) {
		return nil, fault.Corrupt("the hashing metadata of partition %q lacks some of its file groups", p.path)
	}
	wanted := make([]string, len(hashed))
	for i, texts := range hashed {
		hash := xxHash32.Checksum([]byte(strings.Join(texts, "")), 0) & 0x7fffffff
		at, _ := slices.BinarySearchFunc(ring, hash, func(n ringNode, hash uint32) int { return cmp.Compare(n.Value, hash) })
		wanted[i] = ids[at%len(ids)]
	}
	return inGroups(all, wanted), nil
}
