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

// hashedFields returns the place of each hashed field in the record key.
func (s *search) hashedFields() ([]int, error) {
	key := s.snapshot.Config().KeyFields
	var places []int
	for _, field := range s.bucketFields() {
		at := slices.IndexFunc(key, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(field)) })
		if at < 0 {
			return nil, fault.Invalid("the configured bucket field %q is not among the record key's fields, %q", field, key)
		}
		places = append(places, at)
	}
	if len(places) == 0 {
		return nil, fault.Invalid("buckets are configured, but the table has no record key fields")
	}
	return places, nil
}

// useBuckets keeps the buckets that the filter's values hash to.
func (s *search) useBuckets(ctx context.Context) {
	if _, ok := s.usable(bucketIndex); !ok {
		return
	}
	hashed, err := s.hashedTexts(ctx, s.query.Filter)
	if hashed == nil {
		s.skip(ctx, bucketIndex, err)
		return
	}
	done := stage{name: bucketIndex, detail: "on " + strings.Join(s.bucketFields(), ", ")}
	s.sieves = append(s.sieves, sieve{done, func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
		kept, err := s.keepBuckets(ctx, p, all, hashed)
		if err == nil && len(kept) < len(all) {
			err = s.checkBuckets(ctx, p)
		}
		return kept, err
	}})
}

// keepBuckets returns those of a partition's slices that some lists of texts hash to.
func (s *search) keepBuckets(ctx context.Context, p *partition, all []table.Slice, hashed [][]string) ([]table.Slice, error) {
	layout, err := s.bucketLayout(ctx)
	if err != nil {
		return nil, err
	} else if layout.consistent {
		return s.onRing(ctx, p, all, hashed)
	} else if layout.otherwise == 0 && !s.snapshot.IsLatest() {
		return nil, needless("the configured count describes only the latest state")
	}
	return inBuckets(all, layout.count(p.path, s.options.Buckets.Count), hashed)
}

// hashedTexts returns the lists of texts that writers may have hashed for the rows that match a filter, or nil.
func (s *search) hashedTexts(ctx context.Context, where filter.Expr) ([][]string, error) {
	places, err := s.hashedFields()
	if err != nil {
		return nil, err
	}
	config := s.snapshot.Config()
	columns, err := s.keyColumns(ctx, config.KeyFields)
	if err != nil {
		return nil, err
	}
	// Hudi hashes in the order of the record key. Before 0.13 it went by that of the setting.
	orders := [][]int{slices.Sorted(slices.Values(places))}
	if !slices.IsSorted(places) {
		orders = append(orders, places)
	}
	hashed, err := cover(where, func(e filter.Expr) ([][]string, error) {
		if len(columns) == 1 {
			if keys, _ := tuples(e, []arrow.Field{{Name: table.RecordKeyColumn, Type: arrow.BinaryTypes.String}}); keys != nil {
				return keys, nil
			}
		}
		all := [][]string{}
		for _, order := range orders {
			ordered := make([]arrow.Field, len(order))
			for i, at := range order {
				ordered[i] = columns[at]
			}
			some, err := tuples(e, ordered)
			if some == nil {
				return nil, err
			}
			all = append(all, some...)
		}
		return all, nil
	})
	for _, texts := range hashed {
		if joined := strings.Join(texts, ""); strings.ContainsAny(joined, ":,") || strings.Contains(joined, "__null__") || strings.Contains(joined, "__empty__") {
			return nil, needless("releases differ in how they hash a value with a colon, a comma or a placeholder")
		} else if len(columns) == 1 {
			for _, key := range keysOf(config, texts)[1:] { // Some hash a complex key of one field whole.
				hashed = append(hashed, []string{key})
			}
		}
	}
	return hashed, err
}

// inBuckets applies the simple bucket index, whose file IDs start with their bucket in eight digits.
func inBuckets(all []table.Slice, count int, hashed [][]string) ([]table.Slice, error) {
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
