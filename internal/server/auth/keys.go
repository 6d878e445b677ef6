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
	fetchTimeout = 10 * time.Second
	// minFetchInterval keeps tokens with made-up key IDs from flooding the provider with requests.
	minFetchInterval = 5 * time.Second
	maxKeySetBytes   = 4 << 20
)

var errNoKeys = errors.New("it holds no usable key; give a JSON Web Key Set, such as an OpenID provider's jwks_uri")

// A keySet holds the public keys that verify JWTs. It fetches them itself, because the library's fetcher logs any
// secrets in the URL, and treats any JSON as an empty key set.
type keySet struct {
	current atomic.Pointer[keyfunc.Keyfunc] // nil without keys
	// fetch is nil for a file, which is read once.
	fetch func() ([]byte, error)
	log   *slog.Logger

	fetching sync.Mutex
	fetched  time.Time
}

// loadKeys reads keys from a file or a URL. A URL is fetched again every hour until ctx ends. If the provider is down,
// the server still starts.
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
	if k.fetch != nil && time.Since(k.fetched) >= minFetchInterval {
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

// replace installs the keys of a document, skipping those of unknown kinds. An empty key set revokes all keys, while a
// document that is not a key set leaves the current ones in place.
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

// download fetches a key set. Its errors leave out the URL, which may hold a secret.
func download(ctx context.Context, location string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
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
