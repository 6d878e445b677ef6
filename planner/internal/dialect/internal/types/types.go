// Package types has Spark's data types: their names, their forms in Arrow and in DuckDB, and the rules by which Spark finds a common one.
package types

import "slices"

// A Kind is a type without its parameters. The numbers are in the order in which Spark widens them.
type Kind uint8

// The kinds. A value of OtherKind, for which Spark has no type, can only be passed on.
const (
	NullKind Kind = iota
	BooleanKind
	TinyIntKind
	SmallIntKind
	IntKind
	BigIntKind
	FloatKind
	DoubleKind
	DecimalKind
	StringKind
	BinaryKind
	DateKind
	TimestampNTZKind
	TimestampKind
	YearMonthKind
	DayTimeKind
	CalendarIntervalKind
	ArrayKind
	MapKind
	StructKind
	OtherKind
)

// A Unit is a field of an interval.
type Unit uint8

// The units.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// MaxPrecision is the most digits that a decimal has.
const MaxPrecision = 38

// A Type is one of Spark's. The zero Type is that of NULL. Types that hold no other can be compared with ==, and all with [Type.Equal].
type Type struct {
	Kind Kind
	// Precision and Scale are those of a decimal.
	Precision, Scale int
	// From and To are the first and last unit of an interval.
	From, To Unit

	fields *[]Field
	other  string // DuckDB's name of a type of OtherKind
}

// A Field is a part of a struct.
type Field struct {
	Name string
	Type Type
}

// The types that need no parameters.
var (
	Null             = Type{}
	Boolean          = Type{Kind: BooleanKind}
	TinyInt          = Type{Kind: TinyIntKind}
	SmallInt         = Type{Kind: SmallIntKind}
	Int              = Type{Kind: IntKind}
	BigInt           = Type{Kind: BigIntKind}
	Float            = Type{Kind: FloatKind}
	Double           = Type{Kind: DoubleKind}
	String           = Type{Kind: StringKind}
	Binary           = Type{Kind: BinaryKind}
	Date             = Type{Kind: DateKind}
	TimestampNTZ     = Type{Kind: TimestampNTZKind}
	Timestamp        = Type{Kind: TimestampKind}
	YearMonth        = Interval(Year, Month)
	DayTime          = Interval(Day, Second)
	CalendarInterval = Type{Kind: CalendarIntervalKind}
)

// Decimal returns a decimal type, whose precision and scale it holds to [MaxPrecision].
func Decimal(precision, scale int) Type {
	return Type{Kind: DecimalKind, Precision: min(precision, MaxPrecision), Scale: min(scale, MaxPrecision)}
}

// Interval returns the type of the intervals whose fields run from one unit to another.
func Interval(from, to Unit) Type {
	if from <= Month {
		return Type{Kind: YearMonthKind, From: from, To: to}
	}
	return Type{Kind: DayTimeKind, From: from, To: to}
}

// Array returns the type of arrays.
func Array(element Type) Type { return Type{Kind: ArrayKind, fields: &[]Field{{Type: element}}} }

// Map returns the type of maps.
func Map(key, value Type) Type {
	return Type{Kind: MapKind, fields: &[]Field{{Type: key}, {Type: value}}}
}

// Struct returns the type of structs.
func Struct(fields ...Field) Type { return Type{Kind: StructKind, fields: &fields} }

// Fields returns a struct's fields, an array's element, or a map's key and value. The caller must not change them.
func (t Type) Fields() []Field {
	if t.fields == nil {
		return nil
	}
	return *t.fields
}

// WithFields returns a type of the same kind that has other [Type.Fields].
func (t Type) WithFields(fields []Field) Type { return Type{Kind: t.Kind, fields: &fields} }

// Element returns the type of an array's elements or of a map's values, and otherwise [Null].
func (t Type) Element() Type {
	if t.Kind != ArrayKind && t.Kind != MapKind {
		return Null
	}
	return t.Fields()[len(t.Fields())-1].Type
}

// Key returns the type of a map's keys, and otherwise [Null].
func (t Type) Key() Type {
	if t.Kind != MapKind {
		return Null
	}
	return t.Fields()[0].Type
}

// Equal reports whether two types are the same, to the letter case of their fields' names.
func (t Type) Equal(u Type) bool {
	return t == u || t.Kind == u.Kind && t.IsNested() &&
		slices.EqualFunc(t.Fields(), u.Fields(), func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Holds reports whether t, or a type within it, is of one of the kinds.
func (t Type) Holds(kinds ...Kind) bool {
	return slices.Contains(kinds, t.Kind) || slices.ContainsFunc(t.Fields(), func(f Field) bool { return f.Type.Holds(kinds...) })
}

// IsIntegral reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t Type) IsIntegral() bool { return t.Kind >= TinyIntKind && t.Kind <= BigIntKind }

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloating() bool { return t == Float || t == Double }

// IsNumeric reports whether t is integral, floating or a decimal.
func (t Type) IsNumeric() bool { return t.Kind >= TinyIntKind && t.Kind <= DecimalKind }

// IsDatetime reports whether t is a date or a timestamp.
func (t Type) IsDatetime() bool { return t.Kind >= DateKind && t.Kind <= TimestampKind }

// IsInterval reports whether t is an interval of years and months, or one of days and time.
func (t Type) IsInterval() bool { return t.Kind == YearMonthKind || t.Kind == DayTimeKind }

// IsAtomic reports whether t is a plain value other than NULL or a calendar interval.
func (t Type) IsAtomic() bool { return t.Kind >= BooleanKind && t.Kind <= DayTimeKind }

// IsNested reports whether t is an array, a map or a struct.
func (t Type) IsNested() bool { return t.fields != nil }

// IsOrderable reports whether Spark can compare and sort values of t.
func (t Type) IsOrderable() bool { return !t.Holds(MapKind, CalendarIntervalKind, OtherKind) }

// Bits returns the width of an integral type.
func (t Type) Bits() int { return 8 << (t.Kind - TinyIntKind) }

// Size counts t and all the types within it.
func (t Type) Size() int {
	size := 1
	for _, field := range t.Fields() {
		size += field.Type.Size()
	}
	return size
}
