// Package diskcache keeps blocks of immutable files in a directory, up to a
// number of bytes, dropping the least recently used first.
//
// Each block is a file, named by a hash of its source file's identity and its offset. It holds the
// content, then a CRC-32 of name and content, 4 bytes little-endian. Nothing is synced: a block
// that is torn, damaged or gone is fetched again.
package diskcache

import (
	"container/list"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

const (
	blockBytes = 256 << 10
	sumBytes   = 4
	pageBytes  = 4096 // the unit in which disks give space
)

// blockName matches the only files that a cache ever counts or removes.
var blockName = regexp.MustCompile(`^[0-9a-f]{64}\.block$`)

// A Cache is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64

	mu      sync.Mutex
	used    int64
	recency list.List // of block, most recent first
	blocks  map[string]*list.Element
}

type block struct {
	name  string
	space int64
}

// opened holds the one cache of each directory. Two caches would each fill it to their limit.
var opened = struct {
	sync.Mutex
	caches map[string]*Cache
}{caches: map[string]*Cache{}}

// Open returns the cache in dir, with the blocks that earlier processes left.
// If the process has opened it before, limit is ignored.
func Open(dir string, limit int64) (c *Cache, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	opened.Lock()
	defer opened.Unlock()
	if c = opened.caches[dir]; c == nil {
		if c, err = load(dir, limit); err == nil {
			opened.caches[dir] = c
		}
	}
	return c, err
}

func load(dir string, limit int64) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && blockName.MatchString(entry.Name()) {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	c := &Cache{dir: dir, limit: limit, blocks: map[string]*list.Element{}}
	for _, info := range found {
		c.admit(info.Name(), info.Size())
	}
	return c, nil
}

// Read fills p from offset on, within the file of the given identity and size. It calls fetch at
// most once, for the range from the first missing block to the last.
func (c *Cache) Read(identity string, size int64, p []byte, offset int64, fetch func(p []byte, offset int64) error) error {
	name := func(at int64) string {
		return fmt.Sprintf("%x.block", sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", blockBytes, size, at, identity)))
	}
	deliver := func(content []byte, at int64) { copy(p[max(at-offset, 0):], content[max(offset-at, 0):]) }
	scratch := scratches.Get().(*[blockBytes + sumBytes]byte)
	defer scratches.Put(scratch)

	from, to := size, int64(0)
	for at := offset - offset%blockBytes; at < offset+int64(len(p)); at += blockBytes {
		n := min(blockBytes, size-at)
		if c.get(name(at), scratch[:n+sumBytes]) {
			deliver(scratch[:n], at)
		} else {
			from, to = min(from, at), at+n
		}
	}
	if from >= to {
		return nil
	}
	run := make([]byte, to-from)
	if err := fetch(run, from); err != nil {
		return err
	}
	deliver(run, from)
	for content := range slices.Chunk(run, blockBytes) {
		c.put(name(from), append(scratch[:0], content...))
		from += blockBytes
	}
	return nil
}

var scratches = sync.Pool{New: func() any { return new([blockBytes + sumBytes]byte) }}

func checksum(name string, content []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(name)), crc32.IEEETable, content)
}

// get reads a block into stored, and reports whether it exists and passes its checksum.
func (c *Cache) get(name string, stored []byte) bool {
	if !c.touch(name) {
		return false
	}
	file, err := os.Open(filepath.Join(c.dir, name))
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = io.ReadFull(file, stored)
	n := len(stored) - sumBytes
	return err == nil && checksum(name, stored[:n]) == binary.LittleEndian.Uint32(stored[n:])
}

// put stores a block if it can. A full or failing disk costs only time.
func (c *Cache) put(name string, content []byte) {
	stored := binary.LittleEndian.AppendUint32(content, checksum(name, content))
	_ = os.WriteFile(filepath.Join(c.dir, name), stored, 0o600)
	c.admit(name, int64(len(stored)))
}

func (c *Cache) touch(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.blocks[name]
	if ok {
		c.recency.MoveToFront(element)
	}
	return ok
}

// admit counts a block that is on disk, and removes those that no longer fit.
func (c *Cache) admit(name string, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blocks[name] == nil {
		space := (size + pageBytes - 1) / pageBytes * pageBytes
		c.blocks[name], c.used = c.recency.PushFront(block{name, space}), c.used+space
	}
	for c.used > c.limit {
		oldest := c.recency.Remove(c.recency.Back()).(block)
		delete(c.blocks, oldest.name)
		c.used -= oldest.space
		_ = os.Remove(filepath.Join(c.dir, oldest.name)) // It may be gone already.
	}
}
