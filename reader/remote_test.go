package reader_test

import (
	"context"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
)

// A remoteStore passes its Parquet files off as remote, and counts their reads.
type remoteStore struct {
	storage.Store
	ahead, direct atomic.Int64
}

func (s *remoteStore) OpenSized(ctx context.Context, name string, _ int64) (storage.File, error) {
	file, err := s.Open(ctx, name)
	if err != nil || path.Ext(name) != ".parquet" {
		return file, err
	}
	return remoteFile{file, s, ctx}, nil
}

type remoteFile struct {
	storage.File
	store  *remoteStore
	opened context.Context
}

func (f remoteFile) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if ctx == f.opened {
		f.store.direct.Add(1)
	} else {
		f.store.ahead.Add(1)
	}
	return f.ReadAt(p, offset)
}

func TestRemoteFilesAreFetchedAhead(t *testing.T) {
	for _, name := range []string{"life_mor_h015", "positions_many_row_groups_h12", "evolve_on_read_mor_h12", "types_parquet_h12"} {
		distant := &remoteStore{Store: testlake.Store(t, name)}
		near, far := latest(t, distant.Store), latest(t, distant)
		const key = "_hoodie_record_key"
		keys := valuesOf(t, near, key, nil)
		for _, where := range []filter.Expr{nil, filter.Comparison{Term: filter.Term{Column: key}, Op: filter.Equal, Value: keys[len(keys)/2]}} {
			require.Equal(t, valuesOf(t, near, "_hoodie_commit_seqno", where), valuesOf(t, far, "_hoodie_commit_seqno", where), name)
		}
		require.Positive(t, distant.ahead.Load(), name)
		require.Zero(t, distant.direct.Load(), name)
	}
}
