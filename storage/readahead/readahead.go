// Package readahead hides a remote file's latency from a reader that knows what
// it will read: several streams, such as columns, each from front to back.
//
// Ranges that lie close together are fetched in one request, and long ones in several parallel
// requests. [Reader.Expect] is only a hint: bytes that were not expected, or did not fit in memory,
// are read when they are asked for.
package readahead

import (
	"cmp"
	"slices"
)

const (
	// pieceBytes is the size of the largest request. One connection transfers it in about the time
	// of a round trip.
	pieceBytes = 2 << 20
	// gapBytes is the widest gap between two ranges that is fetched to save a request.
	gapBytes = 128 << 10
	// windowBytes is how far a reader fetches ahead. Its streams share that in proportion to their
	// lengths.
	windowBytes = 32 << 20
)

// A Range is the bytes [Offset, End) of a file.
type Range struct{ Offset, End int64 }

func (r Range) length() int64 { return r.End - r.Offset }

func (r Range) holds(offset int64) bool { return r.Offset <= offset && offset < r.End }

// A Reader reads a [File], and fetches ahead the ranges that it was told to expect. It is not safe
// for concurrent use.
type Reader struct {
	file    *File
	streams []*stream
}

// A stream holds the pieces of one sequential read that the reader has not yet passed.
type stream struct {
	pieces  []piece
	started int   // how many of the first pieces are being fetched, or have been
	window  int64 // how many bytes to keep started
	merged  bool  // it combines short streams, which are read in any order, so no piece is dropped early
}

// A piece is the part of a stream that one request fetches.
type piece struct {
	Range
	from *transfer // nil until it is started
}

// Expect begins to fetch more streams. The ranges of each ascend, and may overlap.
func (r *Reader) Expect(streams [][]Range) {
	var short []Range
	var long [][]Range
	var total int64
	for _, ranges := range streams {
		if n := totalLength(ranges); n <= pieceBytes/4 {
			short = append(short, ranges...)
		} else {
			long, total = append(long, ranges), total+n
		}
	}
	slices.SortFunc(short, func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) })
	r.streams = append(r.streams, &stream{pieces: splitIntoPieces(short), merged: true})
	for _, ranges := range long {
		// Streams advance through the rows together, so each fetches the same fraction of itself
		// ahead.
		share := float64(totalLength(ranges)) / float64(total)
		r.streams = append(r.streams, &stream{pieces: splitIntoPieces(ranges), window: max(2*pieceBytes, int64(share*windowBytes))})
	}
	for more := true; more; { // Round robin, since every stream's first piece is needed first.
		more = false
		for _, s := range r.streams {
			more = r.startNext(s) || more
		}
	}
}

func totalLength(ranges []Range) (n int64) {
	for _, r := range ranges {
		n += r.length()
	}
	return n
}

// splitIntoPieces covers ascending ranges with pieces.
func splitIntoPieces(ranges []Range) (pieces []piece) {
	for _, r := range ranges {
		if n := len(pieces); n > 0 && r.Offset-pieces[n-1].End <= gapBytes && r.Offset < pieces[n-1].Offset+pieceBytes {
			last := &pieces[n-1]
			last.End = max(last.End, min(r.End, last.Offset+pieceBytes))
			r.Offset = last.End
		}
		for ; r.Offset < r.End; r.Offset += pieceBytes {
			pieces = append(pieces, piece{Range: Range{r.Offset, min(r.End, r.Offset+pieceBytes)}})
		}
	}
	return pieces
}

// startNext starts a piece of s, if one is due and there is memory for it.
func (r *Reader) startNext(s *stream) bool {
	var ahead int64
	for _, p := range s.pieces[:s.started] {
		ahead += p.length()
	}
	if s.started == len(s.pieces) || !s.merged && ahead >= s.window {
		return false
	}
	p := &s.pieces[s.started]
	if p.from = r.file.acquire(p.Range, s.merged || s.started == 0); p.from == nil {
		return false
	}
	s.started++
	if rest := (Range{p.from.End, p.End}); rest.length() > 0 {
		p.End = rest.Offset
		s.pieces = slices.Insert(s.pieces, s.started, piece{Range: rest})
	}
	return true
}

// drop releases the first n pieces of s.
func (r *Reader) drop(s *stream, n int) {
	for _, p := range s.pieces[:min(n, s.started)] {
		r.file.release(p.from)
	}
	clear(s.pieces[:n])
	s.pieces, s.started = s.pieces[n:], max(s.started-n, 0)
}

// seek returns the started piece that holds offset, or nil. It drops the pieces before that one in
// its stream, and starts more.
func (r *Reader) seek(offset int64) *piece {
	holds := func(p piece) bool { return p.holds(offset) }
	for _, s := range r.streams {
		i := slices.IndexFunc(s.pieces, holds)
		if i < 0 {
			continue
		} else if !s.merged {
			r.drop(s, i)
		}
		for r.startNext(s) {
		}
		if i = slices.IndexFunc(s.pieces[:s.started], holds); i >= 0 {
			return &s.pieces[i]
		}
	}
	return nil
}

// ReadAt implements [io.ReaderAt].
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		next := r.seek(at)
		if next == nil {
			rest, err := r.file.remote.ReadAtContext(r.file.ctx, p[n:], at)
			return n + rest, err
		}
		t := next.from
		if <-t.done; t.err != nil {
			return n, t.err
		}
		n += copy(p[n:], t.bytes[at-t.Offset:next.End-t.Offset])
	}
	return n, nil
}

// Close ends the requests that no other reader shares, and gives back their memory.
func (r *Reader) Close() {
	for _, s := range r.streams {
		r.drop(s, len(s.pieces))
	}
	r.streams = nil
}
