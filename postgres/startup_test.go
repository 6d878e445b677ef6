package postgres

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/server/auth"
	"hudiflight/postgres/internal/sqlstate"
)

func newAuthenticator(t *testing.T, options auth.Options) *Authenticator {
	t.Helper()
	options.Log = quiet
	authenticator, err := auth.New(t.Context(), options)
	require.NoError(t, err)
	return authenticator
}

// selfSigned returns a certificate for 127.0.0.1, and a pool that trusts it.
func selfSigned(t *testing.T, name string) (tls.Certificate, *x509.CertPool) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	parsed, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(parsed)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, pool
}

// whoAmI signs in with a configuration that change may add to, and returns the user's name.
func whoAmI(t *testing.T, url string, change func(*pgx.ConnConfig)) (name string, _ error) {
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	change(config)
	client, err := pgx.ConnectConfig(t.Context(), config)
	if err != nil {
		return "", err
	}
	defer client.Close(t.Context())
	err = client.QueryRow(t.Context(), "SELECT current_user").Scan(&name)
	return name, err
}

func TestAPasswordATokenOrAJWTSignsIn(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	keys := filepath.Join(t.TempDir(), "keys.json")
	require.NoError(t, os.WriteFile(keys, fmt.Appendf(nil, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "one", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public)), 0o600))
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
		"iss": "provider", "aud": "flightd", "sub": "urn:cy", "exp": time.Now().Add(time.Hour).Unix(), "padding": strings.Repeat("x", 12_000),
	})
	token.Header["kid"] = "one"
	longJWT, err := token.SignedString(private)
	require.NoError(t, err)
	hash, err := auth.HashPassword("a:password")
	require.NoError(t, err)
	s := startServer(t, Options{Auth: newAuthenticator(t, auth.Options{
		Accounts: map[string]auth.Account{"ann": {PasswordHash: hash}, "bob": {Token: "bobs-token"}, auth.Others: {}},
		JWT:      auth.JWT{Keys: keys, Issuer: "provider", Audience: "flightd"},
	})})
	signIn := func(user, password, database string) (string, error) {
		return whoAmI(t, s.url("", "sslmode=prefer"), func(c *pgx.ConnConfig) { c.User, c.Password, c.Database = user, password, database })
	}
	for _, c := range [][3]string{{"ann", "a:password", "ann"}, {"ann", "bobs-token", "bob"}, {"urn:cy", longJWT, "urn:cy"}} {
		name, err := signIn(c[0], c[1], "HUDI")
		require.NoError(t, err)
		require.Equal(t, c[2], name)
	}
	for _, password := range []string{"", "wrong"} {
		_, err = signIn("ann", password, "hudi")
		requireCode(t, sqlstate.InvalidPassword, err)
	}
	_, err = signIn("bob", "bobs-token", "postgres")
	requireCode(t, sqlstate.InvalidCatalogName, err)
	_, err = signIn("bob", strings.Repeat("x", maxStartupBytes), "hudi")
	requireCode(t, sqlstate.ProgramLimitExceeded, err)
}

func TestTLSAndClientCertificates(t *testing.T) {
	own, trusted := selfSigned(t, "flightd")
	anns, clients := selfSigned(t, "ann")
	s := startServer(t, Options{
		TLS: &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			return &tls.Config{Certificates: []tls.Certificate{own}, ClientCAs: clients, ClientAuth: tls.VerifyClientCertIfGiven, NextProtos: []string{"h2"}}, nil
		}},
		Auth: newAuthenticator(t, auth.Options{Certificates: true, Accounts: map[string]auth.Account{"ann": {}, "bob": {Token: "bobs-token"}}}),
	})
	withCertificate := func(c *pgx.ConnConfig) {
		c.TLSConfig.RootCAs, c.TLSConfig.Certificates = trusted, []tls.Certificate{anns}
	}
	for url, want := range map[string]string{
		s.url("ann", "sslmode=verify-full"):                       "ann",
		s.url("ann", "sslmode=verify-full&sslnegotiation=direct"): "ann",
		s.url("bob:bobs-token", "sslmode=verify-full"):            "bob",
	} {
		name, err := whoAmI(t, url, withCertificate)
		require.NoError(t, err, url)
		require.Equal(t, want, name)
	}
	_, err := whoAmI(t, s.url("bob", "sslmode=verify-full"), withCertificate)
	requireCode(t, sqlstate.InvalidPassword, err)
	for _, mode := range []string{"require", "disable"} {
		_, err = whoAmI(t, s.url("bob:bobs-token", "sslmode="+mode), func(*pgx.ConnConfig) {})
		require.ErrorContains(t, err, "needs a client certificate")
	}
}

// distantListener makes its clients seem to be on another machine.
type (
	distantListener struct{ net.Listener }
	distantSocket   struct{ net.Conn }
)

func (l distantListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	return distantSocket{socket}, err
}

func (distantSocket) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IP{192, 0, 2, 1}} }

func TestOtherMachinesMustUseTLS(t *testing.T) {
	own, _ := selfSigned(t, "flightd")
	for _, insecure := range []bool{false, true} {
		s := startServer(t, Options{TLS: &tls.Config{Certificates: []tls.Certificate{own}}, Insecure: insecure})
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		go func() { _ = s.Serve(distantListener{listener}) }() // It ends with the server.
		s.address = listener.Addr().String()

		_, err = whoAmI(t, s.url("ann", "sslmode=require"), func(*pgx.ConnConfig) {})
		require.NoError(t, err)
		if _, err = whoAmI(t, s.url("ann", "sslmode=disable"), func(*pgx.ConnConfig) {}); insecure {
			require.NoError(t, err)
		} else {
			requireCode(t, sqlstate.InvalidAuthorization, err)
		}
	}
}

func TestAConnectionFollowsItsUsersRights(t *testing.T) {
	bobMayRead := func(tables ...string) auth.Options {
		return auth.Options{Accounts: map[string]auth.Account{"bob": {Token: "bobs-token", Tables: tables}}}
	}
	authenticator := newAuthenticator(t, bobMayRead("trips", "sales.*"))
	reload := func(options auth.Options) {
		apply, err := authenticator.Prepare(options)
		require.NoError(t, err)
		apply()
	}
	client := dial(t, startServer(t, Options{Auth: authenticator}).url("bob:bobs-token", "sslmode=disable"))
	requireAnswers(t, client,
		"FROM types", "42P01 I",
		"DECLARE lost CURSOR WITH HOLD FOR SELECT id FROM trips ORDER BY id; FETCH lost", "DECLARE_CURSOR [1] FETCH_1 I",
		"DECLARE kept CURSOR WITH HOLD FOR SELECT b FROM sales.orders ORDER BY b; FETCH kept", "DECLARE_CURSOR [x] FETCH_1 I",
	)
	reload(bobMayRead("sales.*"))
	requireAnswers(t, client, "FROM trips", "42P01 I", "FETCH lost", "42501 I", "FETCH kept", "[y] FETCH_1 I")
	reload(auth.Options{Accounts: map[string]auth.Account{"bob": {Token: "another-token"}}})
	requireRefused(t, client, sqlstate.InvalidPassword, "SELECT 1")
	require.True(t, client.IsClosed())
}

func TestWhatIsNotOfferedIsDeclined(t *testing.T) {
	socket, err := net.Dial("tcp", startServer(t, Options{}).address)
	require.NoError(t, err)
	defer socket.Close()
	frontend := pgproto3.NewFrontend(socket, socket)
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		frontend.Send(request)
		require.NoError(t, frontend.Flush())
		answer, err := io.ReadAll(io.LimitReader(socket, 1))
		require.NoError(t, err)
		require.Equal(t, "N", string(answer))
	}
	frontend.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion32, Parameters: map[string]string{"user": "ann", "_pq_.new": "on"}})
	require.NoError(t, frontend.Flush())
	for _, want := range []pgproto3.BackendMessage{
		&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: []string{"_pq_.new"}}, &pgproto3.AuthenticationOk{},
	} {
		got, err := frontend.Receive()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}
