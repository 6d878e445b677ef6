package flight

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"

	"hudiflight/internal/server/auth"
)

func (s *testServer) signIn(t *testing.T) (ann, bob context.Context) {
	ann, err := s.Client.Client.AuthenticateBasicToken(t.Context(), "ann", annPassword)
	require.NoError(t, err)
	return ann, withHeader(t.Context(), "authorization", "Bearer "+bobToken)
}

func TestEveryCallButHealthNeedsCredentials(t *testing.T) {
	s, ctx := startSample(t, Options{Auth: accounts(t)}), t.Context()
	connection := s.dial(t)
	for _, method := range s.server.grpc.GetServiceInfo()[pb.FlightService_ServiceDesc.ServiceName].Methods {
		stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+pb.FlightService_ServiceDesc.ServiceName+"/"+method.Name)
		require.NoError(t, err)
		_ = stream.SendMsg(&pb.Empty{}) // The refusal may come first.
		requireStatus(t, stream.RecvMsg(&pb.Empty{}), codes.Unauthenticated, "password")
	}
	_, err := s.Client.Client.AuthenticateBasicToken(ctx, "ann", "wrong")
	requireStatus(t, err, codes.Unauthenticated, "wrong user name")

	state, err := grpc_health_v1.NewHealthClient(connection).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	assert.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, state.Status)
}

func TestAnOpenServerTakesAnyPassword(t *testing.T) {
	s := startSample(t, Options{})
	ctx, _ := s.signIn(t)
	assert.Equal(t, []string{"1"}, s.reader(ctx, t)(s.Execute(ctx, "SELECT 1")).column(0))
}

func TestTablesOffTheAllowListDoNotExist(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	ann, bob := s.signIn(t)
	read := s.reader(bob, t)
	assert.Equal(t, []string{"sales", "sales"}, read(s.GetTables(bob, &flightsql.GetTablesOpts{IncludeSchema: true})).column(1))
	assert.Empty(t, read(s.GetPrimaryKeys(bob, flightsql.TableRef{Table: "types"})).rows())
	_, paths := s.listFlights(bob, t, "")
	assert.Equal(t, []string{"sales.orders", "sales.trips"}, paths)
	assert.Len(t, read(s.Execute(bob, "SELECT * FROM sales.orders")).rows(), 2)

	annsFlights, _ := s.listFlights(ann, t, "types")
	for name, call := range map[string]func() (any, error){
		"statement":     func() (any, error) { return s.Execute(bob, "SELECT * FROM types") },
		"schema":        func() (any, error) { return s.GetExecuteSchema(bob, "SELECT * FROM types") },
		"prepared":      func() (any, error) { return s.Prepare(bob, "SELECT * FROM types") },
		"Substrait":     func() (any, error) { return s.ExecuteSubstrait(bob, readPlan("types")) },
		"path":          func() (any, error) { return s.Client.Client.GetFlightInfo(bob, pathOf("types")) },
		"listed ticket": func() (any, error) { return s.fetch(bob, annsFlights[0].Endpoint...) },
	} {
		t.Run(name, func(t *testing.T) {
			_, err := call()
			requireStatus(t, err, codes.NotFound, "types")
		})
	}
}

func TestHandlesAndTicketsAreTheirUsers(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	ann, bob := s.signIn(t)
	const sql = "SELECT b FROM sales.orders"
	prepared, err := s.Prepare(ann, sql)
	require.NoError(t, err)
	_, err = prepared.Execute(bob)
	requireStatus(t, err, codes.NotFound, "another user's")
	require.NoError(t, flightsql.NewPreparedStatement(s.Client, prepared.Handle()).Close(bob))

	held, err := prepared.Execute(ann)
	require.NoError(t, err)
	_, err = s.fetch(bob, held.Endpoint...)
	requireStatus(t, err, codes.NotFound, "another user's")
	_, err = s.CancelFlightInfo(bob, &pb.CancelFlightInfoRequest{Info: held})
	requireStatus(t, err, codes.NotFound, "another user's")
	assert.Len(t, s.reader(ann, t)(held, nil).rows(), 2)

	signed, err := s.Execute(withHeader(ann, endpointsHeader, "2"), sql)
	require.NoError(t, err)
	_, err = s.fetch(bob, signed.Endpoint...)
	requireStatus(t, err, codes.PermissionDenied, "another user's")
	assert.Len(t, s.reader(ann, t)(signed, nil).rows(), 2)
}

func TestAClientCertificateNamesTheUser(t *testing.T) {
	// One certificate is the server's, bob's and their authority.
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "bob"}, DNSNames: []string{"flightd"}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	parsed, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	trusted, identity := x509.NewCertPool(), []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}
	trusted.AddCert(parsed)

	users, err := auth.New(t.Context(), auth.Options{Certificates: true, Accounts: map[string]auth.Account{"bob": {Tables: []string{"types"}}}})
	require.NoError(t, err)
	s := startSample(t, Options{Auth: users, TLS: &tls.Config{Certificates: identity, ClientCAs: trusted, ClientAuth: tls.VerifyClientCertIfGiven}})
	listTables := func(certificates []tls.Certificate) (answer, error) {
		secure := credentials.NewTLS(&tls.Config{ServerName: "flightd", RootCAs: trusted, Certificates: certificates})
		client, err := flightsql.NewClient(s.address, nil, nil, grpc.WithTransportCredentials(secure))
		require.NoError(t, err)
		defer client.Close()
		return (&testServer{Client: client}).query(t.Context(), "SELECT table_name FROM information_schema.tables")
	}
	got, err := listTables(identity)
	require.NoError(t, err)
	assert.Equal(t, []string{"types"}, got.column(0))
	_, err = listTables(nil)
	requireStatus(t, err, codes.Unauthenticated, "client certificate")
}
