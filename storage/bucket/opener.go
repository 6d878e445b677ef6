package bucket

import (
	"context"
	"sync"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// An Opener opens stores whose credentials can be replaced while they are in use. It is safe for concurrent use.
type Opener struct {
	mu      sync.Mutex
	options Options
	buckets map[address]*sharedBucket // by their roots
}

// NewOpener returns an opener whose stores share nothing with those of another.
func NewOpener(options Options) *Opener {
	return &Opener{options: options, buckets: map[address]*sharedBucket{}}
}

// Open is like the function [Open].
func (o *Opener) Open(_ context.Context, location string) (storage.Store, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return open(location, o.options, func(at address, options Options) (_ *sharedBucket, err error) {
		key := keyOf(at, options)
		shared := o.buckets[key.root]
		if shared == nil {
			if shared, err = newSharedBucket(key, options.CacheBytes); err != nil {
				return nil, err
			}
			o.buckets[key.root] = shared
		}
		return shared, nil
	})
}

// Renew gives all stores, open or not, the S3, GCS, Azure and Buckets of new options. Requests that are
// under way go on. It fails, and changes nothing, if a bucket that is in use would move to another endpoint.
func (o *Opener) Renew(with Options) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	next := o.options
	next.S3, next.GCS, next.Azure, next.Buckets = with.S3, with.GCS, with.Azure, with.Buckets
	clients := map[*sharedBucket]client{}
	for root, shared := range o.buckets {
		before, after := keyOf(root, o.options), keyOf(root, next)
		if root.service == hdfsService || before.settings == after.settings {
			continue
		} else if before.endpoint() != after.endpoint() {
			return fault.Invalid("%s is in use, so it takes a restart to give it another endpoint or account", root.Location(""))
		}
		renewed, _, err := newClient(after)
		if err != nil {
			return err
		}
		clients[shared] = renewed
	}
	for shared, renewed := range clients {
		shared.current.Store(&renewed)
	}
	o.options = next
	return nil
}

func (k bucketKey) endpoint() string {
	switch k.root.service {
	case s3Service:
		return k.settings.S3.Endpoint
	case gcsService:
		return k.settings.GCS.Endpoint
	}
	return k.settings.Azure.Account + " " + k.settings.Azure.Endpoint
}
