package fileindex

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/mdt"
	"hudiflight/table"
)

const bucketIndex = "bucket_index"

func (s *search) bucketFields() []string {
	if fields := s.options.Buckets.Fields; len(fields) > 0 {
		return fields
	}
	return s.snapshot.Config().KeyFields
}

// hashedFields returns the position of each hashed field among the record key's fields.
func (s *search) hashedFields() ([]int, error) {
	key := s.snapshot.Config().KeyFields
	var positions []int
	for _, field := range s.bucketFields() {
		at := slices.IndexFunc(key, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(field)) })
		if at < 0 {
			return nil, fault.Invalid("the configured bucket field %q is not among the record key's fields, %q", field, key)
		}
		positions = append(positions, at)
	}
	if len(positions) == 0 {
		return nil, fault.Invalid("buckets are configured, but the table has no record key fields")
	}
	return positions, nil
}

// useBuckets adds the pruner that keeps only the buckets that the filter's values hash to.
func (s *search) useBuckets(ctx context.Context) {
	if _, ok := s.usable(bucketIndex); !ok {
		return
	}
	hashed, err := s.hashInputs(ctx, s.query.Filter)
	if hashed == nil {
		s.skip(ctx, bucketIndex, err)
		return
	}
	done := stage{name: bucketIndex, detail: "on " + strings.Join(s.bucketFields(), ", ")}
	s.pruners = append(s.pruners, pruner{done, func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
		kept, err := s.keepBuckets(ctx, p, all, hashed)
		if err == nil && len(kept) < len(all) {
			err = s.checkBuckets(ctx, p)
		}
		return kept, err
	}})
}

// keepBuckets returns the slices of a partition that any of the hash inputs belongs in.
func (s *search) keepBuckets(ctx context.Context, p *partition, all []table.Slice, hashed [][]string) ([]table.Slice, error) {
	layout, err := s.bucketLayout(ctx)
	if err != nil {
		return nil, err
	} else if layout.consistent {
		return s.pruneByRing(ctx, p, all, hashed)
	} else if layout.defaultCount == 0 && !s.snapshot.IsLatest() {
		return nil, skipReason("the configured count describes only the latest state")
	}
	return pruneByBucketNumber(all, layout.count(p.path, s.options.Buckets.Count), hashed)
}

// hashInputs returns what writers may have hashed for the rows that match a filter. Each input is
// the values of the hashed fields, as text. It returns nil unless the filter limits all of those
// fields.
func (s *search) hashInputs(ctx context.Context, where filter.Expr) ([][]string, error) {
	positions, err := s.hashedFields()
	if err != nil {
		return nil, err
	}
	config := s.snapshot.Config()
	columns, err := s.keyColumns(ctx, config.KeyFields)
	if err != nil {
		return nil, err
	}
	// Hudi hashes the fields in the record key's order. Before 0.13 it used the order of
	// hoodie.bucket.index.hash.field, so both orders are tried.
	orders := [][]int{slices.Sorted(slices.Values(positions))}
	if !slices.IsSorted(positions) {
		orders = append(orders, positions)
	}
	hashed, err := collectKeys(where, func(e filter.Expr) ([][]string, error) {
		if len(columns) == 1 {
			if keys, _ := keyTuples(e, []arrow.Field{{Name: table.RecordKeyColumn, Type: arrow.BinaryTypes.String}}); keys != nil {
				return keys, nil
			}
		}
		all := [][]string{}
		for _, order := range orders {
			ordered := make([]arrow.Field, len(order))
			for i, at := range order {
				ordered[i] = columns[at]
			}
			some, err := keyTuples(e, ordered)
			if some == nil {
				return nil, err
			}
			all = append(all, some...)
		}
		return all, nil
	})
	for _, texts := range hashed {
		if joined := strings.Join(texts, ""); strings.ContainsAny(joined, ":,") || strings.Contains(joined, "__null__") || strings.Contains(joined, "__empty__") {
			return nil, skipReason("releases differ in how they hash a value with a colon, a comma or a placeholder")
		} else if len(columns) == 1 {
			for _, key := range keysOf(config, texts)[1:] { // Some releases hash "id:7" rather than "7".
				hashed = append(hashed, []string{key})
			}
		}
	}
	return hashed, err
}

// pruneByBucketNumber applies the simple bucket index, whose file IDs start with their bucket's
// number in eight digits.
func pruneByBucketNumber(all []table.Slice, count int, hashed [][]string) ([]table.Slice, error) {
	if count <= 0 {
		return nil, fault.Invalid("the count of buckets is not configured")
	}
	wanted := map[int]bool{}
	for _, texts := range hashed {
		hash := int32(1)
		for _, text := range texts {
			hash = 31*hash + mdt.HashCode(text)
		}
		wanted[int(hash&0x7fffffff)%count] = true
	}
	var kept []table.Slice
	for _, slice := range all {
		bucket, err := strconv.ParseUint(fmt.Sprintf("%.8s", slice.FileID), 10, 31)
		if err != nil || int(bucket) >= count {
			return nil, fault.Invalid("the file group %s is not one of %d buckets; check the table's configuration", slice.FileID, count)
		} else if wanted[int(bucket)] {
			kept = append(kept, slice)
		}
	}
	return kept, nil
}
