package pgcatalog

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
)

//go:embed relations.txt
var relationsText string

// A definition is what relations.txt says of a relation.
type definition struct {
	// name has the schema too.
	name     string
	oid      int
	columns  *arrow.Schema
	defaults []any
}

// firstUnknownOID starts those of the relations that have no fixed one in PostgreSQL either.
const firstUnknownOID = 12000

var columnTypes = map[string]arrow.DataType{
	"": arrow.BinaryTypes.String, "int": arrow.PrimitiveTypes.Int32, "float": arrow.PrimitiveTypes.Float32, "bool": arrow.FixedWidthTypes.Boolean,
	"time": arrow.FixedWidthTypes.Timestamp_us, "ints": arrow.ListOf(arrow.PrimitiveTypes.Int32), "texts": arrow.ListOf(arrow.BinaryTypes.String),
}

// definitions has them by name.
var definitions = sync.OnceValue(func() map[string]*definition {
	all := map[string]*definition{}
	var d *definition
	var fields []arrow.Field
	for line := range strings.Lines(relationsText) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case line[0] == '\t':
			for _, word := range words {
				field, value := readColumn(word)
				fields, d.defaults = append(fields, field), append(d.defaults, value)
			}
			d.columns = arrow.NewSchema(fields, nil)
		default:
			d, fields = &definition{name: words[0], oid: firstUnknownOID + len(all)}, nil
			if all[d.name] = d; len(words) > 1 {
				d.oid, _ = strconv.Atoi(words[1])
			}
		}
	}
	return all
})

func readColumn(word string) (_ arrow.Field, value any) {
	word, written, hasValue := strings.Cut(word, "=")
	name, kind, _ := strings.Cut(word, ":")
	if whole, err := strconv.Atoi(written); err == nil {
		kind, value = "int", whole
	} else if fraction, err := strconv.ParseFloat(written, 64); err == nil {
		kind, value = "float", fraction
	} else if flag, err := strconv.ParseBool(written); err == nil {
		kind, value = "bool", flag
	} else if hasValue {
		value = strings.Trim(written, "'")
	}
	return arrow.Field{Name: name, Type: columnTypes[kind], Nullable: true}, value
}
