package table_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

// A scripted table has a timeline that a test writes, and no data.
type scripted struct {
	*testing.T
	*table.Table
	store *testlake.CountingStore
	dir   string // of the timeline
}

func script(t *testing.T, version string, properties ...string) *scripted {
	t.Helper()
	local, err := storage.Local(t.TempDir())
	require.NoError(t, err)
	s := &scripted{T: t, store: &testlake.CountingStore{Store: local}, dir: ".hoodie"}
	if s.Table = table.New(s.store, table.Options{}); version >= "8" || len(version) > 1 {
		s.dir = ".hoodie/timeline"
	}
	s.write(".hoodie/hoodie.properties", strings.Join(append(properties, "hoodie.table.type=MERGE_ON_READ", "hoodie.table.version="+version), "\n"))
	return s
}

func (s *scripted) write(name, content string) {
	s.Helper()
	require.NoError(s, os.MkdirAll(filepath.Dir(s.store.Location(name)), 0o755))
	require.NoError(s, os.WriteFile(s.store.Location(name), []byte(content), 0o644))
}

const scriptedSchema = `{"type": "record", "name": "r", "fields": [
	{"name": "a", "type": "string"}, {"name": "b", "type": "string"}, {"name": "n", "type": "int"}, {"name": "ts", "type": "long"},
	{"name": "day", "type": {"type": "int", "logicalType": "date"}}, {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}`

// instants adds files to the timeline. After a name may come "+file", which it
// wrote to partition p, and "-group", which it replaced there.
func (s *scripted) instants(lines ...string) {
	s.Helper()
	for _, line := range lines {
		words := strings.Fields(line)
		writes, replaced := []table.Write{}, []string{}
		for _, word := range words[1:] {
			if word[0] == '+' {
				writes = append(writes, table.Write{Path: "p/" + word[1:], Bytes: 1})
			} else {
				replaced = append(replaced, word[1:])
			}
		}
		content, err := json.Marshal(map[string]any{
			"partitionToWriteStats": map[string]any{"p": writes}, "partitionToReplaceFileIds": map[string]any{"p": replaced},
			"extraMetadata": map[string]string{"schema": scriptedSchema},
		})
		require.NoError(s, err)
		s.write(path.Join(s.dir, words[0]), string(content))
	}
}

func (s *scripted) latest() *table.Snapshot {
	s.Helper()
	snapshot, err := s.Latest(s.Context())
	require.NoError(s, err)
	return snapshot
}
