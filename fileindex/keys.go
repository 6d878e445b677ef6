package fileindex

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/table"
)

const (
	errOneSlice       = skipReason("one slice is left, which costs less to read")
	errNoFilesIndex   = skipReason("it needs the files index")
	errNoRecordIndex  = skipReason("it needs the record index")
	errValuesFromPath = skipReason("partition paths give the values of its column")
)

// useKeys prunes by the indexes of record keys: buckets, the record index and secondary indexes. It
// returns true if no other index could prune more, because the rows' own slices were found or one
// slice is left.
func (s *search) useKeys(ctx context.Context) bool {
	if len(s.terms) == 0 {
		return false
	}
	s.useBuckets(ctx)
	if s.oneSliceLeft(ctx) {
		s.skipRemaining(ctx, errOneSlice)
		return true
	}
	if _, ok := s.usable(mdt.RecordIndex); ok && len(s.dirs) > 0 {
		s.skip(ctx, mdt.RecordIndex, errNoFilesIndex)
	} else if ok {
		if located, err := s.useRecordIndex(ctx); err != nil {
			s.skip(ctx, mdt.RecordIndex, err)
		} else if located {
			s.skipRemaining(ctx, skipReason("the record index has found the rows"))
			return true
		}
	}
	for _, d := range s.indexes {
		if _, ok := s.usable(mdt.RecordIndex); !ok && d.Kind == mdt.SecondaryIndex && s.unused[d.Name] == nil {
			s.skip(ctx, d.Name, errNoRecordIndex)
		}
	}
	return false
}

// skipRemaining marks as unused every index that is not marked yet, except the files index.
func (s *search) skipRemaining(ctx context.Context, reason skipReason) {
	for _, d := range s.indexes {
		if s.unused[d.Name] == nil && d.Kind != mdt.Files {
			s.skip(ctx, d.Name, reason)
		}
	}
}

func (s *search) oneSliceLeft(ctx context.Context) bool {
	if len(s.dirs) > 0 || len(s.queue) != 1 {
		return false
	}
	only, err := s.list(ctx, s.queue[0])
	return err == nil && len(only.slices) <= 1
}

// A keyLookup holds the record keys of the rows that a filter can match.
type keyLookup struct {
	keys             []string
	secondaryKeys    []string // those of them that came from secondary indexes
	secondaryIndexes []string // the names of those indexes
}

// useRecordIndex looks up the record keys that the filter names, directly or through secondary
// indexes. A global index prunes partitions at once; a partitioned one becomes a pruner. located is
// true if exactly the file groups of those keys are left.
func (s *search) useRecordIndex(ctx context.Context) (located bool, err error) {
	var l keyLookup
	if l.keys, err = collectKeys(s.query.Filter, func(e filter.Expr) ([]string, error) { return s.keysInFilter(ctx, e) }); l.keys == nil {
		l.keys, _ = collectKeys(s.query.Filter, func(e filter.Expr) ([]string, error) {
			if keys, _ := s.keysInFilter(ctx, e); keys != nil {
				return keys, nil
			}
			return s.secondaryKeys(ctx, e, &l), nil
		})
	}
	if l.keys == nil {
		return false, err
	}
	global, err := s.meta.IsGlobal(ctx)
	if err != nil {
		return false, err
	} else if err := s.meta.CheckRecordCount(ctx); err != nil {
		return false, err
	} else if err := s.proveRecordIndex(ctx, l); err != nil {
		return false, err
	}
	if global {
		if s.located, located, err = s.locate(ctx, l); err != nil {
			return false, err
		}
	}
	for _, name := range l.secondaryIndexes {
		s.stages = append(s.stages, stage{name: name, detail: "gave " + counted(len(l.secondaryKeys), "key"), partitions: len(s.queue)})
	}
	done := stage{name: mdt.RecordIndex, detail: "looked up " + counted(len(l.keys), "key")}
	if global {
		s.queue = partitionsOf(s.queue, s.located)
		done.partitions = len(s.queue)
		s.stages = append(s.stages, done)
	} else {
		s.pruners = append(s.pruners, pruner{done, func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
			return s.locateIn(ctx, p, all, l.keys)
		}})
	}
	return located, nil
}

func (s *search) checkSecondary(ctx context.Context, d mdt.Definition) error {
	if _, ok := s.usable(mdt.RecordIndex); !ok {
		return errNoRecordIndex
	}
	_, err := s.secondaryColumn(ctx, d)
	return err
}

func (s *search) secondaryColumn(ctx context.Context, d mdt.Definition) (arrow.Field, error) {
	column, err := s.column(ctx, d.Columns[0])
	if err == nil && s.snapshot.PathDecides(column.Name) {
		err = errValuesFromPath
	}
	return column, err
}

// secondaryKeys returns the keys of the rows that may satisfy e, from the first secondary index
// that covers e. It returns nil if none does.
func (s *search) secondaryKeys(ctx context.Context, e filter.Expr, l *keyLookup) []string {
	for _, d := range s.indexes {
		if d.Kind != mdt.SecondaryIndex || s.unused[d.Name] != nil || !s.filtersOn(d.Columns) {
			continue
		}
		keys, err := s.lookUpSecondary(ctx, d, e)
		if err != nil {
			s.skip(ctx, d.Name, err)
		} else if keys != nil {
			if l.secondaryKeys = append(l.secondaryKeys, keys...); !slices.Contains(l.secondaryIndexes, d.Name) {
				l.secondaryIndexes = append(l.secondaryIndexes, d.Name)
			}
			return keys
		}
	}
	return nil
}

func (s *search) lookUpSecondary(ctx context.Context, d mdt.Definition, e filter.Expr) ([]string, error) {
	column, err := s.secondaryColumn(ctx, d)
	if err != nil {
		return nil, err
	}
	values, err := keyTuples(e, []arrow.Field{column})
	if values == nil {
		return nil, err
	}
	keys, err := s.meta.RecordKeys(ctx, d, slices.Concat(values...), maxKeys)
	if errors.Is(err, fault.ErrLimit) {
		err = errManyKeys
	}
	return append([]string{}, keys...), err
}

// locate returns the file groups of some keys, by partition, from a global record index. It fails
// if the index contradicts the table or a secondary index. exact is false if it had to add groups
// whose rows the index may lack.
func (s *search) locate(ctx context.Context, l keyLookup) (_ map[string][]string, exact bool, _ error) {
	locations, err := s.meta.Locate(ctx, slices.Concat(l.keys, l.secondaryKeys))
	if err != nil {
		return nil, false, err
	}
	groups, isLocated, byPartition := map[string][]string{}, map[string]bool{}, map[string][]mdt.Location{}
	for _, location := range locations {
		dir := table.PartitionDir(location.Partition)
		groups[dir], isLocated[location.Key] = append(groups[dir], location.FileID), true
		byPartition[dir] = append(byPartition[dir], location)
	}
	if at := slices.IndexFunc(l.secondaryKeys, func(key string) bool { return !isLocated[key] }); at >= 0 {
		return nil, false, fault.Corrupt("it lacks a key that %s has", l.secondaryIndexes[0])
	}
	_, err = parallel.Map(partitionsOf(s.queue, groups), func(p *partition) (struct{}, error) {
		listed, err := s.list(ctx, p)
		if err == nil {
			err = checkGroupsExist(byPartition[p.path], listed.slices)
		}
		return struct{}{}, err
	})
	if err != nil {
		return nil, false, err
	}
	extra, err := s.groupsForMissingKeys(ctx, l.keys, locations)
	if err != nil {
		return nil, false, err
	}
	for dir, ids := range extra {
		groups[dir] = append(groups[dir], ids...)
	}
	return groups, len(extra) == 0, nil
}

// groupsForMissingKeys returns, by partition, the file groups that must also be read if the record
// index lacks one of the keys. Such a key may have been removed from the index by a delete that
// then lost the merge, so that its row still exists.
func (s *search) groupsForMissingKeys(ctx context.Context, keys []string, found []mdt.Location) (map[string][]string, error) {
	if !s.deletesCanLose() {
		return nil, nil
	}
	// A key of one field is looked up both as 7 and as id:7. Finding either is enough.
	var prefix string
	if fields := s.snapshot.Config().KeyFields; len(fields) == 1 {
		prefix = fields[0] + ":"
	}
	isLocated := map[string]bool{}
	for _, location := range found {
		isLocated[strings.TrimPrefix(location.Key, prefix)] = true
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return !isLocated[strings.TrimPrefix(key, prefix)] }) {
		return nil, nil
	}
	return s.meta.GroupsWithCompactedDeletes(ctx)
}

// deletesCanLose reports whether a delete in a log can leave its row in place, as it does when the
// row has a larger ordering value.
func (s *search) deletesCanLose() bool {
	if !s.snapshot.Config().MergeOnRead {
		return false
	}
	rules, err := s.snapshot.MergeRules()
	return err != nil || rules.Custom != "" || len(rules.AmongLogs.Ordering)+len(rules.AgainstBase.Ordering) > 0
}

// locateIn prunes the slices of a partition by that partition's own record index.
func (s *search) locateIn(ctx context.Context, p *partition, all []table.Slice, keys []string) ([]table.Slice, error) {
	if p.straySlashes {
		return nil, skipReason("the partition has several names")
	}
	locations, err := s.meta.LocateIn(ctx, p.path, keys)
	if err != nil {
		return nil, err
	}
	listed, err := s.list(ctx, p)
	if err != nil {
		return nil, err
	}
	extra, err := s.groupsForMissingKeys(ctx, keys, locations)
	if err != nil {
		return nil, err
	}
	ids := slices.Clone(extra[p.path])
	for _, location := range locations {
		ids = append(ids, location.FileID)
	}
	return inGroups(all, ids), checkGroupsExist(locations, listed.slices)
}

// checkGroupsExist fails if the record index puts a key in a file group that no longer exists. The
// index is then stale, and the row may be anywhere.
func checkGroupsExist(locations []mdt.Location, all []table.Slice) error {
	for _, location := range locations {
		if !location.Former && !slices.ContainsFunc(all, func(slice table.Slice) bool { return slice.FileID == location.FileID }) {
			return fault.Corrupt("it is stale: it names the file group %s, which the table no longer has", location.FileID)
		}
	}
	return nil
}

// partitionsOf returns the partitions that are keys of groups, in order. all must be sorted.
func partitionsOf(all []*partition, groups map[string][]string) []*partition {
	var found []*partition
	for dir := range groups {
		if p := findPartition(all, dir); p != nil {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b *partition) int { return a.at - b.at })
	return found
}

func inGroups(all []table.Slice, ids []string) []table.Slice {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return keepIf(all, func(slice table.Slice) bool { return wanted[slice.FileID] })
}
