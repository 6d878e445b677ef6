package testmetaserver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
)

// Recordings is the prefix under which [testlake] finds the tables that Hudi wrote through a metaserver.
const Recordings = "../metaserver/"

// Recorded unpacks a table that Hudi wrote through a metaserver, and returns it as sales.trips.
func Recorded(t testing.TB, name string) Table {
	t.Helper()
	table := Table{Database: "sales", Name: "trips", Location: testlake.Unpack(t, Recordings+name, t.TempDir())}
	text, err := os.ReadFile(testlake.CaseFile(Recordings+name, "instants.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &table.Instants))
	return table
}

var (
	instantFile = regexp.MustCompile(`^(\d+)\.([a-z]+)(\.[a-z]+)?$`)
	actions     = map[string]int32{"commit": 1, "deltacommit": 2, "clean": 3, "rollback": 4, "savepoint": 5, "replacecommit": 6, "compaction": 7, "restore": 8}
	states      = map[string]int32{".requested": Requested, ".inflight": Inflight, "": Completed}
)

// TakenOver unpacks an ordinary case of table version 6, takes the timeline out of it, and returns it as sales.trips.
func TakenOver(t testing.TB, name string) Table {
	t.Helper()
	table := Table{Database: "sales", Name: "trips", Location: testlake.Unpack(t, name, t.TempDir())}
	files, err := filepath.Glob(filepath.Join(table.Location, ".hoodie", "[0-9]*"))
	require.NoError(t, err)
	for _, file := range files {
		parts := instantFile.FindStringSubmatch(filepath.Base(file))
		if strings.HasSuffix(file, parts[1]+".inflight") {
			parts[2], parts[3] = "commit", ".inflight"
		}
		metadata, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.Remove(file))
		table.Instants = append(table.Instants, Instant{parts[1], actions[parts[2]], states[parts[3]], metadata})
	}
	return table
}
