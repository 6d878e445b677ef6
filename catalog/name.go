package catalog

import "strings"

const (
	// Database is the catalog's own name in SQL, as in hudi.sales.orders.
	Database = "hudi"
	// DefaultSchema holds the tables whose names have no schema.
	DefaultSchema = "main"
)

// A Name is a table's name in SQL.
type Name struct{ Schema, Table string }

// ParseName reads "table", "schema.table" or "hudi.schema.table".
func ParseName(text string) Name {
	if database, rest, _ := strings.Cut(text, "."); strings.EqualFold(database, Database) && strings.Contains(rest, ".") {
		text = rest
	}
	if schema, name, ok := strings.Cut(text, "."); ok {
		return Name{schema, name}
	}
	return Name{DefaultSchema, text}
}

// String returns "schema.table", or only "table" in the default schema.
func (n Name) String() string {
	if n.Schema == DefaultSchema {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

func (n Name) lower() Name { return Name{strings.ToLower(n.Schema), strings.ToLower(n.Table)} }
