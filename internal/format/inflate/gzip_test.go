//go:build unix

package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const maxTestBytes = 4 << 20

// fenced returns memory between two pages that fault when touched. They catch
// the assembly, which neither bounds checks nor the race detector see.
func fenced(t testing.TB) []byte {
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, maxTestBytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(all)) })
	inner := all[page : page+maxTestBytes : page+maxTestBytes]
	require.NoError(t, unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	return inner
}

// A rig decodes with each loop, and with its buffers against each fence.
type rig struct{ src, dst []byte }

func newRig(t testing.TB) rig { return rig{fenced(t), fenced(t)} }

// check requires src to decode to want if it is valid, and else to fail.
func (b rig) check(t testing.TB, src, want []byte, valid bool) {
	t.Helper()
	available := useAssembly
	defer func() { useAssembly = available }()
	for _, useAssembly = range slices.Compact([]bool{false, available}) {
		for _, at := range [][2]int{{0, 0}, {maxTestBytes - len(src), maxTestBytes - len(want)}} {
			in, out := b.src[at[0]:][:len(src)], b.dst[at[1]:][:len(want)]
			copy(in, src)
			clear(out)
			err := Gzip(out, in)
			require.Equal(t, valid, err == nil, "assembly %v: %v", useAssembly, err)
			require.True(t, !valid || bytes.Equal(want, out), "assembly %v: wrong bytes", useAssembly)
		}
	}
}

// compare holds the decoder to compress/gzip. Damaged data is given size bytes.
func (b rig) compare(t testing.TB, src []byte, size int) {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(src))
	var want []byte
	if err == nil {
		want, err = io.ReadAll(io.LimitReader(r, maxTestBytes))
	}
	if len(want) == maxTestBytes {
		return
	}
	if err != nil {
		want = make([]byte, size)
	}
	b.check(t, src, want, err == nil)
}

func compress(t testing.TB, plain []byte, level int, header gzip.Header) []byte {
	var buf bytes.Buffer
	w, err := gzip.NewWriterLevel(&buf, level)
	require.NoError(t, err)
	w.Header = header
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return buf.Bytes()
}

// samples returns size bytes of each kind of data that columns hold.
func samples(size int) map[string][]byte {
	r := rand.New(rand.NewPCG(1, 2))
	words := []string{"carefully ", "final ", "deposits ", "a ", "sleep ", "above the ", "ironic "}
	kinds := map[string]func([]byte) []byte{
		"zeros":   func(b []byte) []byte { return append(b, 0) },
		"noise":   func(b []byte) []byte { return append(b, byte(r.Uint32())) },
		"skewed":  func(b []byte) []byte { return append(b, byte(r.ExpFloat64()*9)) },
		"text":    func(b []byte) []byte { return append(b, words[r.IntN(len(words))]...) },
		"keys":    func(b []byte) []byte { return fmt.Appendf(b, "\x14\x00\x00\x00order:%d,line:%d", len(b)/99, r.IntN(7)) },
		"numbers": func(b []byte) []byte { return binary.LittleEndian.AppendUint64(b, r.Uint64N(100_000)) },
		"periods": func(b []byte) []byte {
			return append(b, bytes.Repeat(fmt.Appendf(nil, "%0*d", r.IntN(40), r.IntN(10)), r.IntN(30))...)
		},
	}
	all := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		var b []byte
		for len(b) < size {
			b = kinds[name](b)
		}
		all[name] = b[:size]
	}
	return all
}

func TestDecodesEveryLevel(t *testing.T) {
	b := newRig(t)
	for name, plain := range samples(100_000) {
		t.Run(name, func(t *testing.T) {
			for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, gzip.DefaultCompression} {
				for _, size := range []int{0, 1, 2, 17, 291, 292, 293, 400, 5000, len(plain)} {
					b.check(t, compress(t, plain[:size], level, gzip.Header{}), plain[:size], true)
				}
			}
		})
	}
}

func TestDecodesAnyCode(t *testing.T) {
	b := newRig(t)
	for seed := range uint64(300) {
		member, plain := compose(seed)
		b.check(t, member, plain, true)
	}
}

func TestRefusesTheWrongSize(t *testing.T) {
	b := newRig(t)
	for _, plain := range samples(3000) {
		member := compress(t, plain, gzip.DefaultCompression, gzip.Header{})
		for size := 0; size < len(plain)+300; size += 7 {
			b.check(t, member, make([]byte, size), false)
		}
	}
}

func TestRefusesEveryTruncation(t *testing.T) {
	b := newRig(t)
	for _, plain := range samples(2000) {
		member := compress(t, plain, gzip.DefaultCompression, gzip.Header{Name: "n", Extra: []byte("x")})
		for n := range member {
			b.check(t, member[:n], plain, false)
		}
	}
}

func TestAgreesOnDamagedData(t *testing.T) {
	b, r := newRig(t), rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(40) {
		member, plain := compose(seed)
		for range 30 {
			damaged := slices.Clone(member)
			damaged[10+r.IntN(min(len(member)-10, 1<<r.IntN(16)))] ^= 1 << r.IntN(8)
			b.compare(t, damaged, len(plain))
		}
	}
}

func TestHeadersAndMembers(t *testing.T) {
	b, plain := newRig(t), samples(2000)["text"]
	bare := compress(t, plain, gzip.BestSpeed, gzip.Header{})
	named := compress(t, plain, gzip.BestSpeed, gzip.Header{Name: "name", Comment: "comment", Extra: []byte{0, 1}})
	b.check(t, slices.Concat(named, compress(t, nil, gzip.BestSpeed, gzip.Header{}), bare), slices.Concat(plain, plain), true)
	b.check(t, append(slices.Clone(bare), 0), plain, false)

	header := slices.Clone(bare[:10])
	header[3] = 2
	sum := binary.LittleEndian.AppendUint16(nil, uint16(crc32.ChecksumIEEE(header)))
	b.check(t, slices.Concat(header, sum, bare[10:]), plain, true)
	b.check(t, slices.Concat(header, []byte{^sum[0], sum[1]}, bare[10:]), plain, false)
}

func TestOnlyGzipChecksTheSum(t *testing.T) {
	plain := samples(2000)["keys"]
	member, out := compress(t, plain, gzip.BestSpeed, gzip.Header{}), make([]byte, len(plain))
	member[len(member)-8]++
	require.ErrorIs(t, Gzip(out, member), errChecksum)
	clear(out)
	require.NoError(t, GzipVerified(out, member))
	require.Equal(t, plain, out)
}

// FuzzGzip mutates bare streams, and gives them the trailer that makes them
// pass if compress/flate takes them.
func FuzzGzip(f *testing.F) {
	for _, plain := range samples(3000) {
		member := compress(f, plain, gzip.DefaultCompression, gzip.Header{})
		f.Add(member[10:len(member)-8], uint16(len(plain)))
	}
	for seed := range uint64(8) {
		member, plain := compose(seed)
		f.Add(member[10:len(member)-8], uint16(len(plain)))
	}
	b := newRig(f)
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) {
		rest := bytes.NewReader(stream)
		plain, err := io.ReadAll(io.LimitReader(flate.NewReader(rest), maxTestBytes))
		if err == nil {
			stream = stream[:len(stream)-rest.Len()]
		}
		b.compare(t, wrap(stream, plain), int(size))
	})
}

func BenchmarkGzip(b *testing.B) {
	for name, plain := range samples(1 << 20) {
		member, out := compress(b, plain, gzip.DefaultCompression, gzip.Header{}), make([]byte, len(plain))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				require.NoError(b, Gzip(out, member))
			}
		})
	}
}
