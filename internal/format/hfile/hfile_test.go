package hfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/fuzztest"
)

type cell struct{ key, value string }

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".hfile"))
	require.NoError(t, err)
	return data
}

func open(t testing.TB, data []byte) *File {
	t.Helper()
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return f
}

func drain(c *Cursor) []cell {
	cells := []cell{}
	for c.Next() {
		cells = append(cells, cell{string(c.Key()), string(c.Value())})
	}
	return cells
}

func scan(r io.ReaderAt, size int) ([]cell, error) {
	f, err := Open(r, int64(size))
	if err != nil {
		return nil, err
	}
	c := f.Cursor(r, nil)
	return drain(c), c.Err()
}

type mapCache map[int64][]byte

func (m mapCache) get(offset int64, load func() ([]byte, error)) ([]byte, error) {
	if b, ok := m[offset]; ok {
		return b, nil
	}
	b, err := load()
	if err == nil {
		m[offset] = b
	}
	return b, err
}

// cellsOf returns what the programs in testdata write.
func cellsOf(n int, key func(i int) string) []cell {
	cells := make([]cell, n)
	for i := range cells {
		cells[i] = cell{key(i), fmt.Sprint("value", i)}
	}
	return cells
}

func hbaseKey(i int) string {
	if i >= 10 && i < 30 {
		i = 10
	}
	return fmt.Sprintf("key%04d-suffix", 3*i)
}

func longKey(i int) string { return strings.Repeat("k", 120+i) }

func TestScanAndSeek(t *testing.T) {
	for name, want := range map[string][]cell{
		"hbase_deep":       cellsOf(300, hbaseKey),
		"hbase_tags":       cellsOf(40, hbaseKey),
		"hbase_bare":       cellsOf(40, hbaseKey),
		"hbase_empty":      {},
		"hudi11_long_keys": cellsOf(30, longKey),
		"hudi12_long_keys": cellsOf(30, longKey),
		"hudi12_empty":     {},
	} {
		t.Run(name, func(t *testing.T) {
			data := fixture(t, name)
			f := open(t, data)
			assert.EqualValues(t, len(want), f.Len())
			assert.Equal(t, "the schema", string(f.Info("schema")))
			assert.Nil(t, f.Info("absent"))
			assert.Positive(t, f.Size())

			c := f.Cursor(bytes.NewReader(data), mapCache{}.get)
			require.Equal(t, want, drain(c))
			assert.False(t, c.Next())

			keys := []string{"z", ""}
			for _, w := range slices.Backward(want) {
				keys = append(keys, w.key, w.key+"\x00", w.key[:7], w.key[:6])
			}
			for _, key := range keys {
				first, _ := slices.BinarySearchFunc(want, key, func(c cell, key string) int { return strings.Compare(c.key, key) })
				c.Seek([]byte(key))
				require.Equal(t, want[first:], drain(c), "from %q", key)
			}
			require.NoError(t, c.Err())
		})
	}
}

func TestSeekReadsOneBlockPerLevel(t *testing.T) {
	data := fixture(t, "hbase_deep")
	f := open(t, data)
	require.Greater(t, f.levels, 2, "the fixture needs intermediate index blocks")

	cache, key := mapCache{}, []byte(hbaseKey(200))
	f.Cursor(bytes.NewReader(data), cache.get).Seek(key)
	assert.Len(t, cache, f.levels)

	warm := f.Cursor(nil, cache.get)
	assert.Zero(t, testing.AllocsPerRun(10, func() { warm.Seek(key) }))
}

func TestSeekInJavaOrder(t *testing.T) {
	data := fixture(t, "hudi12_utf16")
	c := open(t, data).Cursor(bytes.NewReader(data), nil)
	all := drain(c)
	require.Len(t, all, 36)
	for _, each := range all {
		for _, prefix := range []string{each.key, string([]rune(each.key)[0])} {
			first := slices.IndexFunc(all, func(c cell) bool { return strings.HasPrefix(c.key, prefix) })
			c.Seek([]byte(prefix))
			require.Equal(t, all[first:], drain(c), "from %+q", prefix)
		}
	}
}

func TestUnsortedFileScansButCannotSeek(t *testing.T) {
	data := fixture(t, "hudi12_unsorted")
	c := open(t, data).Cursor(bytes.NewReader(data), nil)
	assert.Len(t, drain(c), 3)
	require.NoError(t, c.Err())
	c.Seek([]byte("a"))
	assert.False(t, c.Next())
	assert.ErrorIs(t, c.Err(), fault.ErrCorrupt)
}

// patchTrailer returns a fixture with the last old in it replaced.
func patchTrailer(t *testing.T, name, old, replacement string) []byte {
	t.Helper()
	data := fixture(t, name)
	at := bytes.LastIndex(data, []byte(old))
	require.GreaterOrEqual(t, at, len(data)-trailerSize)
	copy(data[at:], replacement)
	return data
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		message string
		class   error
		data    []byte
	}{
		{"PREFIX", fault.ErrUnsupported, fixture(t, "hbase_encoded")},
		{"Snappy", fault.ErrUnsupported, patchTrailer(t, "hbase_bare", "\x60\x02", "\x60\x03")},
		{"version 4", fault.ErrUnsupported, patchTrailer(t, "hbase_bare", "\x00\x00\x03", "\x00\x00\x04")},
		{"40 cells of 41", fault.ErrCorrupt, patchTrailer(t, "hbase_bare", "\x38\x28", "\x38\x29")},
		{"no trailer", fault.ErrCorrupt, fixture(t, "hbase_deep")[:5000]},
		{"cannot hold", fault.ErrCorrupt, nil},
	} {
		_, err := scan(bytes.NewReader(tc.data), len(tc.data))
		assert.ErrorIs(t, err, tc.class, tc.message)
		assert.ErrorContains(t, err, tc.message)
	}
}

// Every byte that matters is under a checksum, or checked against one that is.
func TestDamageNeverChangesTheAnswer(t *testing.T) {
	for _, name := range []string{"hbase_tags", "hudi12_long_keys"} {
		data := fixture(t, name)
		want, err := scan(bytes.NewReader(data), len(data))
		require.NoError(t, err)
		for i := range len(data) - trailerSize + 128 {
			data[i] ^= 0x04
			if got, err := scan(bytes.NewReader(data), len(data)); err == nil {
				require.Equal(t, want, got, "%s, byte %d", name, i)
			} else {
				requireClassed(t, err)
			}
			data[i] ^= 0x04
		}
	}
}

type failingReader struct{ err error }

func (r failingReader) ReadAt([]byte, int64) (int, error) { return 0, r.err }

func TestReadErrors(t *testing.T) {
	f := open(t, fixture(t, "hbase_deep"))
	for _, cause := range []error{io.EOF, os.ErrDeadlineExceeded} {
		_, openErr := Open(failingReader{cause}, trailerSize)
		c := f.Cursor(failingReader{cause}, nil)
		assert.False(t, c.Next())
		for _, err := range []error{openErr, c.Err()} {
			assert.NotEqual(t, errors.Is(err, cause), errors.Is(err, fault.ErrCorrupt), err)
			assert.Equal(t, errors.Is(cause, io.EOF), errors.Is(err, fault.ErrCorrupt), err)
		}
	}
}

func requireClassed(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, fault.ErrUnsupported) {
		require.ErrorIs(t, err, fault.ErrCorrupt)
	}
}

func FuzzFile(f *testing.F) {
	// The trailer is fuzzed apart from the body, to spend no effort on its padding.
	for _, name := range []string{"hbase_bare", "hbase_tags", "hbase_empty", "hudi11_long_keys", "hudi12_utf16"} {
		data := fixture(f, name)
		at := len(data) - trailerSize
		f.Add(data[:at], data[at:at+128], []byte("key0060"))
	}
	f.Fuzz(func(t *testing.T, body, trailer, key []byte) {
		data := slices.Concat(body, make([]byte, trailerSize))
		copy(data[len(body):], trailer)
		data[len(data)-1] = 3
		r := bytes.NewReader(data)
		fuzztest.Survives(t, func() error {
			file, err := Open(r, r.Size())
			if err != nil {
				return err
			}
			cache := mapCache{}
			c := file.Cursor(r, cache.get)
			if cells := drain(c); c.Err() == nil {
				require.Len(t, cells, int(file.Len()))
			}
			requireClassed(t, c.Err())

			c = file.Cursor(r, cache.get)
			c.Seek(key)
			drain(c)
			return c.Err()
		})
	})
}
