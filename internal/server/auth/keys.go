package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"

	"hudiflight/internal/fault"
	"hudiflight/internal/textfile"
)

const (
	fetchTime = 10 * time.Second
	// fetchGap keeps tokens with made-up keys from flooding the provider.
	fetchGap       = 5 * time.Second
	maxKeySetBytes = 4 << 20
)

var errNoKeys = errors.New("it holds no usable key; give a JSON Web Key Set, such as an OpenID provider's jwks_uri")

// A keySet has the keys that sign JWTs. It does its own fetching, because the
// library's logs the secrets in a URL and takes any JSON for an empty set.
type keySet struct {
	current atomic.Pointer[keyfunc.Keyfunc] // nil without keys
	// fetch is nil for a file, which is read once.
	fetch func() ([]byte, error)
	log   *slog.Logger

	fetching sync.Mutex
	fetched  time.Time
}

// loadKeys fetches a URL again every hour until ctx ends. A provider that is down does not prevent the start.
func loadKeys(ctx context.Context, location string, log *slog.Logger) (*keySet, error) {
	k := &keySet{}
	if !strings.Contains(location, "://") {
		set, err := textfile.Read(location)
		if err != nil {
			return nil, err
		}
		return k, k.replace(set)
	}
	address, err := url.Parse(location)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("expected a file, or a well-formed http:// or https:// URL")
	}
	k.fetch = func() ([]byte, error) { return download(ctx, location) }
	k.log = log.With("url", address.Scheme+"://"+address.Host+address.Path)
	k.update()
	go func() {
		for hours := time.Tick(time.Hour); ; {
			select {
			case <-hours:
				k.refresh()
			case <-ctx.Done():
				return
			}
		}
	}()
	return k, nil
}

func (k *keySet) find(token *jwt.Token) (any, error) {
	keys := k.current.Load()
	if keys == nil {
		return nil, errNoKeys
	}
	return (*keys).Keyfunc(token)
}

// refresh fetches the keys, unless it has just done so.
func (k *keySet) refresh() {
	k.fetching.Lock()
	defer k.fetching.Unlock()
	if k.fetch != nil && time.Since(k.fetched) >= fetchGap {
		k.update()
		k.fetched = time.Now()
	}
}

func (k *keySet) update() {
	set, err := k.fetch()
	if err == nil {
		err = k.replace(set)
	}
	if err != nil {
		k.log.Error("cannot load the keys of JWTs", "error", err)
	}
}

// replace skips keys of unknown kinds. An empty set revokes all keys; what is no set leaves them.
func (k *keySet) replace(document []byte) (err error) {
	defer fault.Recover(&err)
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(document, &set) != nil || set.Keys == nil {
		return errNoKeys
	}
	set.Keys = slices.DeleteFunc(set.Keys, func(key json.RawMessage) bool { _, err := keyfunc.NewJWKJSON(key); return err != nil })
	if len(set.Keys) == 0 {
		k.current.Store(nil)
		return errNoKeys
	}
	if document, err = json.Marshal(set); err != nil {
		return err
	}
	keys, err := keyfunc.NewJWKSetJSON(document)
	if err == nil {
		k.current.Store(&keys)
	}
	return err
}

// download leaves the URL out of its errors.
func download(ctx context.Context, location string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the provider answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxKeySetBytes))
}
