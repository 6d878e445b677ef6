package main

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"hudiflight/cmd/flightd/internal/client"
)

// startServing returns a server, and the addresses of its Flight port and its console.
func startServing(t *testing.T, args ...string) (server *child, flight, console string) {
	server = newChild(t)
	server.start(append([]string{"serve", "--listen=127.0.0.1:0", "--console=127.0.0.1:0"}, args...)...)
	server.await("out", "Console")
	words := strings.Fields(server.read("out"))
	return server, words[2], words[4]
}

func dial(t *testing.T, target string) *client.Client {
	c, err := client.New(target, client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func httpGet(t *testing.T, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestServeRefuses(t *testing.T) {
	dir := t.TempDir()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	for want, args := range map[string][]string{
		"give the PATH":                   {},
		"a PATH is empty":                 {""},
		"there is nothing at":             {filepath.Join(dir, "missing")},
		"main.go is a file":               {"main.go"},
		"give the table's hdfs:// path":   {"viewfs://cluster/lake"},
		"another address with --listen":   {dir, "--listen", "grpc://" + busy.Addr().String()},
		"another address with --console":  {dir, "--console", busy.Addr().String()},
		"expected HOST:PORT":              {dir, "--listen", "127.0.0.1"},
		"or pass --insecure":              {dir, "--listen", ":0"},
		"--console 0.0.0.0:0: other mach": {dir, "--console", "0.0.0.0:0"},
		"tls.cert and tls.key: ":          {dir, "--tls-cert", "main.go", "--tls-key", "main.go"},
		"user ann: has no way to sign in": {dir, "--users", "{ann: {}}"},
		"see `flightd serve --help`":      {dir, "--port", "1"},
	} {
		_, _, err := typeCommand(t.Context(), "", append([]string{"serve", "--listen=127.0.0.1:0"}, args...)...)
		assert.ErrorContains(t, err, want)
	}
}

func TestServeReportsAndRestartsOnAUnixSocket(t *testing.T) {
	dir := lakeWith(t, map[string]string{"elsewhere": "life_mor_h12", "broken": "life_cow_h12"})
	require.NoError(t, os.Remove(filepath.Join(dir, "broken", ".hoodie", "hoodie.properties")))
	socket := "unix://" + filepath.Join(dir, "s")
	args := []string{"--listen", socket, "--log-format=json", "--tables", "{sales.trips: {listing: eager, path: " + dir + "/elsewhere}, broken: {path: " + dir + "/broken}}"}
	killed, _, _ := startServing(t, args...)
	killed.kill()
	server, flight, console := startServing(t, args...)
	assert.Equal(t, "grpc+"+socket, flight)

	rows, err := dial(t, socket).Strings(t.Context(), "SELECT DISTINCT city FROM sales.trips WHERE city = 'oslo'")
	require.NoError(t, err)
	assert.Equal(t, []map[string]string{{"city": "oslo"}}, rows)
	server.await("notes", `"user":"anonymous","outcome":"ok"`)
	metrics := httpGet(t, console+"/metrics")
	for _, want := range []string{
		`flightd_queries_total{outcome="ok"} 1`, `flightd_slices_scanned_total{table="sales.trips"} 1`, `flightd_cache_hits_total [1-9]`,
		`flightd_credentials_refused_total 0`, `flightd_table_up{table="broken"} 0`, `flightd_table_last_commit_timestamp_seconds{table="sales.trips"} 1\.\d+e\+09`,
	} {
		assert.Regexp(t, want, metrics)
	}
}

func TestAUnixSocketHasNoTLS(t *testing.T) {
	sample := httptest.NewTLSServer(nil)
	sample.Close()
	dir, certificate := t.TempDir(), sample.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	both := filepath.Join(dir, "both.pem")
	require.NoError(t, os.WriteFile(both, slices.Concat([]byte("\uFEFF"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	args := []string{dir, "--listen", "unix://" + dir + "/s", "--tls-cert", both, "--tls-key", both}

	_, _, err = typeCommand(t.Context(), "", append([]string{"serve", "--tls-client-ca", both}, args...)...)
	require.ErrorContains(t, err, "a Unix socket has no TLS")
	_, flight, console := startServing(t, args...)
	assert.Contains(t, console, "https://")
	_, _, err = typeCommand(t.Context(), "", "sql", flight, "SELECT 1")
	assert.NoError(t, err)
}

func TestServeDrains(t *testing.T) {
	const rows = 5_000_000 // More than the network holds.
	for drainTime, finishes := range map[string]bool{"1m": true, "10ms": false} {
		server, flight, console := startServing(t, t.TempDir(), "--drain-time", drainTime)
		result, err := dial(t, strings.TrimPrefix(flight, "grpc://")).Query(t.Context(), "FROM range(5000000)")
		require.NoError(t, err)
		var read int64
		var failure error
		for batch, err := range result.Batches(t.Context()) {
			if failure = err; err != nil {
				break
			} else if read == 0 {
				require.NoError(t, server.Process.Signal(syscall.SIGTERM))
				server.await("notes", "draining")
				if finishes {
					assert.Contains(t, httpGet(t, console+"/healthz"), "draining")
				} else {
					server.await("notes", "outlasted drain_time")
				}
			}
			read += batch.Rows.NumRows()
		}
		assert.Equal(t, finishes, read == rows)
		assert.Equal(t, finishes, failure == nil, failure)
		assert.NoError(t, server.Wait())
	}
}

func TestServeExitsDespiteWhatWillNotStop(t *testing.T) {
	server, flight, _ := startServing(t, t.TempDir(), "--drain-time=10ms", "--limits-query-time=1s")
	address := strings.TrimPrefix(flight, "grpc://")
	_, err := dial(t, address).Strings(t.Context(), "SELECT levenshtein(repeat('a', 1000000), repeat('b', 1000000))")
	require.ErrorContains(t, err, "limits.query_time")
	silent, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer silent.Close()
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, server.Wait())
}

func TestStalledSortsThatExceedTheBudgetTogetherAllFinish(t *testing.T) {
	const sort, rows = "SELECT range, lpad(range::VARCHAR, 100, '0') AS s FROM range(400000) ORDER BY s", 400_000
	_, flight, _ := startServing(t, t.TempDir(), "--memory=512MiB")
	c := dial(t, strings.TrimPrefix(flight, "grpc://"))
	// read stops after the first batch, and reads the others once the later sorts have been read.
	var read func(sorts int)
	read = func(sorts int) {
		result, err := c.Query(t.Context(), sort)
		require.NoError(t, err)
		var got int64
		for batch, err := range result.Batches(t.Context()) {
			require.NoError(t, err)
			if got == 0 && sorts > 1 {
				read(sorts - 1)
			}
			got += batch.Rows.NumRows()
		}
		require.EqualValues(t, rows, got)
	}
	read(6)
}

func TestHashPassword(t *testing.T) {
	hash, _, err := typeCommand(t.Context(), " open sesame\r\n", "hash-password")
	require.NoError(t, err)
	assert.NoError(t, bcrypt.CompareHashAndPassword([]byte(strings.TrimSpace(hash)), []byte(" open sesame")))
	_, _, err = typeCommand(t.Context(), "", "hash-password")
	assert.ErrorContains(t, err, "between 1 and 72")
}
