package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/server/auth"
)

// selfSignedPEM returns a certificate, with its key, that is its own authority
// and serves both for this machine and for a user.
func selfSignedPEM(t *testing.T, user string) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: user}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

func TestSQLSignsIn(t *testing.T) {
	const token = "a token that is long enough to be one"
	save := func(content string) string {
		name := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		return name
	}
	hash, err := auth.HashPassword("open: sesame")
	require.NoError(t, err)
	certificate, dir := save(selfSignedPEM(t, "ann")), lakeWith(t, map[string]string{"trips": "life_mor_h12"})
	serveWith := func(settings string) string {
		server := newChild(t)
		users := fmt.Sprintf("users: {ann: {password_hash: %q, token: %q}}\n", hash, token)
		server.start("serve", dir, "--listen", "127.0.0.1:0", "--config", save(users+settings))
		server.await("out", "\n")
		return strings.Fields(server.read("out"))[2]
	}
	plain, secure := serveWith(""), serveWith(fmt.Sprintf("tls: {cert: %q, key: %[1]q, client_ca: %[1]q}", certificate))

	for _, c := range []struct {
		name, password string
		args           []string
		refusal        string
	}{
		{"a password in a file", "", []string{plain, "-u", "ann", "--password-file", save("open: sesame\r\n")}, ""},
		{"a password in a variable", "open: sesame", []string{strings.ToUpper(plain) + "/", "-u", "ann"}, ""},
		{"a token", "", []string{plain, "--token-file", save(token + "\n")}, ""},
		{"a certificate", "", []string{secure, "--ca", certificate, "--client-cert", certificate}, ""},
		{"nothing", "", []string{plain}, "token"},
		{"a wrong password", "guess", []string{plain, "-u", "ann"}, "wrong"},
		{"no password", "", []string{plain, "-u", "ann"}, "FLIGHTD_PASSWORD"},
		{"a password in the address", "", []string{strings.Replace(plain, "//", "//ann:sesame@", 1)}, "--user"},
		{"an unknown authority", "", []string{secure, "--client-cert", certificate}, "unknown authority"},
		{"a certificate without TLS", "", []string{plain, "--ca", certificate}, "grpc+tls://"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("FLIGHTD_PASSWORD", c.password)
			out, _, err := typeCommand(t.Context(), "SELECT count(*) AS n FROM trips", append([]string{"sql", "-f", "csv"}, c.args...)...)
			if c.refusal == "" {
				require.NoError(t, err)
				assert.Equal(t, "n\n8\n", out)
			} else {
				require.ErrorContains(t, err, c.refusal)
				assert.NotContains(t, err.Error(), "sesame")
			}
		})
	}
}
