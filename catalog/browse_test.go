package catalog_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

// A slowStore takes seconds to open a commit, and notes how many tables do that at once.
type slowStore struct {
	storage.Store
	mu      sync.Mutex
	opening map[string]int // by table
	most    int
}

func (s *slowStore) Open(ctx context.Context, name string) (storage.File, error) {
	if strings.HasSuffix(name, "commit") {
		s.note(name, +1)
		time.Sleep(5 * time.Second)
		s.note(name, -1)
	}
	return s.Store.Open(ctx, name)
}

func (s *slowStore) note(file string, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, _, _ := strings.Cut(file, "/")
	if s.opening[name] += change; s.opening[name] == 0 {
		delete(s.opening, name)
	}
	s.most = max(s.most, len(s.opening))
}

func TestLargeTimelinesAreDescribedInTurnAndWaitWithoutTimingOut(t *testing.T) {
	const tables = 5
	root := lake(t)
	for i := range tables {
		testlake.Unpack(t, "sql_h12", root.Location(fmt.Sprint("t", i)))
	}
	for cacheBytes, atOnce := range map[int64]int{1 << 30: tables, 1000: 1} {
		synctest.Test(t, func(t *testing.T) {
			slow := &slowStore{Store: root, opening: map[string]int{}}
			c, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{slow}, Cache: table.NewCache(cacheBytes)})
			require.NoError(t, err)
			descriptions, err := catalog.Describe(t.Context(), c.Known())
			require.NoError(t, err)
			require.Len(t, descriptions, tables)
			require.NotContains(t, descriptions, (*table.Description)(nil))
			require.Equal(t, atOnce, slow.most)
		})
	}
}
