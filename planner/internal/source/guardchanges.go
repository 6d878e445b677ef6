package source

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/cdc"
	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/policy"
	"hudiflight/table"
)

// The columns of typed changes.
const (
	opColumn = iota
	instantColumn
	checkpointColumn
	beforeColumn
	afterColumn
)

// guardedSchema returns that of changes in either format, whose images have only what a guard shows.
func guardedSchema(changes *arrow.Schema, guard *policy.Guard) *arrow.Schema {
	fields := changes.Fields()
	for i, field := range fields {
		if field.Type.ID() == arrow.STRUCT {
			fields[i].Type = arrow.StructOf(guard.Schema().Fields()...)
		}
	}
	return arrow.NewSchema(fields, nil)
}

// A changeScreen turns a table's changes into those of what a user sees of it.
// An update that moves a row out of sight is a delete, and one that moves it into sight an insert.
type changeScreen struct {
	*policy.Screen
	guard *policy.Guard
	mem   memory.Allocator
}

func newChangeScreen(guard *policy.Guard, mem memory.Allocator) changeScreen {
	all := make([]int, guard.Schema().NumFields())
	for i := range all {
		all[i] = i
	}
	const readWithFilter = false
	return changeScreen{guard.NewScreen(mem, all, readWithFilter), guard, mem}
}

// images are the visible ones of a batch of changes, before or after.
type images struct {
	rows arrow.RecordBatch
	// of has the row of each change, or [columnar.Null].
	of []columnar.Ref
}

// show takes typed changes, and returns some columns of a [guardedSchema], which the caller releases.
func (s changeScreen) show(ctx context.Context, raw arrow.RecordBatch, schema *arrow.Schema) (_ arrow.RecordBatch, err error) {
	var sides [2]images
	for i, column := range []int{beforeColumn, afterColumn} {
		if sides[i], err = s.images(ctx, raw.Column(column).(*array.Struct)); err != nil {
			return nil, err
		}
		defer sides[i].rows.Release()
	}
	before, after := sides[0], sides[1]
	kept, ops := s.visibleChanges(before, after)
	columns := make([]arrow.Array, schema.NumFields())
	defer columnar.Release(columns)
	for i, field := range schema.Fields() {
		switch field.Name {
		case raw.ColumnName(opColumn):
			texts := array.NewStringBuilder(s.mem)
			texts.AppendValues(ops, nil)
			columns[i] = texts.NewArray()
			texts.Release()
		case raw.ColumnName(beforeColumn):
			columns[i], err = s.gather(before, kept, field.Type)
		case raw.ColumnName(afterColumn):
			columns[i], err = s.gather(after, kept, field.Type)
		case raw.ColumnName(checkpointColumn):
			columns[i], err = columnar.Take(s.mem, raw.Column(checkpointColumn), kept)
		default: // The formats have different names for it.
			columns[i], err = columnar.Take(s.mem, raw.Column(instantColumn), kept)
		}
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, columns, int64(len(kept))), nil
}

// images screens those that are not null. A policy may hold for a row of nulls, or fail on one.
func (s changeScreen) images(ctx context.Context, raw *array.Struct) (_ images, err error) {
	var present []int32
	for row := range raw.Len() {
		if raw.IsValid(row) {
			present = append(present, int32(row))
		}
	}
	names, fields := s.Inputs(), raw.DataType().(*arrow.StructType).Fields()
	inputs := make([]arrow.Array, len(names))
	defer columnar.Release(inputs)
	for i, name := range names {
		if column := raw.Field(columnar.Find(fields, name)); len(present) == raw.Len() {
			column.Retain()
			inputs[i] = column
		} else if inputs[i], err = columnar.Take(s.mem, column, present); err != nil {
			return images{}, err
		}
	}
	shown, rows, err := s.Show(ctx, inputs, len(present))
	visible := images{shown, slices.Repeat([]columnar.Ref{columnar.Null}, raw.Len())}
	for i, row := range rows {
		visible.of[present[row]] = columnar.Ref{Row: int32(i)}
	}
	return visible, err
}

// visibleChanges returns those that the user sees, and the op of each. It leaves out an update of concealed columns alone.
func (s changeScreen) visibleChanges(before, after images) (kept []int32, ops []string) {
	conceals := s.guard.ConcealsColumns()
	for change, old := range before.of {
		var op string
		switch current := after.of[change]; {
		case old == columnar.Null && current == columnar.Null:
			continue
		case old == columnar.Null:
			op = "i"
		case current == columnar.Null:
			op = "d"
		case conceals && sameRow(before.rows, int(old.Row), after.rows, int(current.Row)):
			continue
		default:
			op = "u"
		}
		kept, ops = append(kept, int32(change)), append(ops, op)
	}
	return kept, ops
}

// sameRow ignores the meta columns that every write changes.
func sameRow(a arrow.RecordBatch, i int, b arrow.RecordBatch, j int) bool {
	for column, x := range a.Columns() {
		if name := a.ColumnName(column); name == table.CommitTimeColumn || name == table.SequenceColumn || name == table.FileNameColumn {
			continue
		}
		// A value that is not primitive comes as null.
		y, value := b.Column(column), filter.ValueAt(x, i)
		if value != filter.ValueAt(y, j) || value.IsNull() && !array.SliceEqual(x, int64(i), int64(i+1), y, int64(j), int64(j+1)) {
			return false
		}
	}
	return true
}

// gather returns the images of some changes, as structs or as JSON.
func (s changeScreen) gather(from images, changes []int32, as arrow.DataType) (arrow.Array, error) {
	refs := make([]columnar.Ref, len(changes))
	for i, change := range changes {
		refs[i] = from.of[change]
	}
	all := array.RecordToStructArray(from.rows)
	defer all.Release()
	structs, err := columnar.Gather(s.mem, all.DataType(), []arrow.Array{all}, refs)
	if err != nil || as.ID() == arrow.STRUCT {
		return structs, err
	}
	defer structs.Release()
	return cdc.ImagesAsJSON(s.mem, structs.(*array.Struct))
}
