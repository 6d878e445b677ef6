package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// A Source knows which tables exist and where they are, as a [Directory] does. One that can look up
// a single name should be a [Metastore]. Columns and partitions always come from the table itself.
type Source interface {
	// Tables lists the tables that exist now. The catalog calls it again whenever a name
	// is not found, so it should open no table. One catalog's calls do not overlap.
	//
	// An error that matches [io/fs.ErrNotExist] says that the source is gone, along with its
	// tables. After any other error, the catalog keeps the tables of the previous call.
	Tables(ctx context.Context) ([]Entry, error)
	// Location returns the source's path or URL, for messages. It must hold no secret.
	Location() string
}

// A Metastore is a service that keeps tables by database and name, as Hive's and AWS Glue do. It is asked for
// one name at a time, and is listed only for a client that lists tables.
//
// Its methods are called concurrently, and must give up by themselves on a service that does not answer. An error
// that matches [ErrDenied] hides what was asked for. Any other is an outage, in which the last answers stand.
type Metastore interface {
	// Databases lists the names of the databases.
	Databases(ctx context.Context) ([]string, error)
	// Tables lists the entries of a database, which has none if it does not exist. It opens no table.
	Tables(ctx context.Context, database string) ([]Entry, error)
	// Table returns one entry, or nil if there is none. The names are spelled as they were listed, or else in lower case.
	Table(ctx context.Context, database, name string) (*Entry, error)
	// Location returns the service's URL, for messages and metrics. It must hold no secret.
	Location() string
}

// A PartlyListed metastore has tables that its listings lack, so only [Metastore.Table] can tell that a name is not there.
type PartlyListed interface {
	Metastore
	// PartlyListed is a marker, and is never called.
	PartlyListed()
}

// ErrDenied is the class of a [Metastore]'s refusal to show a database or an entry.
var ErrDenied = fault.ErrForbidden

// ErrUnavailable is the class of an error that an outage of a [Metastore] causes.
var ErrUnavailable = fault.ErrUnavailable

// An Entry is what a [Source] or a [Metastore] has under a name: a Hudi table, a view, or something else.
type Entry struct {
	// Name is in [DefaultSchema] if its schema is empty. A metastore need not set the schema.
	Name Name
	// Store has the table at its root.
	Store storage.Store
	// Location stands in for Store, which [Options.Open] then opens when the table is first read. It is
	// written as Hadoop writes paths, without escapes: s3a://lake/trips, or file:/lake/trips.
	Location string
	// Timeline, if set, is the table's [hudiflight/table.Options.TimelineStore].
	Timeline storage.Store
	// ReadOptimized has the name show the table's base files alone, as trips_ro does.
	ReadOptimized bool
	// Comments may be nil.
	Comments *Comments

	// View is set for a view, which has no location.
	View *View
	// Foreign says what the entry is if it is neither a Hudi table nor a view, such as "an Iceberg table".
	Foreign string
}

// Comments describe a table or a view to people.
type Comments struct {
	Table string
	// Columns is keyed by lower-case names.
	Columns map[string]string
}

// location returns "" for what is not a Hudi table.
func (e Entry) location() string {
	switch {
	case e.View != nil || e.Foreign != "":
		return ""
	case e.Store != nil:
		return e.Store.Location("")
	}
	return cleanLocation(e.Location)
}

// listSource returns a source's entries, under names that SQL can use.
func listSource(ctx context.Context, source Source) (entries []Entry, err error) {
	defer fault.Recover(&err)
	listed, err := source.Tables(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range listed {
		entry.Name = Name{validUTF8(cmp.Or(entry.Name.Schema, DefaultSchema)), validUTF8(entry.Name.Table)}
		if entry.Name.Table == "" || entry.location() == "" && entry.View == nil && entry.Foreign == "" {
			return nil, fault.Invalid("it lists a table %q without a name or without a store", entry.Name)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// validUTF8 escapes each byte that is not UTF-8, so that "caf\xe9" becomes "caf%E9".
// A replacement character would give different tables the same name.
func validUTF8(name string) string {
	var valid strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%%%02X", name[0])
		} else {
			valid.WriteRune(r)
		}
		name = name[size:]
	}
	return valid.String()
}
