package hfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"hudiflight/internal/format/inflate"
)

const (
	dataMagic         = "DATABLK*"
	leafMagic         = "IDXLEAF2"
	intermediateMagic = "IDXINTE2"
	rootMagic         = "IDXROOT2"
	infoMagic         = "FILEINF2"

	headerSize = 33

	// maxInflation is the highest ratio that deflate can reach.
	maxInflation = 1032
)

// unpack checks the block at the start of stored and returns its payload,
// decompressed:
//
//	[8]  magic
//	u32  stored size after this header
//	u32  size of the decompressed payload
//	i64  offset of the previous block of this kind
//	u8   checksum type
//	u32  bytes per checksum
//	u32  stored size of header and payload
//	     payload
//	     checksums
func (f *File) unpack(stored []byte, magic string) ([]byte, error) {
	d := decoder{rest: stored}
	if found := d.take(8); string(found) != magic {
		return nil, fmt.Errorf("found %q in place of a %s block", found, magic)
	}
	bodySize, payloadSize := d.uint(4), d.uint(4)
	d.take(8)
	checksumType, chunkSize, payloadEnd := d.uint(1), d.uint(4), d.uint(4)
	d.take(bodySize)
	if d.err != nil || payloadEnd < headerSize || payloadEnd > headerSize+bodySize {
		return nil, errors.New("the block's sizes disagree")
	}
	if err := verify(stored[:payloadEnd], stored[payloadEnd:headerSize+bodySize], checksumType, chunkSize); err != nil {
		return nil, err
	}
	payload := stored[headerSize:payloadEnd]
	if f.gzip {
		return gunzip(payload, payloadSize)
	}
	if uint64(len(payload)) != payloadSize {
		return nil, fmt.Errorf("a payload of %d bytes claims %d", len(payload), payloadSize)
	}
	return slices.Clip(payload), nil
}

// verify checks data against sums, which holds a u32 for each chunk.
func verify(data, sums []byte, checksumType, chunkSize uint64) error {
	var table *crc32.Table
	switch checksumType {
	case 0: // Hudi's own writer leaves the sums zero
		return nil
	case 1:
		table = crc32.IEEETable
	case 2:
		table = crc32.MakeTable(crc32.Castagnoli)
	default:
		return fmt.Errorf("unknown checksum type %d", checksumType)
	}
	d := decoder{rest: sums}
	for len(data) > 0 {
		n := min(chunkSize, uint64(len(data)))
		if sum := d.uint(4); d.err != nil || uint32(sum) != crc32.Checksum(data[:n], table) {
			return errors.New("checksum mismatch")
		}
		data = data[n:]
	}
	return nil
}

func gunzip(compressed []byte, size uint64) ([]byte, error) {
	if size > maxInflation*uint64(len(compressed)) {
		return nil, fmt.Errorf("%d compressed bytes claim to hold %d", len(compressed), size)
	}
	// The spare room is for the table that newBlock appends, if cells take 64 bytes or more.
	payload := make([]byte, size, size+size/16+blockFooterSize)
	// This also checks gzip's own sum, the only one in Hudi's files.
	if err := inflate.Gzip(payload, compressed); err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	return payload, nil
}
