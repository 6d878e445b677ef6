package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/fuzztest"
	"hudiflight/internal/testlake"
)

// readAll reads the start of each column, a few rows further on, and all
// statistics. It requires sound arrays, and no leak whatever happens.
func readAll(t testing.TB, r io.ReaderAt, size int) error {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	f, err := ReadFooter(r, int64(size))
	if err != nil {
		return err
	}
	for g, group := range f.RowGroups() {
		for i := range f.Schema().NumFields() {
			f.Stats(g, i)
			if _, err := f.PageStats(r, g, i); err != nil {
				return err
			}
			c, err := f.Column(r, g, i, mem)
			if err != nil {
				return err
			}
			defer c.Close()
			rows := int(min(group.Rows, 10_000))
			for half, keep := range [][]int32{nil, {0, int32(rows/2 - 1)}} {
				if half == 1 && rows < 4 {
					break
				}
				got, err := c.Read((rows+1-half)/2, keep)
				if err != nil {
					return err
				}
				require.NoError(t, array.Validate(got))
				require.Len(t, values(got), got.Len())
				got.Release()
			}
		}
	}
	return nil
}

func survives(t *testing.T, file []byte) {
	t.Helper()
	fuzztest.Survives(t, func() error {
		err := readAll(t, bytes.NewReader(file), len(file))
		return err
	})
}

// smallFiles have every encoding and codec, and some nesting.
func smallFiles(t testing.TB) (files [][]byte) {
	add := func(d *dice, f arrow.Field, properties ...arrowparquet.WriterProperty) {
		d.nulls, d.distinct, d.longest = 0.2, 9, 12
		files = append(files, write(t, f, d.column(f, 60), append(d.layout(), properties...)...))
	}
	for i := range 18 {
		d := newDice(i)
		add(d, d.field("c", i%3))
	}
	for i, codec := range codecs {
		add(newDice(i), arrow.Field{Name: "c", Type: arrow.BinaryTypes.String, Nullable: true}, arrowparquet.WithCompression(codec))
	}
	for i, enc := range slices.Sorted(maps.Keys(encodings)) {
		add(newDice(i), arrow.Field{Name: "c", Type: encodings[enc][0]}, arrowparquet.WithDictionaryDefault(false), arrowparquet.WithEncoding(enc))
	}
	return files
}

func TestDamageIsContained(t *testing.T) {
	d := newDice(0)
	for _, file := range smallFiles(t) {
		for range 400 {
			damaged := slices.Clone(file)
			damaged[d.IntN(len(file))] ^= oneOf[byte](d, 1, 2, 0x10, 0x80, 0xff)
			survives(t, damaged)
		}
	}
}

func TestTruncationIsNoticed(t *testing.T) {
	file := smallFiles(t)[1]
	for n := range file {
		for _, size := range []int{n, len(file)} { // The file may shrink after it is opened.
			err := readAll(t, bytes.NewReader(file[:n]), size)
			require.ErrorIs(t, err, fault.ErrCorrupt)
		}
	}
}

func TestZerosInAFooterLoseNoRows(t *testing.T) {
	file := hudiFile(t)
	whole, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	start := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	for at := start; at < min(start+2000, len(file)-16); at++ {
		damaged := bytes.Clone(file)
		clear(damaged[at : at+16])
		if footer, err := ReadFooter(bytes.NewReader(damaged), int64(len(file))); err == nil {
			require.Equal(t, whole.RowGroups(), footer.RowGroups(), "zeros at %d", at)
		}
	}
}

func hudiFile(t testing.TB) []byte {
	table := os.DirFS(testlake.Unpack(t, "cdc_cow_keys_h12", t.TempDir()))
	var file []byte
	require.NoError(t, fs.WalkDir(table, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && file == nil && path.Ext(name) == ".parquet" {
			file, err = fs.ReadFile(table, name)
		}
		return err
	}))
	return file
}

func TestChecksumsCatchDamageToPages(t *testing.T) {
	file := hudiFile(t)
	f := footerOf(t, file)
	for i := range f.meta.groups[0].chunks {
		damaged := slices.Clone(file)
		damaged[f.meta.groups[0].chunks[i].pages.end()-1]++
		err := readAll(t, bytes.NewReader(damaged), len(damaged))
		require.ErrorIs(t, err, fault.ErrCorrupt)
		require.ErrorContains(t, err, "checksum")
	}
}

// A failing reader fails once it has been called enough times.
type failing struct {
	io.ReaderAt
	left int
}

var errNetwork = fmt.Errorf("connection lost: %w", io.EOF)

func (f *failing) ReadAt(b []byte, offset int64) (int, error) {
	if f.left--; f.left < 0 {
		return 0, errNetwork
	}
	return f.ReaderAt.ReadAt(b, offset)
}

func TestFailedReadsAreNotDamage(t *testing.T) {
	file := hudiFile(t)
	m := &meter{ReaderAt: bytes.NewReader(file)}
	err := readAll(t, m, len(file))
	require.NoError(t, err)
	for n := range m.reads {
		err := readAll(t, &failing{bytes.NewReader(file), n}, len(file))
		require.ErrorIs(t, err, errNetwork)
		require.NotErrorIs(t, err, fault.ErrCorrupt)
	}
}

func FuzzFile(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(survives)
}
