package reader

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// decoder returns the decoder with which a scan reads a row group.
func (s *source) decoder(group int, mem memory.Allocator) decoder {
	return s.decoderFor(group, mem, s.reader.needed, func() (spans, error) { return s.reader.candidates(s.ctx, s, group) })
}

// decoderFor returns a decoder that takes the table's column numbers and gives the table's
// types. If the file is remote, it prefetches the given columns and rows.
func (s *source) decoderFor(group int, mem memory.Allocator, columns []int, rows func() (spans, error)) decoder {
	if s.skeleton != nil {
		return s.stitch(group, mem, columns, rows)
	}
	return s.ownDecoder(group, mem, columns, rows)
}

// ownDecoder is decoderFor without regard to a skeleton.
func (s *source) ownDecoder(group int, mem memory.Allocator, columns []int, rows func() (spans, error)) decoder {
	a := &schemaAdapter{source: s, mem: mem, group: group, found: map[int]int{}, pathValues: map[int]arrow.Array{}, pathRules: map[int]*table.PathRule{}}
	if f, isParquet := s.format.(*parquetFormat); isParquet && s.readAhead != nil {
		a.stored = f.remoteDecoder(s.readAhead.Reader(), group, mem, a.present(columns), rows)
	} else {
		a.stored = s.format.decoder(s.content, group, mem)
	}
	return a
}

// A schemaAdapter is a decoder that presents a source's columns in the snapshot's schema. It
// follows renames, converts types, and fills in defaults and partition values.
type schemaAdapter struct {
	source     *source
	stored     decoder
	mem        memory.Allocator
	group      int
	found      map[int]int             // by table column, the source's column or -1
	pathValues map[int]arrow.Array     // of the columns that only the path holds
	pathRules  map[int]*table.PathRule // of the columns in which the file may contradict the path
}

// present returns the source's own indexes of those columns that it holds.
func (a *schemaAdapter) present(columns []int) (present []int) {
	s := a.source
	for _, column := range columns {
		if _, known := a.found[column]; !known {
			if a.found[column] = s.find(column); s.inPath(column) {
				a.found[column] = -1
			} else if rule := s.pathRule(a.group, column); rule != nil {
				a.pathRules[column] = rule
			}
		}
		if at := a.found[column]; at >= 0 && !slices.Contains(present, at) {
			present = append(present, at)
		}
	}
	return present
}

func (a *schemaAdapter) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	s, present := a.source, a.present(columns)
	raw, err := a.stored.read(present, rows, keep, budget)
	if err != nil {
		return nil, table.FileError(s.name, err)
	}
	defer columnar.Release(raw)
	count := len(keep)
	if keep == nil {
		count = int(rows.rows())
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		var stored arrow.Array
		if at := a.found[column]; at >= 0 {
			stored = raw[slices.Index(present, at)]
		}
		values, err := a.conform(column, stored, count)
		if rule := a.pathRules[column]; rule != nil && err == nil {
			defer values.Release()
			return rule.Apply(a.mem, values)
		}
		return values, err
	})
}

// conform returns count values of a column in the table's type. stored is nil if they do not
// come from the source.
func (a *schemaAdapter) conform(column int, stored arrow.Array, count int) (_ arrow.Array, err error) {
	s, field := a.source, a.source.reader.fields[column]
	if stored != nil {
		values, err := columnar.Conform(a.mem, stored, s.stored(column), field.Type, s.defaults())
		return values, table.FileError(s.name, inColumn(field.Name, err))
	} else if !s.inPath(column) {
		return s.defaults().Fill(a.mem, field, count)
	}
	if a.pathValues[column] == nil {
		if a.pathValues[column], err = s.pathValue(column); err != nil {
			return nil, err
		}
	}
	return columnar.Repeat(a.mem, a.pathValues[column], count)
}

func (a *schemaAdapter) close() { a.stored.close() }

func inColumn(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", name, err)
}
