package airport

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// attachedPrefix starts the command in the descriptor of an attached table.
const attachedPrefix = "airport table "

// Attached describes a table as it was when ATTACH listed it. The client sends it back with each scan.
type Attached struct {
	catalog.Name
	// Columns has the name and type of each column that the client knows.
	Columns []string
}

func attachedDescriptor(name catalog.Name, schema *arrow.Schema) (*pb.FlightDescriptor, error) {
	table := Attached{Name: name}
	for _, field := range schema.Fields() {
		table.Columns = append(table.Columns, columnDefinition(field))
	}
	encoded, err := json.Marshal(table)
	return &pb.FlightDescriptor{Type: pb.FlightDescriptor_CMD, Cmd: append([]byte(attachedPrefix), encoded...)}, err
}

// ParseAttached reports whether a descriptor is that of an attached table.
func ParseAttached(descriptor *pb.FlightDescriptor) (table Attached, ok bool) {
	encoded, ok := bytes.CutPrefix(descriptor.GetCmd(), []byte(attachedPrefix))
	ok = ok && json.Unmarshal(encoded, &table) == nil
	return table, ok
}

// Known returns the columns that the client knows, in the client's order. It fails if the table's current schema lacks
// one of them, or gives it another type.
func (a Attached) Known(current *arrow.Schema) (*arrow.Schema, error) {
	present := map[string]arrow.Field{}
	for _, field := range current.Fields() {
		present[columnDefinition(field)] = field
	}
	var known []arrow.Field
	for _, column := range a.Columns {
		if field, ok := present[column]; ok {
			known = append(known, field)
			delete(present, column)
		}
	}
	if len(known) == 0 || len(known) < len(a.Columns) {
		return nil, fault.Gone("the columns of %s have changed since it was attached; run CALL airport_clear_cache()", a.Name)
	}
	return arrow.NewSchema(known, nil), nil
}

func columnDefinition(field arrow.Field) string {
	return sqltext.Name(field.Name) + " " + sqltext.Type(field.Type)
}

// A Scan is a query for the columns and rows of a table that a client needs.
type Scan struct {
	SQL    string
	Layout Layout
	wanted []arrow.Field
}

// NewScan builds the scan of a table, given its SQL name and the schema that the client knows.
func NewScan(table string, known *arrow.Schema, parameters Parameters) (Scan, error) {
	const firstVirtualColumn = 1 << 63
	at, err := atClause(parameters)
	if err != nil {
		return Scan{}, err
	}
	scan := Scan{Layout: make(Layout, known.NumFields())}
	for _, column := range parameters.Columns {
		if column < uint64(len(scan.Layout)) {
			scan.Layout[column] = true
		} else if column < firstVirtualColumn {
			return Scan{}, fault.Invalid("the scan asks for column %d of %s, which has %d", column, table, len(scan.Layout))
		}
	}
	if len(scan.Layout) > 0 && !slices.Contains(scan.Layout, true) {
		scan.Layout[0] = true // count(*) asks for no column, but still needs the rows.
	}
	var names []string
	for i, wanted := range scan.Layout {
		if wanted {
			scan.wanted, names = append(scan.wanted, known.Field(i)), append(names, sqltext.Name(known.Field(i).Name))
		}
	}
	scan.SQL = "SELECT " + strings.Join(names, ", ") + " FROM " + table + at
	if condition := whereCondition(parameters.Filters, scan.wanted); condition != "" {
		scan.SQL += " WHERE " + condition
	}
	return scan, nil
}

func atClause(parameters Parameters) (string, error) {
	switch unit := strings.ToUpper(parameters.AtUnit); {
	case unit == "" && parameters.AtValue == "":
		return "", nil
	case unit == "VERSION" && parameters.AtValue != "":
		return " AT (VERSION => " + sqltext.Text(parameters.AtValue) + ")", nil
	case unit == "TIMESTAMP" && parameters.AtValue != "":
		return " AT (TIMESTAMP => TIMESTAMPTZ " + sqltext.Text(parameters.AtValue) + ")", nil
	}
	return "", fault.Invalid("time travel takes the unit VERSION or TIMESTAMP and a value, not %q and %q", parameters.AtUnit, parameters.AtValue)
}

// Check refuses a result that the client would misread, such as one from a past commit at which a column had another
// type.
func (s Scan) Check(result *arrow.Schema) error {
	for i, field := range s.wanted {
		if got := columnDefinition(result.Field(i)); got != columnDefinition(field) {
			return fault.Unsupported("DuckDB expects the column %s, but at that time the table has %s; give airport_take_flight the query as SQL", columnDefinition(field), got)
		}
	}
	return nil
}
