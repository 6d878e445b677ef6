// Package bucket opens a [storage.Store] by its location: a directory, or a
// prefix in Amazon S3, Google Cloud Storage or Azure Blob Storage.
//
// A round trip takes longer than transferring a megabyte, so the stores make few requests. They
// never ask for a file's size alone, but learn it from a listing or from the first read. A read
// returns all of its bytes or an error, and no error contains a secret.
package bucket

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/storage/internal/diskcache"
)

const (
	defaultAttempts   = 5
	defaultTimeout    = 30 * time.Second
	defaultCacheBytes = 10 << 30
)

// Open returns the store at a path of this machine, or at a URL of one of these forms:
//
//	file:///PATH
//	s3://BUCKET/PREFIX, or s3a://
//	gs://BUCKET/PREFIX
//	azblob://CONTAINER/PREFIX
//	abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX, or abfs://
//
// It makes no request of the store, which outlives ctx.
func Open(ctx context.Context, location string, options Options) (storage.Store, error) {
	at, err := parseLocation(location)
	if err != nil {
		return nil, err
	} else if at.service == local {
		return storage.Local(at.prefix)
	} else if options.Attempts < 0 || options.Timeout < 0 || options.CacheBytes < 0 {
		return nil, fault.Invalid("a store's attempts, timeout and cache size must not be negative")
	}
	options.Attempts, options.Timeout = cmp.Or(options.Attempts, defaultAttempts), cmp.Or(options.Timeout, defaultTimeout)
	s := &store{address: at, options: options, slots: make(chan struct{}, maxRequests), listed: cache.New(listedBytes)}

	connect := map[string]func(context.Context, address, Options) (client, error){s3Service: connectS3, gcsService: connectGCS, azureService: connectAzure}
	if s.client, err = connect[at.service](context.WithoutCancel(ctx), at, options); err != nil {
		return nil, fault.Invalid("%s: %s", s.Location(""), withoutSecrets(err.Error()))
	}
	if options.CacheDir != "" {
		if s.disk, err = diskcache.Open(options.CacheDir, cmp.Or(options.CacheBytes, defaultCacheBytes)); err != nil {
			return nil, fmt.Errorf("opening the disk cache: %w", err)
		}
	}
	return s, nil
}
