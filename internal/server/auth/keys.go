package auth

import (
	"bytes"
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
	// fetch is nil for a file, which is read with the settings.
	fetch func() ([]byte, error)
	log   *slog.Logger

	fetching sync.Mutex
	fetched  time.Time
	// document is the last one that was installed. Its dropped keys have been logged.
	document []byte
}

// loadKeys reads keys from a file or a URL. If the provider is down, the set is empty until a later fetch.
func loadKeys(ctx context.Context, location string, log *slog.Logger) (*keySet, error) {
	k := &keySet{log: log}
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
	return k, nil
}

// keepKeysFresh has the keys of the present settings fetched every hour, from the first settings that have any.
func (a *Authenticator) keepKeysFresh(s *settings) {
	if s.issuer == nil {
		return
	}
	a.refreshingKeys.Do(func() {
		go func() {
			for hours := time.Tick(time.Hour); ; {
				select {
				case <-hours:
					if issuer := a.settings.Load().issuer; issuer != nil {
						issuer.keys.refresh()
					}
				case <-a.life.Done():
					return
				}
			}
		}()
	})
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

// replace installs the keys of a document, and logs those that it cannot use. An empty key set revokes all keys, while a
// document that is not a key set leaves the current ones in place.
func (k *keySet) replace(document []byte) (err error) {
	defer fault.Recover(&err)
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(document, &set) != nil || set.Keys == nil {
		return errNoKeys
	}
	var usable []json.RawMessage
	for _, text := range set.Keys {
		if key, id, err := signingKey(text); err == nil {
			usable = append(usable, key)
		} else if !bytes.Equal(document, k.document) {
			level := slog.LevelWarn
			if errors.Is(err, errNotForSignatures) {
				level = slog.LevelInfo // Keycloak always publishes such a key.
			}
			k.log.Log(context.Background(), level, "a key of jwt.jwks is not used", "kid", id, "reason", err)
		}
	}
	k.document, set.Keys = document, usable
	if len(usable) == 0 {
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

var errNotForSignatures = errors.New("its use or key_ops says that it does not verify signatures")

// signingKey reduces a JSON Web Key to the members that verify a signature. The key set itself is what is trusted, so
// certificates and thumbprints add nothing, and the library refuses keys for x5u and for Auth0's spelling of x5t.
func signingKey(text json.RawMessage) (reduced json.RawMessage, id string, err error) {
	var key struct {
		Type       string   `json:"kty"`
		ID         string   `json:"kid,omitempty"`
		Algorithm  string   `json:"alg,omitempty"`
		Use        string   `json:"use,omitempty"`
		Operations []string `json:"key_ops,omitempty"`
		Curve      string   `json:"crv,omitempty"`
		N          string   `json:"n,omitempty"`
		E          string   `json:"e,omitempty"`
		X          string   `json:"x,omitempty"`
		Y          string   `json:"y,omitempty"`
	}
	switch err := json.Unmarshal(text, &key); {
	case err != nil:
		return nil, key.ID, errors.New("it is not a JSON Web Key")
	case key.Use != "" && key.Use != "sig", key.Operations != nil && !slices.Contains(key.Operations, "verify"):
		return nil, key.ID, errNotForSignatures
	case key.Type == "oct":
		return nil, key.ID, errors.New("it is a shared secret, not a public key")
	case key.Algorithm != "" && !slices.Contains(publicKeyMethods, key.Algorithm):
		return nil, key.ID, fmt.Errorf("its alg is %q, not one of %s", key.Algorithm, strings.Join(publicKeyMethods, ", "))
	}
	key.Operations = nil
	if reduced, err = json.Marshal(key); err == nil {
		_, err = keyfunc.NewJWKJSON(reduced)
	}
	return reduced, key.ID, err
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
