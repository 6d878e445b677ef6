package reader

import (
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// inSkeleton reports whether a column's values come from the skeleton of a bootstrap's source file.
func (s *source) inSkeleton(column int) bool {
	return s.skeleton != nil && s.skeleton.find(column) >= 0
}

// A stitchedDecoder reads a row group of a bootstrap's source file, and takes the meta columns from
// the same rows of the skeleton.
type stitchedDecoder struct {
	source   *source
	data     decoder
	firstRow int64 // of the row group, in both files
	mem      memory.Allocator
	// openMeta returns the decoder of one of the skeleton's row groups.
	openMeta  func(group int) decoder
	meta      decoder // or nil
	metaGroup int
}

// stitch is [source.decoderFor] for a file with a skeleton.
func (s *source) stitch(group int, mem memory.Allocator, columns []int, rows func() (spans, error)) decoder {
	meta, data := s.splitColumns(columns)
	d := &stitchedDecoder{source: s, data: s.ownDecoder(group, mem, data, rows), firstRow: s.format.groups()[group].first, mem: mem}
	d.openMeta = func(metaGroup int) decoder {
		return s.skeleton.ownDecoder(metaGroup, mem, meta, func() (inGroup spans, _ error) {
			wanted, err := rows()
			for _, each := range wanted {
				inGroup = inGroup.add(d.inMetaGroup(metaGroup, each))
			}
			return inGroup, err
		})
	}
	return d
}

func (s *source) splitColumns(columns []int) (meta, data []int) {
	for _, column := range columns {
		if s.inSkeleton(column) {
			meta = append(meta, column)
		} else {
			data = append(data, column)
		}
	}
	return meta, data
}

// inMetaGroup returns those of some rows that lie in a row group of the skeleton, as numbered there.
func (d *stitchedDecoder) inMetaGroup(group int, rows span) span {
	bounds := d.source.skeleton.format.groups()[group]
	shift := d.firstRow - bounds.first
	return span{max(rows.first+shift, 0), min(rows.end+shift, bounds.rows())}
}

func (d *stitchedDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	meta, data := d.source.splitColumns(columns)
	arrays, err := d.data.read(data, rows, keep, budget)
	if err != nil || meta == nil {
		return arrays, err
	}
	defer columnar.Release(arrays)
	pieces, err := d.readMeta(meta, rows, keep, budget)
	for _, column := range pieces {
		defer columnar.Release(column)
	}
	if err != nil {
		return nil, err
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		var parts []arrow.Array
		if at := slices.Index(data, column); at >= 0 {
			parts = arrays[at : at+1]
		} else if parts = pieces[slices.Index(meta, column)]; len(parts) > 1 {
			return array.Concatenate(parts, d.mem)
		}
		parts[0].Retain()
		return parts[0], nil
	})
}

// readMeta returns for each column its pieces: one for each of the skeleton's row groups that the
// rows reach into. The caller releases them, even after an error.
func (d *stitchedDecoder) readMeta(columns []int, rows span, keep []int32, budget *columnar.Budget) ([][]arrow.Array, error) {
	groups, pieces := d.source.skeleton.format.groups(), make([][]arrow.Array, len(columns))
	for done := int64(0); done < rows.rows(); {
		group := sort.Search(len(groups), func(i int) bool { return groups[i].end > d.firstRow+rows.first+done })
		if d.meta == nil || d.metaGroup != group {
			d.closeMeta()
			d.meta, d.metaGroup = d.openMeta(group), group
		}
		piece := d.inMetaGroup(group, rows)
		arrays, err := d.meta.read(columns, piece, offsetsIn(span{done, done + piece.rows()}, keep), budget)
		if err != nil {
			return pieces, err
		}
		for i, values := range arrays {
			pieces[i] = append(pieces[i], values)
		}
		done += piece.rows()
	}
	return pieces, nil
}

// offsetsIn returns those of some offsets that lie in a span, counted from its start. nil stands for all.
func offsetsIn(part span, offsets []int32) []int32 {
	if offsets == nil {
		return nil
	}
	within := []int32{}
	for _, offset := range offsets {
		if part.first <= int64(offset) && int64(offset) < part.end {
			within = append(within, offset-int32(part.first))
		}
	}
	return within
}

func (d *stitchedDecoder) closeMeta() {
	if d.meta != nil {
		d.meta.close()
	}
}

func (d *stitchedDecoder) close() {
	d.data.close()
	d.closeMeta()
}
