package airport

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/vmihailenco/msgpack/v5"
	"google.golang.org/protobuf/proto"

	"hudiflight/catalog"
)

// version never changes: the client reloads a catalog only when its user says so.
var version = map[string]any{"catalog_version": 1, "is_fixed": true}

// Version is the answer to catalog_version.
func Version() ([]byte, error) { return msgpack.Marshal(version) }

// Schemas is the answer to list_schemas. Each table's entry must repeat the name that the client gave the catalog.
func Schemas(catalogName string, tables map[catalog.Name]*arrow.Schema) ([]byte, error) {
	bySchema := map[string][]catalog.Name{}
	for name := range tables {
		bySchema[name.Schema] = append(bySchema[name.Schema], name)
	}
	// The client never looks into a schema named main, so the default schema is listed under an alias.
	alias := "public"
	for bySchema[alias] != nil {
		alias += "_"
	}
	bySchema[alias] = bySchema[catalog.DefaultSchema]
	delete(bySchema, catalog.DefaultSchema)

	var schemas []any
	for _, schema := range slices.Sorted(maps.Keys(bySchema)) {
		infos := [][]byte{}
		for _, name := range bySchema[schema] {
			info, err := tableInfo(catalogName, schema, name, tables[name])
			if err != nil {
				return nil, err
			}
			infos = append(infos, info)
		}
		contents, err := compress(infos)
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, map[string]any{
			"name": schema, "description": "", "tags": map[string]string{}, "is_default": schema == alias,
			"contents": map[string]any{"sha256": fmt.Sprintf("%x", sha256.Sum256(contents)), "url": nil, "serialized": contents},
		})
	}
	return compress(map[string]any{
		"contents": map[string]any{"sha256": "", "url": nil, "serialized": nil}, "schemas": schemas, "version_info": version,
	})
}

// tableInfo returns a table's serialised FlightInfo.
func tableInfo(catalogName, schemaName string, name catalog.Name, schema *arrow.Schema) ([]byte, error) {
	metadata, err := msgpack.Marshal(map[string]string{"type": "table", "catalog": catalogName, "schema": schemaName, "name": name.Table})
	if err != nil {
		return nil, err
	}
	descriptor, err := attachedDescriptor(name, schema)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(&pb.FlightInfo{
		FlightDescriptor: descriptor, Schema: flight.SerializeSchema(schema, memory.DefaultAllocator),
		AppMetadata: metadata, TotalRecords: -1, TotalBytes: -1,
	})
}

// compress encodes a value in msgpack, and returns the msgpack pair [uncompressed length, Zstandard bytes].
func compress(value any) ([]byte, error) {
	plain, err := msgpack.Marshal(value)
	if err != nil {
		return nil, err
	}
	return msgpack.Marshal([]any{len(plain), zstd.EncodeTo(nil, plain)})
}
