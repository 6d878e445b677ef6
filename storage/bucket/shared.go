package bucket

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"
	"weak"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage/internal/diskcache"
)

const (
	maxRequests = 128 // the most that one bucket has in flight
	// listedBytes bounds a bucket's memory for cached listing entries, at some 30,000 files.
	listedBytes = 16 << 20
)

// A sharedBucket is what the stores in one bucket, or one HDFS cluster, have in common.
type sharedBucket struct {
	name   string
	client client
	slots  chan struct{}    // holds a value for each request under way
	listed *cache.Cache     // the last listed version of each immutable file under .hoodie, by key
	disk   *diskcache.Cache // or nil
}

// A bucketKey is all that a sharedBucket is made from.
type bucketKey struct {
	root        address
	settings    Overrides
	hdfs        HDFSOptions
	timeout     time.Duration
	cacheDir    string
	environment string // The SDKs read it.
}

// inUse holds each sharedBucket for as long as a store does.
var inUse = struct {
	sync.Mutex
	buckets map[bucketKey]weak.Pointer[sharedBucket]
}{buckets: map[bucketKey]weak.Pointer[sharedBucket]{}}

func share(at address, options Options) (*sharedBucket, error) {
	key := bucketKey{at, options.settingsOf(at), options.HDFS, options.Timeout, options.CacheDir, strings.Join(os.Environ(), "\x00")}
	key.root.prefix = ""
	inUse.Lock()
	defer inUse.Unlock()
	if shared := inUse.buckets[key].Value(); shared != nil {
		return shared, nil
	}
	shared, err := newSharedBucket(key)
	if err != nil {
		return nil, fault.Invalid("%s: %s", at.Location(""), withoutSecrets(err.Error()))
	}
	if options.CacheDir != "" {
		if shared.disk, err = diskcache.Open(options.CacheDir, options.CacheBytes); err != nil {
			return nil, fmt.Errorf("opening the disk cache: %w", err)
		}
	}
	inUse.buckets[key] = weak.Make(shared)
	runtime.AddCleanup(shared, forget, key)
	return shared, nil
}

func forget(key bucketKey) {
	inUse.Lock()
	defer inUse.Unlock()
	if inUse.buckets[key].Value() == nil {
		delete(inUse.buckets, key)
	}
}

func newSharedBucket(key bucketKey) (b *sharedBucket, err error) {
	b = &sharedBucket{name: key.root.bucket, slots: make(chan struct{}, maxRequests), listed: cache.New(listedBytes)}
	switch key.root.service {
	case s3Service:
		b.client, err = newS3Client(b.name, key.settings.S3)
	case gcsService:
		b.client, err = newGCSClient(b.name, key.settings.GCS)
	case azureService:
		b.client, err = newAzureClient(b.name, key.settings.Azure)
	case hdfsService:
		b.slots = make(chan struct{}, maxHDFSRequests)
		b.client, b.name, err = newHDFSClient(b.name, key.hdfs, key.timeout)
	}
	return b, err
}
