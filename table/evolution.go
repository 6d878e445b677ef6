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

// With schema-on-read, Hudi gives each field an ID that survives renames, and
// records the IDs in each commit and, for all time, under schemaDir.
const (
	idSchemaKey = "latest_schema"
	schemaDir   = metaDir + "/.schema"
)

// An idNode is a type in Hudi's InternalSchema JSON. Primitives have no children.
type idNode struct {
	Version int64     `json:"version_id"`
	Fields  []idField `json:"fields"`
	Element *idNode   `json:"element"`
	Key     *idNode   `json:"key"`
	Value   *idNode   `json:"value"`
}

type idField struct {
	ID   int     `json:"id"`
	Name string  `json:"name"`
	Type *idNode `json:"type"`
}

func (n *idNode) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type plain idNode
	return json.Unmarshal(data, (*plain)(n))
}

type storedSchemaKey struct{ location, schema, instant string }

// StoredSchema returns [Snapshot.Schema] with each field, nested ones too, under
// the name that it has in the files written at an instant. A field that did not
// exist then gets a name that no file has, though its own may have been in use.
func (s *Snapshot) StoredSchema(ctx context.Context, instant string) (*arrow.Schema, error) {
	if s.schema.ids == nil {
		return s.schema.arrow, nil
	}
	key := storedSchemaKey{s.Table().store.Location(""), s.schema.id, instant}
	return cache.Load(ctx, s.Table().options.Cache, key, func() (*arrow.Schema, int64, error) {
		then, err := s.timeline.idsAt(ctx, instant)
		if err != nil {
			return nil, 0, err
		}
		renamed := rename(arrow.StructOf(s.schema.arrow.Fields()...), s.schema.ids, then).(*arrow.StructType)
		return arrow.NewSchema(renamed.Fields(), nil), 256 * int64(renamed.NumFields()), nil
	})
}

func rename(dataType arrow.DataType, now, then *idNode) arrow.DataType {
	if now == nil || then == nil {
		return dataType
	}
	return columnar.MapChildren(dataType, func(i int, child arrow.Field) arrow.Field {
		switch dataType.ID() {
		case arrow.LIST:
			child.Type = rename(child.Type, now.Element, then.Element)
		case arrow.MAP:
			child.Type = rename(child.Type, []*idNode{now.Key, now.Value}[i], []*idNode{then.Key, then.Value}[i])
		default:
			current := slices.IndexFunc(now.Fields, func(f idField) bool { return f.Name == child.Name })
			if current < 0 || slices.Contains(metaColumns, child.Name) {
				break
			}
			if old := slices.IndexFunc(then.Fields, func(f idField) bool { return f.ID == now.Fields[current].ID }); old >= 0 {
				child.Name, child.Type = then.Fields[old].Name, rename(child.Type, now.Fields[current].Type, then.Fields[old].Type)
			} else {
				child.Name += "\x00not yet added"
			}
		}
		return child
	})
}

// idsAt returns the field IDs of the files written at an instant.
func (t *Timeline) idsAt(ctx context.Context, instant string) (*idNode, error) {
	if write, active := t.writes[instant]; active && write.State == Completed {
		commit, err := t.Commit(ctx, write)
		if err != nil {
			return nil, err
		} else if recorded := commit.Extra[idSchemaKey]; recorded != "" {
			ids := &idNode{}
			return ids, unmarshal([]byte(recorded), ids)
		}
	}
	versions, err := t.idVersions(ctx)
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

// idVersions returns every version of a schema that has IDs, oldest first. Each committed file holds all so far.
func (t *Timeline) idVersions(ctx context.Context) ([]*idNode, error) {
	return t.versions.get(func() ([]*idNode, error) {
		files, err := t.table.store.List(ctx, schemaDir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, FileError(schemaDir, err)
		}
		for _, instant := range slices.Backward(parseInstants(files)) {
			if instant.State != Completed || !t.Committed(instant.Requested) {
				continue
			}
			var history struct{ Schemas []*idNode }
			name := path.Join(schemaDir, instant.file.Name)
			data, err := storage.ReadFile(ctx, t.table.store, name)
			if err == nil {
				err = unmarshal(data, &history)
			}
			versions := slices.DeleteFunc(history.Schemas, func(n *idNode) bool { return n == nil })
			if err == nil && len(versions) == 0 {
				err = errNoSchemaHistory
			}
			slices.SortFunc(versions, func(a, b *idNode) int {
				return strings.Compare(strconv.FormatInt(a.Version, 10), strconv.FormatInt(b.Version, 10))
			})
			return versions, FileError(name, err)
		}
		return nil, FileError(schemaDir, errNoSchemaHistory)
	})
}

type evolvedKey struct{ snapshot, column string }

// Evolved reports whether a column is known to have had another name or kind of
// value, or its name to have meant another column, or to have been added with a
// default. What was recorded under that name over time then does not describe the column.
func (s *Snapshot) Evolved(ctx context.Context, column arrow.Field) (bool, error) {
	return cache.Load(ctx, s.Table().options.Cache, evolvedKey{s.id, column.Name}, func() (bool, int64, error) {
		evolved, err := s.renamed(ctx, column.Name)
		if err == nil && !evolved {
			evolved, err = s.retyped(ctx, column)
		}
		if err == nil && !evolved {
			evolved, err = s.addedWithDefault(ctx, column)
		}
		return evolved, 0, err
	})
}

func (s *Snapshot) renamed(ctx context.Context, name string) (bool, error) {
	if s.schema.ids == nil {
		return false, nil
	}
	at := slices.IndexFunc(s.schema.ids.Fields, func(f idField) bool { return f.Name == name })
	versions, err := s.timeline.idVersions(ctx)
	return at >= 0 && slices.ContainsFunc(versions, func(version *idNode) bool {
		return slices.ContainsFunc(version.Fields, func(f idField) bool { return (f.ID == s.schema.ids.Fields[at].ID) != (f.Name == name) })
	}), err
}

func (s *Snapshot) retyped(ctx context.Context, column arrow.Field) (bool, error) {
	recorded := map[string]bool{}
	if created := s.Config().Get("hoodie.table.create.schema"); created != "" {
		recorded[created] = true
	}
	for _, commit := range s.timeline.commits {
		if hasSchema(commit) {
			recorded[commit.Extra["schema"]] = true
		}
	}
	for text := range recorded {
		then, err := s.parseSchema(ctx, text, "")
		if err != nil {
			return false, err
		}
		if at := columnar.Find(then.arrow.Fields(), column.Name); at >= 0 {
			old := then.arrow.Field(at)
			widened := arrow.IsInteger(old.Type.ID()) && arrow.IsInteger(column.Type.ID())
			if !widened && !arrow.TypeEqual(old.Type, column.Type) || columnar.IsMillis(old) != columnar.IsMillis(column) {
				return true, nil
			}
		}
	}
	return false, nil
}
