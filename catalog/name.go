package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/sqltext"
)

const (
	// Database is the catalog's own name in SQL, as in hudi.sales.orders.
	Database = "hudi"
	// DefaultSchema holds the tables whose names have no schema.
	DefaultSchema = "main"
	// DefaultDatabase is what Hive and Spark call [DefaultSchema]. It is another name of that schema.
	DefaultDatabase = "default"
)

// Hudi registers a merge-on-read table under two more names, which end in these.
const (
	realTimeSuffix      = "_rt"
	readOptimizedSuffix = "_ro"
)

// A Name is a table's name in SQL.
type Name struct{ Schema, Table string }

const namePart = `"(?:[^"]|"")+"|` + "`(?:[^`]|``)+`"

var (
	wholePart     = regexp.MustCompile(`^(?:` + namePart + `)$`)
	qualifiedName = regexp.MustCompile(`(?s)^(` + namePart + `|[^.]*)\.(.*)$`)
)

// ParseName reads "table", "schema.table" or "hudi.schema.table". A part may be in double quotes or backticks.
func ParseName(text string) Name {
	schema, table, qualified := cutQualifier(text)
	if inner, rest, ok := cutQualifier(table); qualified && ok && strings.EqualFold(schema, Database) {
		schema, table = inner, rest
	}
	return Name{schema, unquote(table)}
}

func cutQualifier(text string) (qualifier, rest string, found bool) {
	parts := qualifiedName.FindStringSubmatch(text)
	if parts == nil || wholePart.MatchString(text) {
		return DefaultSchema, text, false
	}
	return unquote(parts[1]), parts[2], true
}

func unquote(part string) string {
	if !wholePart.MatchString(part) {
		return part
	}
	quote := part[:1]
	return strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
}

// Readings returns the names that a dotted path may stand for, likeliest first. A schema or a table may
// have dots of its own, which [Name.String] prints without quotes: a.b.c is a."b.c", "a.b".c or "a.b.c".
// Unqualified readings are in the given schema, and then in the default one.
func Readings(path []string, schema string) (names []Name) {
	const maxParts = 16
	if len(path) == 0 || len(path) > maxParts {
		return nil
	}
	for i := 1; i < len(path); i++ {
		names = append(names, Name{strings.Join(path[:i], "."), strings.Join(path[i:], ".")})
	}
	if len(path) > 1 && strings.EqualFold(path[0], Database) {
		if inDatabase := Readings(path[1:], schema); len(path) == 2 {
			names = append(names, inDatabase...) // A schema may be called hudi too.
		} else {
			names = append(inDatabase, names...)
		}
	}
	if schema != "" && !strings.EqualFold(schema, DefaultSchema) { // A directory called default has its own tables.
		names = append(names, Name{schema, strings.Join(path, ".")})
	}
	return append(names, Name{DefaultSchema, strings.Join(path, ".")})
}

// ReadingsOfText is [Readings] for a name as [Name.SQL] or [Name.String] prints it.
func ReadingsOfText(text string) []Name {
	return slices.Compact(append([]Name{ParseName(text)}, Readings(strings.Split(text, "."), DefaultSchema)...))
}

// SchemaOf returns the schema that a database is served as: [DefaultSchema] for either of its names, or for none.
func SchemaOf(database string) string {
	if database == "" || strings.EqualFold(database, DefaultDatabase) || strings.EqualFold(database, DefaultSchema) {
		return DefaultSchema
	}
	return database
}

// String returns "schema.table", or only "table" in the default schema.
func (n Name) String() string {
	if n.Schema == DefaultSchema {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

// SQL is [Name.String] with the quotes that a query would need.
func (n Name) SQL() string {
	if n.Schema == DefaultSchema {
		return sqltext.Path(n.Table)
	}
	return sqltext.Path(n.Schema, n.Table)
}

func (n Name) compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Schema, other.Schema), cmp.Compare(n.Table, other.Table))
}

func (n Name) lower() Name { return Name{strings.ToLower(n.Schema), strings.ToLower(n.Table)} }

// key is the same for all spellings of a name.
func (n Name) key() Name { return Name{SchemaOf(n.Schema), n.Table}.lower() }

// Folded is the same for all names that may lead to one table: it has lower case, sales for sales.db, and main for default.
func (n Name) Folded() Name { return n.inWarehouse().lower() }

// inWarehouse returns the name that Hive gives to the table in such a directory: sales.db/orders is sales.orders.
func (n Name) inWarehouse() Name {
	if at := len(n.Schema) - len(".db"); at > 0 && strings.EqualFold(n.Schema[at:], ".db") {
		n.Schema = n.Schema[:at]
	}
	if strings.EqualFold(n.Schema, DefaultDatabase) {
		n.Schema = DefaultSchema
	}
	return n
}

// cutSuffix splits a lower-case name such as trips_ro. The suffix is empty if it is not one of Hudi's.
func cutSuffix(table string) (base, suffix string) {
	for _, suffix := range []string{realTimeSuffix, readOptimizedSuffix} {
		if base, ok := strings.CutSuffix(table, suffix); ok && base != "" {
			return base, suffix
		}
	}
	return table, ""
}
