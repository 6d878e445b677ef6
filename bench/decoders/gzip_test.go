package decoders

import (
	"bytes"
	"io"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/format/inflate"
)

// A gunzipFunc decompresses src, which fills dst exactly.
type gunzipFunc func(dst, src []byte) error

// A page is the compressed body of a Parquet page, and its size once decompressed.
type page struct {
	compressed []byte
	size       int
}

// BenchmarkGzip decompresses every page of the files. Its MB/s count decompressed
// bytes. Both decoders check the CRC of their output.
func BenchmarkGzip(b *testing.B) {
	pages := gzipPages(b, loadFiles(b))
	if len(pages) == 0 {
		b.Skip("the files are not compressed with gzip")
	}
	b.Run("flightd", func(b *testing.B) { benchmarkGzip(b, pages, inflate.Gzip) })
	b.Run("klauspost", func(b *testing.B) { benchmarkGzip(b, pages, klauspostGunzip()) })
}

func benchmarkGzip(b *testing.B, pages []page, gunzip gunzipFunc) {
	var total, largest int
	for _, p := range pages {
		total, largest = total+p.size, max(largest, p.size)
	}
	dst := make([]byte, largest)
	b.SetBytes(int64(total))
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range pages {
			require.NoError(b, gunzip(dst[:p.size], p.compressed))
		}
	}
}

// klauspostGunzip reuses one reader for all pages, which is the library's fastest use.
func klauspostGunzip() gunzipFunc {
	var in bytes.Reader
	var r gzip.Reader
	return func(dst, src []byte) error {
		in.Reset(src)
		if err := r.Reset(&in); err != nil {
			return err
		}
		if _, err := io.ReadFull(&r, dst); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, struct{ io.Reader }{&r}) // Reading to the end checks the CRC.
		return err
	}
}

// gzipPages collects the pages that arrow-go decompresses while it reads the files.
func gzipPages(b *testing.B, files [][]byte) (pages []page) {
	var mu sync.Mutex
	defer replaceArrowGzip(func(dst, src []byte) error {
		mu.Lock()
		defer mu.Unlock()
		pages = append(pages, page{bytes.Clone(src), len(dst)})
		return inflate.Gzip(dst, src)
	})()
	for _, file := range files {
		decodeWithArrow(b, file, memory.DefaultAllocator)
	}
	return pages
}

// replaceArrowGzip makes arrow-go decompress with gunzip until restore is called.
func replaceArrowGzip(gunzip gunzipFunc) (restore func()) {
	original, _ := compress.GetCodec(compress.Codecs.Gzip) // It is built in.
	compress.RegisterCodec(compress.Codecs.Gzip, gzipCodec{original, gunzip})
	return func() { compress.RegisterCodec(compress.Codecs.Gzip, original) }
}

// A gzipCodec is one of arrow-go's codecs with another decoder.
type gzipCodec struct {
	compress.Codec
	gunzip gunzipFunc
}

func (c gzipCodec) DecodeWithError(dst, src []byte) ([]byte, error) { return dst, c.gunzip(dst, src) }
