package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/cmd/flightd/internal/client"
)

// A keyPair is a self-signed certificate that is good for a server on loopback, and for a client.
type keyPair struct {
	tls.Certificate
	cert, key string // in PEM
}

func newKeyPair(t *testing.T, name string, life time.Duration) keyPair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(life), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	pair := keyPair{cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), key: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))}
	pair.Certificate, err = tls.X509KeyPair([]byte(pair.cert), []byte(pair.key))
	require.NoError(t, err)
	return pair
}

func trusting(pairs ...keyPair) *tls.Config {
	pool := x509.NewCertPool()
	for _, pair := range pairs {
		pool.AddCert(pair.Leaf)
	}
	return &tls.Config{RootCAs: pool}
}

// A configured server has its configuration and its secrets in one directory.
type configured struct {
	*child
	home, address, console string
}

func newConfigured(t *testing.T) *configured {
	return &configured{child: newChild(t), home: t.TempDir()}
}

func (c *configured) write(name, content string) {
	require.NoError(c.t, os.MkdirAll(filepath.Dir(filepath.Join(c.home, name)), 0o700))
	require.NoError(c.t, os.WriteFile(filepath.Join(c.home, name), []byte(content), 0o600))
}

func (c *configured) serve(lake, settings string) {
	c.write("flightd.yaml", settings)
	var url string
	c.child, url, c.console = startServing(c.t, lake, "--config", filepath.Join(c.home, "flightd.yaml"))
	_, c.address, _ = strings.Cut(url, "://")
}

// after returns once a change has made the server log a text once more.
func (c *configured) after(text string, change func()) {
	c.t.Helper()
	before := strings.Count(c.read("notes"), text)
	change()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		assert.Greater(t, strings.Count(c.read("notes"), text), before, c.read("notes"))
	}, time.Minute, 5*time.Millisecond)
}

func (c *configured) hangUp(settings, logged string) {
	c.t.Helper()
	c.write("flightd.yaml", settings)
	c.after(logged, func() { require.NoError(c.t, c.Process.Signal(syscall.SIGHUP)) })
}

func (c *configured) connect(options client.Options) *client.Client {
	connection, err := client.New(c.address, options)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { assert.NoError(c.t, connection.Close()) })
	return connection
}

const reloaded = "reloaded the settings"

func TestACertificateAndATokenAreRotatedUnderLoad(t *testing.T) {
	const oldToken, newToken = "old-0123456789", "new-0123456789"
	oldPair, newPair := newKeyPair(t, "old", time.Hour), newKeyPair(t, "new", time.Hour)
	s := newConfigured(t)
	s.write("cert.pem", oldPair.cert)
	s.write("key.pem", oldPair.key)
	// Kubernetes keeps a secret's files behind a link, which it turns.
	mount := func(version, tokens string) {
		s.write(version+"/token", tokens)
		require.NoError(t, os.Symlink(version, filepath.Join(s.home, "..data_tmp")))
		require.NoError(t, os.Rename(filepath.Join(s.home, "..data_tmp"), filepath.Join(s.home, "..data")))
	}
	mount("v1", oldToken)
	require.NoError(t, os.Symlink("..data/token", filepath.Join(s.home, "token")))
	const settings = "tls: {cert: cert.pem, key: key.pem}\nusers: {etl: {token_file: token, tables: [trips]}}"
	s.serve(lakeWith(t, map[string]string{"trips": "life_mor_h12"}), settings)

	var token atomic.Value
	var moving sync.RWMutex // is held by each query
	var answered atomic.Int64
	var load sync.WaitGroup
	token.Store(oldToken)
	trust := trusting(oldPair, newPair)
	lasting := map[any]*client.Client{oldToken: s.connect(client.Options{TLS: trust, Token: oldToken}), newToken: s.connect(client.Options{TLS: trust, Token: newToken})}
	query := func(newConnection bool) {
		moving.RLock()
		defer moving.RUnlock()
		connection := lasting[token.Load()]
		if newConnection {
			connection, _ = client.New(s.address, client.Options{TLS: trust, Token: token.Load().(string)})
			defer connection.Close()
		}
		rows, err := connection.Strings(t.Context(), "SELECT rider FROM trips WHERE id = 1")
		assert.NoError(t, err)
		assert.Equal(t, []map[string]string{{"rider": "r1c"}}, rows)
		answered.Add(1)
	}
	loading, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	for i := range 4 {
		load.Go(func() {
			for ; loading.Err() == nil && !t.Failed(); time.Sleep(20 * time.Millisecond) {
				query(i%2 == 0)
			}
		})
	}
	underLoad := func() {
		then := answered.Load()
		require.Eventually(t, func() bool { return answered.Load() >= then+8 }, time.Minute, time.Millisecond)
	}

	underLoad()
	s.after("private key does not match", func() { s.write("cert.pem", newPair.cert) })
	underLoad()
	s.write("flightd.yaml", "half: [edited")
	s.after(reloaded, func() { s.write("key.pem", newPair.key) })
	s.after(reloaded, func() { mount("v2", oldToken+"\n"+newToken+"\n") })
	moving.Lock()
	token.Store(newToken)
	moving.Unlock()
	s.after(reloaded, func() { mount("v3", newToken) })
	s.hangUp(settings, reloaded)
	underLoad()

	assert.ErrorContains(t, lasting[oldToken].Ping(t.Context()), "unknown token")
	assert.NoError(t, s.connect(client.Options{TLS: trusting(newPair), Token: newToken}).Ping(t.Context()))
	assert.ErrorContains(t, s.connect(client.Options{TLS: trusting(oldPair), Token: newToken}).Ping(t.Context()), "certificate")
}

func TestClientAuthoritiesAreReloaded(t *testing.T) {
	own, ann, bob := newKeyPair(t, "server", time.Hour), newKeyPair(t, "ann", time.Hour), newKeyPair(t, "bob", time.Hour)
	s := newConfigured(t)
	s.write("own.pem", own.cert+own.key)
	s.write("ca.pem", ann.cert)
	const settings = "tls: {cert: own.pem, key: own.pem, client_ca: ca.pem}"
	s.serve(t.TempDir(), settings)
	as := func(pair keyPair) *tls.Config {
		secure := trusting(own)
		secure.Certificates = []tls.Certificate{pair.Certificate}
		return secure
	}
	anns := s.connect(client.Options{TLS: as(ann)})
	require.NoError(t, anns.Ping(t.Context()))
	require.Error(t, s.connect(client.Options{TLS: as(bob)}).Ping(t.Context()))

	s.write("ca.pem", bob.cert)
	s.hangUp("", "settings=tls")
	assert.ErrorContains(t, anns.Ping(t.Context()), "no longer trusted")
	assert.NoError(t, s.connect(client.Options{TLS: as(bob)}).Ping(t.Context()))

	stale := newKeyPair(t, "server", -time.Hour)
	s.write("own.pem", stale.cert+stale.key)
	s.hangUp(settings, `cause=SIGHUP error="tls.cert: it expired`)
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: as(bob), ForceAttemptHTTP2: true}}
	defer web.CloseIdleConnections()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		response, err := web.Get(s.console + "/metrics")
		require.NoError(t, err)
		defer response.Body.Close()
		metrics, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		assert.Equal(t, 2, response.ProtoMajor)
		for _, want := range []string{`reloads_total{outcome="ok"} [1-9]`, `reloads_total{outcome="failed"} [1-9]`, `last_reload_successful 0`, `certificate_expiry_timestamp_seconds \d`} {
			assert.Regexp(t, want, string(metrics))
		}
	}, time.Minute, 10*time.Millisecond)
}

// follow starts a live feed, and returns where its error will go.
func follow(t *testing.T, connection *client.Client, table string) <-chan error {
	return followQuery(t, connection, "FROM hudi_changes('"+table+"', 'latest', follow => true)")
}

func followQuery(t *testing.T, connection *client.Client, sql string) <-chan error {
	feed, err := connection.Query(t.Context(), sql)
	require.NoError(t, err)
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		start := sync.OnceFunc(func() { close(started) })
		for _, err := range feed.Batches(t.Context()) {
			if start(); err != nil {
				ended <- err
			}
		}
	}()
	<-started
	return ended
}

func endOf(t *testing.T, feed <-chan error) error {
	select {
	case err := <-feed:
		return err
	case <-time.After(time.Minute):
		require.FailNow(t, "the feed goes on")
		return nil
	}
}

func TestSIGHUPChangesRightsAndTables(t *testing.T) {
	s, ctx := newConfigured(t), t.Context()
	lake, elsewhere := lakeWith(t, map[string]string{"trips": "life_mor_h12", "fees": "life_cow_h12"}), lakeWith(t, map[string]string{"t": "life_cow_h12"})
	settings := func(annsTables, more string) string {
		return "roles: {readers: {tables: " + annsTables + "}}\nusers: {ann: {token: anns-token, roles: readers}, bob: {token: bobs-token}}\n" + more
	}
	s.serve(lake, settings(`["*"]`, "tables: {old: {path: "+elsewhere+"/t}}"))
	ann, bob := s.connect(client.Options{Token: "anns-token"}), s.connect(client.Options{Token: "bobs-token"})
	annsTrips, annsFees, bobsFees, bobsOld := follow(t, ann, "trips"), follow(t, ann, "fees"), follow(t, bob, "fees"), follow(t, bob, "old")

	for bad, logged := range map[string]string{
		"":                                  "anyone could read every table",
		"users: [":                          "did not find expected",
		settings("[]", "jwt: {jwks: gone}"): "give the issuer",
		settings("[]", "tables: {t: {path: 'ftp://host/t'}}"):     "table t: ",
		settings("[]", "views: {information_schema.v: SELECT 1}"): "a schema of flightd's own",
	} {
		s.hangUp(bad, logged)
		_, err := ann.Strings(ctx, "SELECT rider FROM fees")
		require.NoError(t, err, "no part of a bad file takes effect")
	}

	s.hangUp(settings(`["*", "!fees", "!fes"]`, "memory: 1GiB\nlimits: {feeds: 9}\ntables: {new: {path: "+elsewhere+"/t}}"), `settings="memory, limits.feeds"`)
	s.await("notes", `\"!fes\" matches no table`)
	assert.ErrorContains(t, endOf(t, annsFees), "what you may see of fees has changed")
	assert.ErrorContains(t, endOf(t, bobsOld), "no longer served")
	tables, err := ann.Tables(ctx)
	require.NoError(t, err)
	assert.Equal(t, "[new trips]", fmt.Sprint(tables))
	assert.Empty(t, bobsFees)

	s.hangUp("users: {ann: {token: anns-token}}", reloaded)
	assert.ErrorContains(t, endOf(t, bobsFees), "changed or removed")
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	assert.ErrorContains(t, endOf(t, annsTrips), "shutting down", "it outlasted every reload")
	assert.NoError(t, s.Wait())
}
