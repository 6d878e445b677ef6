package table

import (
	"hudiflight/internal/cache"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
)

// These aliases let other modules name the types that this package's methods return.
type (
	// CacheStats are a [Cache]'s Bytes, Hits, Misses and Evictions.
	CacheStats = cache.Stats
	// A LogBlock is the header of a block in a log file, and the place of its content.
	LogBlock = logfile.Block
	// A LogBlockKind is the number by which Hudi says what a block holds.
	LogBlockKind = logfile.Kind
	// A LogDelete is a record of a delete block.
	LogDelete = kryo.Delete
)
