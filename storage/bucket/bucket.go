// Package bucket opens a [storage.Store] by its location: a directory of this machine or
// of HDFS, or a prefix in Amazon S3, Google Cloud Storage or Azure Blob Storage.
//
// A round trip takes longer than transferring a megabyte, so the stores make few requests. They
// never ask for a file's size alone, but learn it from a listing or from the first read. A read
// returns all of its bytes or an error, and no error contains a secret.
package bucket

import (
	"cmp"
	"context"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

const (
	defaultTimeout    = 30 * time.Second
	defaultCacheBytes = 10 << 30
)

// Open returns the store at a path of this machine, or at a URL of one of these forms:
//
//	file:///PATH
//	s3://BUCKET/PREFIX, or s3a:// or s3n://
//	gs://BUCKET/PREFIX
//	azblob://CONTAINER/PREFIX
//	abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX, or abfs://
//	wasbs://CONTAINER@ACCOUNT.blob.core.windows.net/PREFIX, or wasb://
//	hdfs://NAMENODE:PORT/PATH, hdfs://NAMESERVICE/PATH or hdfs:///PATH
//
// It makes no request, and the store outlives ctx. Stores with the same bucket and settings
// share their connections and credentials, so it is cheap to open thousands.
func Open(_ context.Context, location string, options Options) (storage.Store, error) {
	return open(location, options, share)
}

func open(location string, options Options, bucketAt func(address, Options) (*sharedBucket, error)) (storage.Store, error) {
	at, err := parseLocation(location)
	if err != nil {
		return nil, err
	} else if at.service == local {
		return storage.Local(at.prefix)
	} else if options.Attempts < 0 || options.Timeout < 0 || options.CacheBytes < 0 {
		return nil, fault.Invalid("a store's attempts, timeout and cache size must not be negative")
	}
	options.Timeout, options.CacheBytes = cmp.Or(options.Timeout, defaultTimeout), cmp.Or(options.CacheBytes, defaultCacheBytes)
	shared, err := bucketAt(at, options)
	if err != nil {
		return nil, err
	}
	at.bucket = shared.name
	return &store{address: at, sharedBucket: shared, attempts: options.Attempts, timeout: options.Timeout, observer: options.Observe}, nil
}
