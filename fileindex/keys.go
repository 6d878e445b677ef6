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
	errOneSlice      = needless("one slice is left, which costs less to read")
	errNoFilesIndex  = needless("it needs the files index")
	errNoRecordIndex = needless("it needs the record index")
	errPathDecides   = needless("partition paths give the values of its column")
)

// useKeys narrows the search by record keys. It returns true if that found the
// very slices of the rows, so that no other index has anything to add.
func (s *search) useKeys(ctx context.Context) bool {
	if len(s.terms) == 0 {
		return false
	}
	s.useBuckets(ctx)
	if s.oneSliceLeft(ctx) {
		s.passRest(ctx, errOneSlice)
		return true
	}
	if _, ok := s.usable(mdt.RecordIndex); ok && len(s.dirs) > 0 {
		s.skip(ctx, mdt.RecordIndex, errNoFilesIndex)
	} else if ok {
		if located, err := s.useRecordIndex(ctx); err != nil {
			s.skip(ctx, mdt.RecordIndex, err)
		} else if located {
			s.passRest(ctx, needless("the record index has found the rows"))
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

// passRest gives a reason for every index that has none yet.
func (s *search) passRest(ctx context.Context, reason needless) {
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

// A lookup is the record keys that a filter allows.
type lookup struct {
	keys    []string
	indexed []string // those of them that came from secondary indexes
	through []string // the names of those indexes
}

func (s *search) useRecordIndex(ctx context.Context) (located bool, err error) {
	var l lookup
	if l.keys, err = cover(s.query.Filter, func(e filter.Expr) ([]string, error) { return s.statedKeys(ctx, e) }); l.keys == nil {
		l.keys, _ = cover(s.query.Filter, func(e filter.Expr) ([]string, error) {
			if keys, _ := s.statedKeys(ctx, e); keys != nil {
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
	}
	if global {
		if s.located, located, err = s.locate(ctx, l); err != nil {
			return false, err
		}
	}
	for _, name := range l.through {
		s.stages = append(s.stages, stage{name: name, detail: "gave " + counted(len(l.indexed), "key"), partitions: len(s.queue)})
	}
	done := stage{name: mdt.RecordIndex, detail: "looked up " + counted(len(l.keys), "key")}
	if global {
		s.queue = partitionsOf(s.queue, s.located)
		done.partitions = len(s.queue)
		s.stages = append(s.stages, done)
	} else {
		s.sieves = append(s.sieves, sieve{done, func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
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
		err = errPathDecides
	}
	return column, err
}

// secondaryKeys returns the keys of the rows that may satisfy e, from the first secondary index that can tell, or nil.
func (s *search) secondaryKeys(ctx context.Context, e filter.Expr, l *lookup) []string {
	for _, d := range s.indexes {
		if d.Kind != mdt.SecondaryIndex || s.unused[d.Name] != nil || !s.tests(d.Columns) {
			continue
		}
		keys, err := s.askSecondary(ctx, d, e)
		if err != nil {
			s.skip(ctx, d.Name, err)
		} else if keys != nil {
			if l.indexed = append(l.indexed, keys...); !slices.Contains(l.through, d.Name) {
				l.through = append(l.through, d.Name)
			}
			return keys
		}
	}
	return nil
}

func (s *search) askSecondary(ctx context.Context, d mdt.Definition, e filter.Expr) ([]string, error) {
	column, err := s.secondaryColumn(ctx, d)
	if err != nil {
		return nil, err
	}
	values, err := tuples(e, []arrow.Field{column})
	if values == nil {
		return nil, err
	}
	keys, err := s.meta.RecordKeys(ctx, d, slices.Concat(values...), maxKeys)
	if errors.Is(err, fault.ErrLimit) {
		err = errManyKeys
	}
	return append([]string{}, keys...), err
}

// locate returns the file groups of some keys, by partition, from a global
// record index. It fails where the index contradicts the table or another index.
// exact is false if some groups are there only because the index may have forgotten a key.
func (s *search) locate(ctx context.Context, l lookup) (_ map[string][]string, exact bool, _ error) {
	locations, err := s.meta.Locate(ctx, slices.Concat(l.keys, l.indexed))
	if err != nil {
		return nil, false, err
	}
	groups, placed, byPartition := map[string][]string{}, map[string]bool{}, map[string][]mdt.Location{}
	for _, location := range locations {
		dir := table.PartitionDir(location.Partition)
		groups[dir], placed[location.Key] = append(groups[dir], location.FileID), true
		byPartition[dir] = append(byPartition[dir], location)
	}
	if at := slices.IndexFunc(l.indexed, func(key string) bool { return !placed[key] }); at >= 0 {
		return nil, false, fault.Corrupt("it lacks a key that %s has", l.through[0])
	}
	_, err = parallel.Map(partitionsOf(s.queue, groups), func(p *partition) (struct{}, error) {
		listed, err := s.list(ctx, p)
		if err == nil {
			err = checkPlaced(byPartition[p.path], listed.slices)
		}
		return struct{}{}, err
	})
	if err != nil {
		return nil, false, err
	}
	forgetful, err := s.forgetful(ctx, l.keys, locations)
	if err != nil {
		return nil, false, err
	}
	for dir, ids := range forgetful {
		groups[dir] = append(groups[dir], ids...)
	}
	return groups, len(forgetful) == 0, nil
}

// forgetful returns, by partition, the file groups in which a key that got no location may have outlived its delete.
func (s *search) forgetful(ctx context.Context, keys []string, found []mdt.Location) (map[string][]string, error) {
	if !s.deletesCanLose() {
		return nil, nil
	}
	// A key of one field is looked up both as 7 and as id:7, and either will do.
	var named string
	if fields := s.snapshot.Config().KeyFields; len(fields) == 1 {
		named = fields[0] + ":"
	}
	placed := map[string]bool{}
	for _, location := range found {
		placed[strings.TrimPrefix(location.Key, named)] = true
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return !placed[strings.TrimPrefix(key, named)] }) {
		return nil, nil
	}
	return s.meta.Forgetful(ctx)
}

func (s *search) deletesCanLose() bool {
	if !s.snapshot.Config().MergeOnRead {
		return false
	}
	rules, err := s.snapshot.MergeRules()
	return err != nil || rules.Custom != "" || len(rules.AmongLogs.Ordering)+len(rules.AgainstBase.Ordering) > 0
}

// locateIn narrows a partition by its own record index.
func (s *search) locateIn(ctx context.Context, p *partition, all []table.Slice, keys []string) ([]table.Slice, error) {
	if p.stray {
		return nil, needless("the partition has several names")
	}
	locations, err := s.meta.LocateIn(ctx, p.path, keys)
	if err != nil {
		return nil, err
	}
	listed, err := s.list(ctx, p)
	if err != nil {
		return nil, err
	}
	forgetful, err := s.forgetful(ctx, keys, locations)
	if err != nil {
		return nil, err
	}
	ids := slices.Clone(forgetful[p.path])
	for _, location := range locations {
		ids = append(ids, location.FileID)
	}
	return inGroups(all, ids), checkPlaced(locations, listed.slices)
}

// checkPlaced fails if a key is said to be in a file group that is gone. Its row may have moved.
func checkPlaced(locations []mdt.Location, all []table.Slice) error {
	for _, location := range locations {
		if !location.Former && !slices.ContainsFunc(all, func(slice table.Slice) bool { return slice.FileID == location.FileID }) {
			return fault.Corrupt("it is stale: it names the file group %s, which the table no longer has", location.FileID)
		}
	}
	return nil
}

// partitionsOf returns those of some sorted partitions that have groups, in order.
func partitionsOf(all []*partition, groups map[string][]string) []*partition {
	var found []*partition
	for dir := range groups {
		if p := find(all, dir); p != nil {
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
