package reader

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// A judge compares versions by their ordering values.
type judge struct {
	table.Contest
	merge *merge
	paths []columnar.Path
	// values holds, for each block and then the base rows, an array for each
	// path. It is nil for a source that does not have them all.
	values [][]arrow.Array
	// integers holds a source's values again if they are the usual: one long or timestamp, never null.
	integers [][]int64
}

func (m *merge) newJudge(contest table.Contest) (*judge, error) {
	j := &judge{Contest: contest, merge: m}
	for _, name := range contest.Ordering {
		// Writers of version 6 record a default name even if there is no such field. They then do not order.
		path, ok := columnar.Resolve(m.fields, name)
		if _, nested := path.Field.Type.(arrow.NestedType); nested {
			return nil, fault.Unsupported("rows cannot be ordered by %q, which is a %s; a read-optimized query still works", name, path.Field.Type)
		} else if ok {
			j.paths = append(j.paths, path)
		}
	}
	return j, nil
}

func (j *judge) columns() []int { return columnar.Roots(j.paths) }

// load gathers the values from the decoded blocks, and reads those of some base rows.
func (j *judge) load(ctx context.Context, baseRows []int32) (err error) {
	m, roots := j.merge, j.columns()
	j.values, j.integers = make([][]arrow.Array, len(m.blocks)+1), make([][]int64, len(m.blocks)+1)
	for source := range j.values {
		var arrays []arrow.Array
		if source < len(m.blocks) {
			for _, root := range roots {
				if values := m.blocks[source].columns[root]; values != nil {
					arrays = append(arrays, values)
				}
			}
		} else if len(baseRows) > 0 && len(roots) > 0 {
			if arrays, err = m.base.collect(ctx, roots, baseRows); err != nil {
				return err
			}
		}
		if len(arrays) < len(roots) {
			continue
		}
		for _, path := range j.paths {
			values, err := path.In(heap, roots, arrays)
			if err != nil {
				return err
			}
			j.values[source] = append(j.values[source], values)
			if kind := values.DataType().ID(); len(j.paths) == 1 && values.NullN() == 0 && (kind == arrow.INT64 || kind == arrow.TIMESTAMP) {
				j.integers[source] = arrow.GetValues[int64](values.Data(), 1)
			}
		}
	}
	return nil
}

// value returns false if the version has no value of the field's type.
func (j *judge) value(ref columnar.Ref, field int) (filter.Value, bool) {
	if values := j.values[ref.Source]; values != nil {
		return filter.ValueAt(values[field], int(ref.Row)), true
	} else if block := j.merge.blocks[ref.Source]; block.Kind == logfile.Delete {
		recorded := block.deletes[ref.Row].Ordering
		if several, ok := recorded.([]any); ok && len(several) == len(j.paths) {
			recorded = several[field]
		} else if len(j.paths) > 1 {
			return filter.Value{}, false
		}
		value := asValueOf(j.paths[field].Field, recorded)
		return value, !value.IsNull() || recorded == nil
	}
	return filter.Value{}, false
}

// prefersOlder reports whether the older version outranks the newer.
func (j *judge) prefersOlder(older, newer columnar.Ref) bool {
	if a, b := j.integers[older.Source], j.integers[newer.Source]; a != nil && b != nil {
		return a[older.Row] > b[newer.Row]
	}
	for field := range j.paths {
		a, hasA := j.value(older, field)
		b, hasB := j.value(newer, field)
		if !hasA || !hasB {
			return false
		} else if j.BinlogOrder && !a.IsNull() && !b.IsNull() {
			return compareBinlog(a, b) >= 0
		} else if order := filter.Compare(a, b); order != 0 {
			return order > 0
		}
	}
	return false
}

// unordered reports whether a delete has Hudi's stand-in for no ordering value,
// which is null or a 32-bit zero.
func (j *judge) unordered(ref columnar.Ref) bool {
	if len(j.paths) == 0 {
		return true
	} else if block := j.merge.blocks[ref.Source]; block.Kind == logfile.Delete {
		recorded := block.deletes[ref.Row].Ordering
		zero, isInt := recorded.(int32)
		return recorded == nil || isInt && zero == 0
	}
	value, _ := j.value(ref, 0)
	return len(j.paths) == 1 && (value.IsNull() || value == filter.Int(0) && j.paths[0].Field.Type.ID() == arrow.INT32)
}

// compareBinlog orders MySQL's "file.position", which is two numbers.
func compareBinlog(a, b filter.Value) int {
	parse := func(v filter.Value) (file, position int64) {
		text, _ := v.Any().(string)
		left, right, _ := strings.Cut(text, ".")
		file, _ = strconv.ParseInt(left, 10, 64)
		position, _ = strconv.ParseInt(right, 10, 64)
		return file, position
	}
	fileA, positionA := parse(a)
	fileB, positionB := parse(b)
	return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(positionA, positionB))
}

// asValueOf converts a delete's ordering value to a field's terms, or else to null.
func asValueOf(field arrow.Field, recorded any) filter.Value {
	kind := field.Type.ID()
	switch v := recorded.(type) {
	case int32:
		return asValueOf(field, int64(v))
	case float32:
		return asValueOf(field, float64(v))
	case []byte:
		return asValueOf(field, string(v))
	case int64:
		if columnar.IsMillis(field) {
			return filter.Int(v * 1000)
		} else if arrow.IsInteger(kind) || kind == arrow.DATE32 || kind == arrow.TIMESTAMP {
			return filter.Int(v)
		}
	case kryo.Date:
		if kind == arrow.DATE32 {
			return filter.Int(int64(v))
		}
	case kryo.Timestamp:
		if kind == arrow.TIMESTAMP {
			return filter.Int(int64(v))
		}
	case kryo.Decimal:
		if t, ok := field.Type.(*arrow.Decimal128Type); ok {
			if n, exact := columnar.Rescale(v.Unscaled, v.Scale, t.Scale); exact {
				return filter.Decimal(n)
			}
		}
	case bool, float64, string:
		_, text := v.(string)
		_, float := v.(float64)
		if text == arrow.IsBaseBinary(kind) && float == arrow.IsFloating(kind) && (text || float || kind == arrow.BOOL) {
			return filter.ValueOf(v)
		}
	}
	return filter.Value{}
}
