package mdt

import (
	"cmp"
	"encoding/base64"
	"unicode/utf16"

	"github.com/cespare/xxhash/v2"
)

// rootPartition stands in keys for the partition of an unpartitioned table.
const rootPartition = "."

// HashCode is Java's String.hashCode, which picks a key's shard and a row's bucket.
func HashCode(text string) int32 {
	var hash int32
	for _, r := range text {
		if high, low := utf16.EncodeRune(r); r > 0xffff {
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	return hash
}

func shardNumber(key string, count int) int {
	hash := int64(HashCode(key))
	return int(max(hash, -hash) % int64(count))
}

// nameID returns the hash that stands for a column or a partition in keys.
func nameID(name string) string {
	var digest xxhash.Digest
	digest.ResetWithSeed(0xffffffffdabadaba)
	_, _ = digest.WriteString(name) // It cannot fail.
	return base64.StdEncoding.EncodeToString(digest.Sum(nil))
}

func partitionID(partition string) string { return nameID(cmp.Or(partition, rootPartition)) }
