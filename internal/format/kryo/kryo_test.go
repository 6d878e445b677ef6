package kryo

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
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

type vector struct {
	release, name string
	data          []byte
}

// vectors returns what testdata/Vectors.java printed under each release.
func vectors(t testing.TB) (all []vector) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
			data, err := hex.DecodeString(digits)
			require.NoError(t, err)
			all = append(all, vector{filepath.Base(path), name, data})
		}
	}
	return all
}

// orderings mirrors its namesake in Vectors.java.
func orderings(values ...any) (deletes []Delete) {
	for i, value := range slices.Repeat(values, 2) {
		deletes = append(deletes, Delete{fmt.Sprint("key", i), "part", value})
	}
	return deletes
}

func decimal(unscaled string, scale int32) Decimal {
	n, _ := new(big.Int).SetString(unscaled, 10)
	return Decimal{n, scale}
}

func TestVectors(t *testing.T) {
	shared, wide := Delete{"shared", "p", nil}, decimal("12345678901234567890123456789012", 2)
	want := map[string][]Delete{
		"keys":       {{Key: "k"}, shared, shared, {"é€😀\x00", "p", nil}, {Key: strings.Repeat("x", 200)}},
		"empty":      {},
		"references": {{"shared", "p", int32(0)}, {"shared", "p", int32(0)}, {"shared", "p", "shared"}},
		"primitives": orderings(nil, true, int32(-7), int32(math.MinInt32), int64(1<<40), int64(math.MinInt64),
			int64(math.MaxInt64), float32(1.5), -2.25, int32(-300), int32(-3), "text"),
		"utf8":     orderings("plain", "", "café"),
		"decimals": orderings(decimal("-12345", 3), decimal("0", 0), decimal("10", 0), decimal("1", -3), wide),
		"times": orderings(Date(19782), Date(-1), Date(19782),
			Timestamp(1700000000123000), Timestamp(-1000), Timestamp(-1876544)),
		"spark": orderings("café", "slice", decimal("-12345", 3), wide, decimal("50", 2)),
		"bytes": orderings([]byte{1, 2, 3}, []byte{3, 4}),
	}
	for _, v := range vectors(t) {
		t.Run(v.release+"/"+v.name, func(t *testing.T) {
			got, err := Deletes(v.data)
			if v.name == "unknown" {
				require.ErrorIs(t, err, fault.ErrUnsupported)
				assert.ErrorContains(t, err, "java.math.BigInteger")
				return
			}
			require.NoError(t, err)
			for i := range got {
				if d, ok := got[i].Ordering.(Decimal); ok { // A big zero has two representations.
					got[i].Ordering = decimal(d.Unscaled.String(), d.Scale)
				}
			}
			assert.Equal(t, want[v.name], got)
		})
	}
}

func TestRelocatedAvro(t *testing.T) {
	for _, v := range vectors(t) {
		if v.name == "utf8" {
			got, err := Deletes(bytes.Replace(v.data, []byte("org.apache.avro"), []byte("org.apache.hudi.org.apache.avro"), 1))
			require.NoError(t, err)
			assert.Equal(t, orderings("plain", "", "café"), got)
		}
	}
}

func TestWrongLengthIsCorrupt(t *testing.T) {
	for _, v := range vectors(t) {
		if v.name == "unknown" {
			continue
		}
		_, err := Deletes(append(v.data, 1))
		require.ErrorIs(t, err, fault.ErrCorrupt)
		for n := range v.data {
			_, err := Deletes(v.data[:n])
			require.ErrorIs(t, err, fault.ErrCorrupt, "%s/%s cut to %d bytes", v.release, v.name, n)
		}
	}
}

func FuzzDeletes(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add(v.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Survives(t, func() error {
			deletes, err := Deletes(data)
			if err != nil {
				require.Nil(t, deletes)
			}
			return err
		})
	})
}
