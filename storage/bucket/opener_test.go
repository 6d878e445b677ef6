package bucket

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOpenersCredentialsAreRenewed(t *testing.T) {
	f := newFake(t, s3Service)
	f.put("t/f", nil)
	opener := NewOpener(f.options)
	store, err := opener.Open(t.Context(), "s3://lake")
	require.NoError(t, err)
	for _, id := range []string{"id", "second", "id"} {
		f.options.S3.AccessKeyID = id
		require.NoError(t, opener.Renew(f.options))
		require.Equal(t, []string{id + " us-east-1"}, f.signers(t, store))
	}

	require.ErrorContains(t, opener.Renew(Options{S3: S3Options{Endpoint: f.options.S3.Endpoint, AccessKeyID: "alone"}}), "set both")
	require.ErrorContains(t, opener.Renew(Options{S3: S3Options{Endpoint: f.url + "/other", Anonymous: true}}), "takes a restart")
	later, err := opener.Open(t.Context(), "s3://lake/t")
	require.NoError(t, err)
	require.Equal(t, []string{"id us-east-1"}, f.signers(t, later))
}

func TestAServiceAccountsKeyIsReadAgain(t *testing.T) {
	f := newFake(t, gcsService)
	f.put("t/f", nil)
	// Whether the SDK signs its own tokens or trades them here, they name the account.
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, r.FormValue("assertion"))
	}))
	defer tokens.Close()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	keyOf := func(account string) []byte {
		content, err := json.Marshal(map[string]string{
			"type": "service_account", "client_email": account, "token_uri": tokens.URL,
			"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		})
		require.NoError(t, err)
		return content
	}
	f.options.GCS = GCSOptions{Endpoint: f.url, CredentialsFile: filepath.Join(t.TempDir(), "key.json")}
	store := f.open(t, "")
	signerAfter := func(content []byte) string {
		require.NoError(t, os.WriteFile(f.options.GCS.CredentialsFile, content, 0o600))
		_, err := store.List(t.Context(), "")
		require.NoError(t, err)
		claims, err := base64.RawURLEncoding.DecodeString(strings.Split(f.taken()[0].Header.Get("Authorization"), ".")[1])
		require.NoError(t, err)
		return string(claims)
	}
	require.Contains(t, signerAfter(keyOf("first")), "first")
	require.Contains(t, signerAfter([]byte(`{"type": "serv`)), "first")
	require.Contains(t, signerAfter(keyOf("second")), "second")
}
