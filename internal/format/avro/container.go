package avro

import (
	"context"

	"hudiflight/internal/cache"
)

// UnmarshalContainerCached is [UnmarshalContainer] through a cache of schemas.
// Every commit repeats its schema, which takes longer to parse than most commits.
//
// A container is a magic, a map of headers and a marker; then blocks, each a
// count of records, their bytes and the marker again.
func UnmarshalContainerCached(ctx context.Context, shared *cache.Cache, data []byte, v any) error {
	const magicSize, markerSize = 4, 16
	c, headers := NewCursor(data), map[string]string{}
	c.take(magicSize)
	c.Items(func() { headers[string(c.Bytes())] = string(c.Bytes()) })
	marker, count, records := c.take(markerSize), c.Long(), c.Bytes()
	if codec := headers["avro.codec"]; string(c.take(markerSize)) != string(marker) || c.Err() != nil || count < 1 || codec != "" && codec != "null" {
		return UnmarshalContainer(data, v)
	}
	schema, err := ParseCached(ctx, shared, headers["avro.schema"])
	if err != nil {
		return err
	}
	return schema.Unmarshal(records, v)
}
