package mdt

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/table"
)

// A Bloom is the bloom filter of one data file. A nil Bloom may hold anything.
type Bloom []bitVector

type bitVector struct {
	hashes int
	size   int64
	bits   []byte
}

type bloomKey struct {
	revision               table.Revision
	index, partition, file string
}

// Bloom returns a file's filter from the bloom_filters index or an expression index, or nil if it has none.
func (t *Table) Bloom(ctx context.Context, index, partition, file string) (Bloom, error) {
	return loadAcrossCommits(ctx, t, bloomKey{t.latest.Revision(partition), index, partition, file}, func() (Bloom, int64, error) {
		fileID := md5.Sum([]byte(file))
		versions, err := t.get(ctx, index, partitionID(partition)+base64.StdEncoding.EncodeToString(fileID[:]))
		if len(versions) == 0 {
			return nil, 0, err
		}
		var text []byte
		newest, deleted := versions[len(versions)-1], true
		_, err = newest.decode(bloomPayload, func(c *avro.Cursor) {
			// The filter's type is not reliable: writers copy it from their settings.
			c.Bytes()
			c.Bytes() // When it was written.
			text, deleted = c.Bytes(), c.Bool()
		})
		if err != nil || deleted {
			return nil, 0, err
		}
		bloom, err := parseBloom(text)
		return bloom, int64(len(text)), newest.layer.withPath(err)
	})
}

// parseBloom reads Base64 of a Hadoop filter. Integers are big-endian. A simple filter is
//
//	i32 version, -1; i32 number of hashes; u8 hash function, 1 for Murmur; i32 bits; the bits
//
// A dynamic one has that header, three i32 of which the last is a count, and that many simple filters.
func parseBloom(text []byte) (Bloom, error) {
	const headerSize, dynamicSize, maxHashes = 13, 12, 256
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	damaged := fault.Corrupt("a bloom filter is not well formed")
	next := func(data []byte) (v bitVector, rest []byte, ok bool) {
		if len(data) < headerSize || string(data[:4]) != "\xff\xff\xff\xff" || data[8] != 1 {
			return v, nil, false
		}
		v.hashes, v.size = int(binary.BigEndian.Uint32(data[4:])), int64(binary.BigEndian.Uint32(data[9:]))
		end := headerSize + (v.size+7)/8
		if v.size == 0 || v.hashes > maxHashes || end > int64(len(data)) {
			return v, nil, false
		}
		v.bits = data[headerSize:end]
		return v, data[end:], true
	}
	simple, rest, ok := next(data)
	if ok && len(rest) == 0 && err == nil {
		return Bloom{simple}, nil
	} else if !ok || err != nil || len(data) < headerSize+dynamicSize {
		return nil, damaged
	}
	var bloom Bloom
	for rest = data[headerSize+dynamicSize:]; len(rest) > 0; bloom = append(bloom, simple) {
		if simple, rest, ok = next(rest); !ok {
			return nil, damaged
		}
	}
	if len(bloom) != int(binary.BigEndian.Uint32(data[headerSize+dynamicSize-4:])) {
		return nil, damaged
	}
	return bloom, nil
}

// MayHold returns false only if the file does not have the key.
func (b Bloom) MayHold(key string) bool {
	return b == nil || key == "" || slices.ContainsFunc(b, func(v bitVector) bool {
		var hash uint32
		for range v.hashes {
			hash = murmur(key, hash)
			bit := int64(int32(hash)) % v.size
			if bit = max(bit, -bit); v.bits[bit/8]>>(bit%8)&1 == 0 {
				return false
			}
		}
		return true
	})
}

// murmur is Hadoop's variant of MurmurHash2, which reads the trailing bytes as signed and in
// reverse order.
func murmur(key string, seed uint32) uint32 {
	const m = 0x5bd1e995
	h := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		k := binary.LittleEndian.Uint32([]byte(key[:4])) * m
		h = h*m ^ (k^k>>24)*m
	}
	if key != "" {
		for i := range len(key) {
			h ^= uint32(int8(key[i])) << (8 * (len(key) - 1 - i))
		}
		h *= m
	}
	h = (h ^ h>>13) * m
	return h ^ h>>15
}
