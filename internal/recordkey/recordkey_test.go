package recordkey

import (
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

var schema = arrow.NewSchema([]arrow.Field{
	{Name: table.RecordKeyColumn, Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	{Name: "name", Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "at", Type: arrow.StructOf(arrow.Field{Name: "day", Type: arrow.FixedWidthTypes.Date32, Nullable: true}), Nullable: true},
}, nil)

const virtual = "hoodie.populate.meta.fields=false\nhoodie.table.recordkey.fields="

func newMaker(t *testing.T, properties string) (*Generator, error) {
	t.Helper()
	store, err := storage.Local(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(store.Location(".hoodie"), 0o755))
	require.NoError(t, os.WriteFile(store.Location(".hoodie/hoodie.properties"), []byte("hoodie.table.version=9\n"+properties), 0o644))
	timeline, err := table.New(store, table.Options{}).Timeline(t.Context())
	require.NoError(t, err)
	return New(timeline.Config(), schema.Fields())
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		properties, row, want string
		err                   error
	}{
		{properties: "", row: `{"_hoodie_record_key":"stored","id":1}`, want: "stored"},
		{properties: "", row: `{"id":1}`, err: fault.ErrCorrupt},
		{properties: virtual + "id", row: `{"id":-1}`, want: "-1"},
		{properties: virtual + "at.day, id", row: `{"id":1,"at":{"day":"2024-02-29"}}`, want: "at.day:2024-02-29,id:1"},
		{properties: virtual + "name,at.day", row: `{"name":""}`, want: "name:__empty__,at.day:__null__"},
		{properties: virtual + "gone", err: fault.ErrUnsupported},
		{properties: virtual, err: fault.ErrUnsupported},
		{properties: virtual + "id\nhoodie.table.keygenerator.class=com.example.Keys", err: fault.ErrUnsupported},
	} {
		generator, err := newMaker(t, c.properties)
		if err == nil {
			batch, _, parseErr := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+c.row+"]"))
			require.NoError(t, parseErr)
			var columns []arrow.Array
			for _, column := range generator.Columns() {
				columns = append(columns, batch.Column(column))
			}
			var key func(int) string
			if key, err = generator.Keys(columns); err == nil {
				require.Equal(t, c.want, key(0))
			}
		}
		require.ErrorIs(t, err, c.err, c.properties)
	}
}

func TestAComplexKeyOfOneFieldMayNameIt(t *testing.T) {
	for generator, want := range map[string]string{"COMPLEX": "7", "SIMPLE": "id:7"} {
		generator, err := newMaker(t, virtual+"id\nhoodie.table.keygenerator.type="+generator)
		require.NoError(t, err)
		require.Equal(t, want, generator.Normalize("id:7"))
	}
}
