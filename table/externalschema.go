package table

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/parquet"
)

type externalSchemaKey struct {
	schema  string
	stored  *arrow.Schema // Files of the same columns share it.
	isOlder bool
}

// ExternalSchema is [Snapshot.StoredSchema] for an external file, given the schema in its footer.
// It fails if it cannot tell which of the file's columns is which.
func (s *Snapshot) ExternalSchema(ctx context.Context, file *File, stored *arrow.Schema) (*arrow.Schema, error) {
	newest := cmp.Or(s.schema.numbered, &numberedFile{})
	key := externalSchemaKey{s.schema.id, stored, file.Instant < newest.instant}
	return cache.Load(ctx, s.Table().options.Cache, key, func() (*arrow.Schema, int64, error) {
		// If even the newest file does not match, an older one may seem to only by a name that has been reused.
		m := fieldMatcher{table: s.Schema().Fields(), newest: newest.fields, file: newest.fields, omitted: s.PartitionColumns()}
		if _, err := m.storedFields(); err != nil {
			return nil, 0, err
		}
		m.file, m.fileIsOlder = stored.Fields(), key.isOlder
		fields, err := m.storedFields()
		return arrow.NewSchema(fields, nil), 512 * int64(len(fields)), err
	})
}

// A fieldMatcher finds the table's fields among a file's, at one level of nesting.
type fieldMatcher struct {
	table, newest, file []arrow.Field
	// fileIsOlder is set if the file was added before the newest one, and not along with it.
	fileIsOlder bool
	// omitted names the fields that any file may lack.
	omitted []string
}

// storedFields returns the table's fields under the names that they have in the file.
func (m fieldMatcher) storedFields() ([]arrow.Field, error) {
	fields := slices.Clone(m.table)
	for i, field := range fields {
		at, err := m.find(field.Name)
		if err != nil {
			return nil, err
		} else if at < 0 {
			fields[i].Name += notYetAdded
			continue
		}
		var newest arrow.DataType
		if at := columnar.Find(m.newest, field.Name); at >= 0 {
			newest = m.newest[at].Type
		}
		fields[i].Name = m.file[at].Name
		if fields[i].Type, err = m.storedType(field.Type, newest, m.file[at].Type); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// storedType is storedFields for those nested in a type. newest may be nil.
func (m fieldMatcher) storedType(table, newest, file arrow.DataType) (_ arrow.DataType, err error) {
	inner := fieldMatcher{table: childrenOf(table), file: childrenOf(file), fileIsOlder: m.fileIsOlder}
	if newest != nil && newest.ID() == table.ID() {
		inner.newest = childrenOf(newest)
	}
	if table.ID() != file.ID() {
		return table, nil
	} else if table.ID() == arrow.STRUCT {
		fields, err := inner.storedFields()
		return arrow.StructOf(fields...), err
	}
	return columnar.MapChildren(table, func(i int, child arrow.Field) arrow.Field {
		var newest arrow.DataType
		if inner.newest != nil {
			newest = inner.newest[i].Type
		}
		if stored, childErr := inner.storedType(child.Type, newest, inner.file[i].Type); childErr != nil {
			err = childErr
		} else {
			child.Type = stored
		}
		return child
	}), err
}

// find returns the index in the file of the table's field of a name, or -1 if the file predates it.
func (m fieldMatcher) find(name string) (int, error) {
	byName := columnar.FindStored(m.file, name, m.inTable)
	if at := columnar.Find(m.newest, name); at >= 0 && hasID(m.newest[at]) && slices.ContainsFunc(m.file, hasID) {
		id := parquet.FieldID(m.newest[at])
		byID := findID(m.file, id)
		// IDs are given out in order, so a lower one under the same name is a column since dropped or renamed.
		if byName < 0 || byName == byID || m.fileIsOlder || byID < 0 && parquet.FieldID(m.file[byName]) < id {
			return byID, nil
		}
		return 0, errUnmatched(name, name)
	}
	if byName >= 0 && !m.isTaken(m.file[byName]) {
		return byName, nil
	} else if at := slices.IndexFunc(m.file, m.mayBeRenamed); at >= 0 && !slices.Contains(m.omitted, name) {
		return 0, errUnmatched(name, m.file[at].Name)
	}
	return -1, nil
}

func errUnmatched(name, stored string) error {
	return fault.Unsupported("the stored column %q may or may not be the table's %q, since XTable records neither renames nor Delta's column mapping; "+
		"after a rename in Iceberg, write to the table and sync again; otherwise read it with an engine for its own format", stored, name)
}

func (m fieldMatcher) inTable(name string) bool { return columnar.Find(m.table, name) >= 0 }

// isTaken reports whether a field of the file has the ID of one of the table's.
func (m fieldMatcher) isTaken(stored arrow.Field) bool {
	at := findID(m.newest, parquet.FieldID(stored))
	return at >= 0 && m.inTable(m.newest[at].Name)
}

// mayBeRenamed reports whether a field of the file may be one of the table's under another name.
// Writers' own columns, such as Delta's _change_type, start with an underscore.
func (m fieldMatcher) mayBeRenamed(stored arrow.Field) bool {
	id := parquet.FieldID(stored)
	dropped := id >= 0 && findID(m.newest, id) < 0 && (m.fileIsOlder && m.newest != nil || id < highestID(m.newest))
	return !m.inTable(stored.Name) && !m.isTaken(stored) && !dropped && !strings.HasPrefix(stored.Name, "_")
}

func hasID(field arrow.Field) bool { return parquet.FieldID(field) >= 0 }

func findID(fields []arrow.Field, id int) int {
	return slices.IndexFunc(fields, func(field arrow.Field) bool { return id >= 0 && parquet.FieldID(field) == id })
}
