package table

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// With schema-on-read, Hudi gives each field an ID that survives renames. Each commit records
// its own IDs, and schemaDir keeps those of every schema version.
const (
	internalSchemaKey = "latest_schema"
	schemaDir         = metaDir + "/.schema"
)

// An internalType is a type in Hudi's InternalSchema JSON. Primitives have no children.
type internalType struct {
	Version int64           `json:"version_id"`
	Fields  []internalField `json:"fields"`
	Element *internalType   `json:"element"`
	Key     *internalType   `json:"key"`
	Value   *internalType   `json:"value"`
}

type internalField struct {
	ID   int           `json:"id"`
	Name string        `json:"name"`
	Type *internalType `json:"type"`
}

func (n *internalType) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type plain internalType
	return json.Unmarshal(data, (*plain)(n))
}

// notYetAdded makes a field's name one that no file has.
const notYetAdded = "\x00not yet added"

type storedSchemaKey struct{ location, schema, instant string }

// StoredSchema returns [Snapshot.Schema] with each field, nested ones too, under the name that
// it has in the files written at an instant. A field that did not exist then gets a name that
// no file has, because a column that has since been dropped or renamed may have had the same
// name.
func (s *Snapshot) StoredSchema(ctx context.Context, instant string) (*arrow.Schema, error) {
	if s.schema.internal == nil {
		return s.schema.arrow, nil
	}
	key := storedSchemaKey{s.Table().store.Location(""), s.schema.id, instant}
	return cache.Load(ctx, s.Table().options.Cache, key, func() (*arrow.Schema, int64, error) {
		then, err := s.timeline.internalSchemaAt(ctx, instant)
		if err != nil {
			return nil, 0, err
		}
		renamed := withOldNames(arrow.StructOf(s.schema.arrow.Fields()...), s.schema.internal, then).(*arrow.StructType)
		return arrow.NewSchema(renamed.Fields(), nil), 256 * int64(renamed.NumFields()), nil
	})
}

// RenamedSince returns, by their names then, the present names of the columns that had others in an earlier
// snapshot. A column that has since been dropped gets "".
func (s *Snapshot) RenamedSince(ctx context.Context, earlier *Snapshot) (_ map[string]string, err error) {
	now := arrow.StructOf(s.schema.arrow.Fields()...)
	then, ids := now, earlier.schema.internal
	if ids == nil && s.schema.internal != nil {
		if ids, err = s.timeline.internalSchemaAt(ctx, ""); err != nil {
			return nil, err
		}
	}
	then = withOldNames(then, s.schema.internal, ids).(*arrow.StructType)
	renamed := map[string]string{}
	for _, old := range earlier.Schema().Fields() {
		if at, kept := then.FieldIdx(old.Name); !kept {
			renamed[old.Name] = ""
		} else if name := now.Field(at).Name; name != old.Name {
			renamed[old.Name] = name
		}
	}
	return renamed, nil
}

// withOldNames renames the fields of a type from their names in now to their names in then,
// matching them by ID.
func withOldNames(dataType arrow.DataType, now, then *internalType) arrow.DataType {
	if now == nil || then == nil {
		return dataType
	}
	return columnar.MapChildren(dataType, func(i int, child arrow.Field) arrow.Field {
		switch dataType.ID() {
		case arrow.LIST:
			child.Type = withOldNames(child.Type, now.Element, then.Element)
		case arrow.MAP:
			child.Type = withOldNames(child.Type, []*internalType{now.Key, now.Value}[i], []*internalType{then.Key, then.Value}[i])
		default:
			current := slices.IndexFunc(now.Fields, func(f internalField) bool { return f.Name == child.Name })
			if current < 0 || slices.Contains(metaColumns, child.Name) {
				break
			}
			if old := slices.IndexFunc(then.Fields, func(f internalField) bool { return f.ID == now.Fields[current].ID }); old >= 0 {
				child.Name, child.Type = then.Fields[old].Name, withOldNames(child.Type, now.Fields[current].Type, then.Fields[old].Type)
			} else {
				child.Name += notYetAdded
			}
		}
		return child
	})
}

// internalSchemaAt returns the field IDs of the files written at an instant.
func (t *Timeline) internalSchemaAt(ctx context.Context, instant string) (*internalType, error) {
	if write, active := t.writes[instant]; active && write.State == Completed {
		commit, err := t.Commit(ctx, write)
		if err != nil {
			return nil, err
		} else if recorded := commit.Extra[internalSchemaKey]; recorded != "" {
			ids := &internalType{}
			return ids, unmarshal([]byte(recorded), ids)
		}
	}
	versions, err := t.readSchemaHistory(ctx)
	if err != nil {
		return nil, err
	}
	// Files older than the first version have the names that it started with.
	chosen := versions[0]
	for _, version := range versions {
		if strconv.FormatInt(version.Version, 10) <= instant {
			chosen = version
		}
	}
	return chosen, nil
}

var errNoSchemaHistory = fault.Corrupt("the history of the table's schema is lost, so renamed and dropped columns cannot be told apart")

type schemaHistoryKey struct{ timeline uint64 }

// readSchemaHistory returns every version of the internal schema, oldest first. It reads only
// the newest committed file, since each one holds all versions so far.
func (t *Timeline) readSchemaHistory(ctx context.Context) ([]*internalType, error) {
	return cache.Load(ctx, t.table.options.Cache, schemaHistoryKey{t.id}, func() ([]*internalType, int64, error) {
		files, err := t.table.store.List(ctx, schemaDir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, FileError(schemaDir, err)
		}
		for _, instant := range slices.Backward(parseInstants(files)) {
			if instant.State != Completed || !t.Committed(instant.Requested) {
				continue
			}
			var history struct{ Schemas []*internalType }
			name := path.Join(schemaDir, instant.file.Name)
			data, err := storage.ReadFile(ctx, t.table.store, name)
			if err == nil {
				err = unmarshal(data, &history)
			}
			versions := slices.DeleteFunc(history.Schemas, func(n *internalType) bool { return n == nil })
			if err == nil && len(versions) == 0 {
				err = errNoSchemaHistory
			}
			slices.SortFunc(versions, func(a, b *internalType) int {
				return strings.Compare(strconv.FormatInt(a.Version, 10), strconv.FormatInt(b.Version, 10))
			})
			return versions, 3 * int64(len(data)), FileError(name, err)
		}
		return nil, 0, FileError(schemaDir, errNoSchemaHistory)
	})
}
