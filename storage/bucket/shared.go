package bucket

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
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
	name    string
	current atomic.Pointer[client]
	slots   chan struct{}    // holds a value for each request under way
	listed  *cache.Cache     // the last listed version of each immutable file under .hoodie, by key
	disk    *diskcache.Cache // or nil
}

func (b *sharedBucket) client() client { return *b.current.Load() }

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

func keyOf(at address, options Options) bucketKey {
	at.prefix = ""
	return bucketKey{at, options.settingsOf(at), options.HDFS, options.Timeout, options.CacheDir, strings.Join(os.Environ(), "\x00")}
}

func share(at address, options Options) (*sharedBucket, error) {
	key := keyOf(at, options)
	inUse.Lock()
	defer inUse.Unlock()
	if shared := inUse.buckets[key].Value(); shared != nil {
		return shared, nil
	}
	shared, err := newSharedBucket(key, options.CacheBytes)
	if err != nil {
		return nil, err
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

func newSharedBucket(key bucketKey, cacheBytes int64) (*sharedBucket, error) {
	first, name, err := newClient(key)
	if err != nil {
		return nil, err
	}
	b := &sharedBucket{name: name, slots: make(chan struct{}, maxRequests), listed: cache.New(listedBytes)}
	b.current.Store(&first)
	if key.root.service == hdfsService {
		b.slots = make(chan struct{}, maxHDFSRequests)
	}
	if key.cacheDir != "" {
		if b.disk, err = diskcache.Open(key.cacheDir, cacheBytes); err != nil {
			return nil, fmt.Errorf("opening the disk cache: %w", err)
		}
	}
	return b, nil
}

// newClient also returns the bucket's name, which HDFS may spell otherwise than the location does.
func newClient(key bucketKey) (c client, name string, err error) {
	switch name = key.root.bucket; key.root.service {
	case s3Service:
		c, err = newS3Client(name, key.settings.S3)
	case gcsService:
		c, err = newGCSClient(name, key.settings.GCS)
	case azureService:
		c, err = newAzureClient(name, key.settings.Azure)
	case hdfsService:
		c, name, err = newHDFSClient(name, key.hdfs, key.timeout)
	}
	if err != nil {
		return nil, "", fault.Invalid("%s: %s", key.root.Location(""), withoutSecrets(err.Error()))
	}
	return c, name, nil
}
