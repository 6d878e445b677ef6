package table

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/parallel"
)

// typePathColumns restores the types of partition columns that are stored only in paths, which
// commits omit or record as strings. A table created with SQL declares their types. In any
// other table, a column is a date or an integer if its text in every partition is exactly how
// such a value is formatted.
func (s *Snapshot) typePathColumns(ctx context.Context, recorded *schema) (*schema, error) {
	var declared []arrow.Field
	if created := s.Config().Get("hoodie.table.create.schema"); created != "" {
		parsed, err := s.parseSchema(ctx, created, "")
		if err != nil {
			return nil, err
		}
		declared = parsed.recorded
	}
	typed, fields := *recorded, recorded.arrow.Fields()
	for level, partition := range s.Config().partitionFields() {
		name, _, _ := strings.Cut(partition, ":")
		field := &fields[columnar.Find(fields, name)]
		if field.Type.ID() != arrow.STRING {
			continue
		} else if at := columnar.Find(declared, name); at >= 0 {
			*field = plainField(declared[at])
		} else {
			possible, err := s.pathTypes(ctx, level, name)
			if err != nil {
				return nil, err
			}
			field.Type = possible.narrowest()
		}
		typed.id += " " + field.Type.String()
	}
	typed.arrow = arrow.NewSchema(fields, nil)
	return &typed, nil
}

// pathTypes is the set of types that some path segments could all have been formatted from.
type pathTypes uint8

const (
	pathDate pathTypes = 1 << iota
	pathInt
	pathLong
	anyPathType = pathDate | pathInt | pathLong
)

func (p pathTypes) narrowest() arrow.DataType {
	switch p {
	case pathDate:
		return arrow.FixedWidthTypes.Date32
	case pathInt | pathLong:
		return arrow.PrimitiveTypes.Int32
	case pathLong:
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.BinaryTypes.String
}

// typesOfSegment returns the types that would format back to exactly the segment's text. So
// "007" and "+7" are not integers.
func typesOfSegment(segment, column string) pathTypes {
	text := strings.TrimPrefix(segment, column+"=")
	n, _ := strconv.ParseInt(text, 10, 64)
	switch _, notDate := time.Parse(time.DateOnly, text); {
	case text == nullPartition:
		return anyPathType
	case notDate == nil:
		return pathDate
	case text == strconv.Itoa(int(int32(n))):
		return pathInt | pathLong
	case text == strconv.FormatInt(n, 10):
		return pathLong
	}
	return 0
}

// A pathTypesKey identifies the types found by listing directories. A listing adds only the
// partitions that no active commit names, and those change only when commits are archived or
// files are copied in.
type pathTypesKey struct {
	listings       uint64
	archivedBefore string
	level          int
}

// pathTypes returns the types that fit every partition's directory at one level.
func (s *Snapshot) pathTypes(ctx context.Context, level int, column string) (pathTypes, error) {
	t, possible := s.timeline, anyPathType
	for _, commit := range t.commits {
		for partition := range commit.Writes {
			segments := strings.Split(partition, "/")
			if len(segments) != len(t.config.partitionFields()) {
				return 0, nil
			} else if possible &= typesOfSegment(segments[level], column); possible == 0 {
				return 0, nil
			}
		}
	}
	t.listings.taken.Store(true) // Even if an earlier timeline took them.
	key := pathTypesKey{t.listings.generation, t.archivedBefore, level}
	listed, err := cache.Load(ctx, t.table.options.Cache, key, func() (pathTypes, int64, error) {
		dirs, err := s.directories(ctx, level)
		listed := anyPathType
		for _, dir := range dirs {
			listed &= typesOfSegment(path.Base(dir), column)
		}
		return listed, 0, err
	})
	return possible & listed, err
}

// directories returns the directories at one level below the table's root, counted from 0.
func (s *Snapshot) directories(ctx context.Context, level int) ([]string, error) {
	dirs := []string{""}
	for range level + 1 {
		below, err := parallel.Map(dirs, func(dir string) (children []string, _ error) {
			entries, err := s.List(ctx, dir)
			for _, entry := range entries {
				if entry.IsDir && entry.Name != metaDir {
					children = append(children, path.Join(dir, entry.Name))
				}
			}
			return children, err
		})
		if err != nil {
			return nil, err
		}
		dirs = slices.Concat(below...)
	}
	return dirs, nil
}
