// Package pgcatalog has pg_catalog and information_schema as PostgreSQL's clients expect them: enough to
// list tables and views, and to describe their columns. Each relation is a [source.Source].
//
// No keys are shown. A record key need not be unique, and a tool that trusted it would drop joins.
package pgcatalog

import (
	"context"
	"hash/fnv"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/pgfunc"
)

// PublicSchema is PostgreSQL's default schema. In a table's name it also stands for [catalog.DefaultSchema].
const PublicSchema = "public"

// A Catalog is what one request may see. It lists the tables once, when they are first needed.
type Catalog struct {
	User string
	// Schema is searched for unqualified names before the default one.
	Schema string
	// Settings may be nil.
	Settings  iter.Seq2[string, string]
	ProcessID int
	// Tables lists those that the user may read, sorted by schema and name.
	Tables func(context.Context) ([]*catalog.Table, error)
	// Columns returns those of each table or view that the user may see, or nil for one that cannot be read.
	Columns func(context.Context, []*catalog.Table) ([]*arrow.Schema, error)
	// Definition returns as much of a view's SQL as the user may see.
	Definition func(context.Context, *catalog.Table) string

	mu     sync.Mutex
	listed *listing
}

type listing struct {
	tables []table
	// schemas has their OIDs.
	schemas map[string]int
}

type table struct {
	*catalog.Table
	oid, schemaOID int
	// visible reports that the bare name finds the table.
	visible bool
	// keys are the ways to name it, as [pgfunc.RelationKey] spells them.
	keys []string
}

// shortName is how PostgreSQL prints a regclass.
func (t table) shortName() string {
	if t.visible {
		return pgfunc.QuoteName(t.Name.Table)
	}
	return pgfunc.QuoteName(t.Name.Schema) + "." + pgfunc.QuoteName(t.Name.Table)
}

func keyOf(path ...string) string { return strings.ToLower(sqltext.Path(path...)) }

func (c *Catalog) list(ctx context.Context) (*listing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listed != nil {
		return c.listed, nil
	}
	served, err := c.Tables(ctx)
	if err != nil {
		return nil, err
	}
	l := &listing{schemas: map[string]int{"pg_catalog": 11, "information_schema": 13000, catalog.DefaultSchema: 2200}}
	taken, named := oids{}, map[string]bool{}
	for _, t := range served {
		named[keyOf(t.Name.Schema, t.Name.Table)] = true
	}
	for _, t := range served {
		schema, name := t.Name.Schema, t.Name.Table
		if l.schemas[schema] == 0 {
			l.schemas[schema] = taken.next(keyOf(schema))
		}
		inDefault := schema == catalog.DefaultSchema
		listed := table{Table: t, oid: taken.next(keyOf(schema, name)), schemaOID: l.schemas[schema]}
		listed.keys = []string{strconv.Itoa(listed.oid), keyOf(schema, name)}
		if listed.visible = strings.EqualFold(schema, c.Schema) || inDefault && !named[keyOf(c.Schema, name)]; listed.visible {
			listed.keys = append(listed.keys, keyOf(name))
		}
		if inDefault && !named[keyOf(PublicSchema, name)] {
			listed.keys = append(listed.keys, keyOf(PublicSchema, name))
		}
		l.tables = append(l.tables, listed)
	}
	c.listed = l
	return l, nil
}

// oids are those that have been given out. One is a hash of a name, so that it is the same in every
// session and on every replica. Of two names with the same hash, the later takes the next free number.
type oids map[int]bool

// firstUserOID is where PostgreSQL's own objects end.
const firstUserOID = 16384

func (taken oids) next(name string) int {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	for n := uint64(hash.Sum32()); ; n++ {
		// Some drivers read an OID as a signed integer.
		if oid := firstUserOID + int(n%(math.MaxInt32-firstUserOID)); !taken[oid] {
			taken[oid] = true
			return oid
		}
	}
}

// Relation returns the one that a path names, or nil. As in PostgreSQL, pg_catalog is searched first for a bare name.
// A nil catalog has none.
func (c *Catalog) Relation(path []string) *Relation {
	if c == nil {
		return nil
	} else if len(path) == 3 && strings.EqualFold(path[0], catalog.Database) {
		path = path[1:]
	}
	if d := definitionOf(keyOf(path...)); d != nil {
		return &Relation{definition: d, content: contents[d.name], catalog: c}
	}
	return nil
}

// IsEmpty reports whether a path names a relation that never has rows.
func IsEmpty(path []string) bool {
	relation := new(Catalog).Relation(path)
	return relation != nil && relation.write == nil && relation.eachColumn == nil
}

func definitionOf(key string) *definition {
	if strings.HasPrefix(key, "pg_") && !strings.Contains(key, ".") {
		key = "pg_catalog." + key
	}
	return definitions()[key]
}

// relationOID returns 0 for a relation that the user does not see.
func (c *Catalog) relationOID(ctx context.Context, name string) (int, error) {
	key := pgfunc.RelationKey(name)
	if oid, err := strconv.ParseInt(key, 10, 32); err == nil {
		return int(oid), nil
	} else if d := definitionOf(key); d != nil {
		return d.oid, nil
	}
	l, err := c.list(ctx)
	if err != nil {
		return 0, err
	} else if at := slices.IndexFunc(l.tables, func(t table) bool { return slices.Contains(t.keys, key) }); at >= 0 {
		return l.tables[at].oid, nil
	}
	return 0, nil
}
