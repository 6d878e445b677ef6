package reader

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// decoder returns a decoder for the reader's own scan of a group.
func (s *source) decoder(group int, mem memory.Allocator) decoder {
	return s.decoderFor(group, mem, s.reader.needed, func() (spans, error) { return s.reader.candidates(s.ctx, s, group) })
}

// decoderFor returns a decoder whose columns are the table's, of the table's
// types. Of a remote file, it fetches the given columns and rows ahead.
func (s *source) decoderFor(group int, mem memory.Allocator, columns []int, rows func() (spans, error)) decoder {
	c := &conformer{source: s, mem: mem, group: group, found: map[int]int{}, pathValues: map[int]arrow.Array{}, pathRules: map[int]*table.PathRule{}}
	if f, isParquet := s.format.(*parquetFormat); isParquet && s.ahead != nil {
		c.stored = f.remoteDecoder(s.ahead.Reader(), group, mem, c.present(columns), rows)
	} else {
		c.stored = s.format.decoder(s.content, group, mem)
	}
	return c
}

// A conformer decodes a source's columns as the table has them now.
type conformer struct {
	source     *source
	stored     decoder
	mem        memory.Allocator
	group      int
	found      map[int]int             // saves a search by name for each batch
	pathValues map[int]arrow.Array     // of the columns that only the path holds
	pathRules  map[int]*table.PathRule // of those in which the file may contradict it
}

// present returns the source's own indexes of those columns that it holds.
func (c *conformer) present(columns []int) (present []int) {
	s := c.source
	for _, column := range columns {
		if _, known := c.found[column]; !known {
			if c.found[column] = s.find(column); s.inPath(column) {
				c.found[column] = -1
			} else if rule := s.pathRule(c.group, column); rule != nil {
				c.pathRules[column] = rule
			}
		}
		if at := c.found[column]; at >= 0 && !slices.Contains(present, at) {
			present = append(present, at)
		}
	}
	return present
}

func (c *conformer) read(columns []int, rows span, keep []int32) ([]arrow.Array, error) {
	s, present := c.source, c.present(columns)
	raw, err := c.stored.read(present, rows, keep)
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
		if at := c.found[column]; at >= 0 {
			stored = raw[slices.Index(present, at)]
		}
		values, err := c.conform(column, stored, count)
		if rule := c.pathRules[column]; rule != nil && err == nil {
			defer values.Release()
			return rule.Apply(c.mem, values)
		}
		return values, err
	})
}

// conform returns count values of a column. stored is nil if the source does not give them.
func (c *conformer) conform(column int, stored arrow.Array, count int) (_ arrow.Array, err error) {
	s, field := c.source, c.source.reader.fields[column]
	if stored != nil {
		values, err := columnar.Conform(c.mem, stored, s.stored(column), field.Type, s.defaults())
		return values, table.FileError(s.name, inColumn(field.Name, err))
	} else if !s.inPath(column) {
		return s.defaults().Fill(c.mem, field, count)
	}
	if c.pathValues[column] == nil {
		if c.pathValues[column], err = s.reader.snapshot.PathValue(s.partition, field.Name); err != nil {
			return nil, err
		}
	}
	return columnar.Repeat(c.mem, c.pathValues[column], count)
}

func (c *conformer) close() { c.stored.close() }

func inColumn(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", name, err)
}
