package catalog

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// A Source knows which tables exist and where they are, as a [Directory] or a metastore does.
// Columns and partitions always come from the table itself.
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

// An Entry is a table's name and location, as a [Source] lists them.
type Entry struct {
	// Name is in [DefaultSchema] if its schema is empty.
	Name Name
	// Store has the table at its root.
	Store storage.Store
}

func (e Entry) sameLocation(t *Table) bool { return t.Location() == e.Store.Location("") }

// listSource returns a source's entries, under names that SQL can use.
func listSource(ctx context.Context, source Source) (entries []Entry, err error) {
	defer fault.Recover(&err)
	listed, err := source.Tables(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range listed {
		if entry.Name.Schema == "" {
			entry.Name.Schema = DefaultSchema
		}
		entry.Name = Name{validUTF8(entry.Name.Schema), validUTF8(entry.Name.Table)}
		if entry.Name.Table == "" || entry.Store == nil {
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
