package flight

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
)

// healthService is the prefix of the health check's methods. They need no credentials, since load balancers send none.
const healthService = "/grpc.health.v1.Health/"

type userKey struct{}

// userOf returns who is making a call.
func userOf(ctx context.Context) auth.User { return ctx.Value(userKey{}).(auth.User) }

// header returns the last value of a call's header, or "".
func header(ctx context.Context, name string) string {
	values := metadata.ValueFromIncomingContext(ctx, name)
	if len(values) == 0 {
		return ""
	}
	return strings.TrimSpace(values[len(values)-1])
}

func (s *service) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	err = s.intercept(ctx, info.FullMethod, func(ctx context.Context) (err error) {
		response, err = handler(ctx, request)
		return err
	})
	return response, err
}

func (s *service) interceptStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return s.intercept(stream.Context(), info.FullMethod, func(ctx context.Context) error {
		return handler(server, streamWithContext{stream, ctx})
	})
}

type streamWithContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s streamWithContext) Context() context.Context { return s.ctx }

// intercept wraps every call. It authenticates the caller, turns a panic into an error, and converts the error to a
// gRPC status.
func (s *service) intercept(ctx context.Context, method string, call func(context.Context) error) (err error) {
	defer func() { err = statusOf(err) }()
	defer fault.Recover(&err)
	if strings.HasPrefix(method, healthService) {
		ctx, cancel := s.untilDraining(ctx)
		defer cancel()
		return call(ctx)
	}
	if s.draining.Err() != nil {
		return admission.ErrDraining
	}
	user := auth.Anonymous
	if s.options.Auth != nil {
		if user, err = s.options.Auth.Authenticate(ctx, callerOf(ctx)); err != nil {
			return err
		}
	}
	ctx, cancel := interruptible(ctx, s.stopping, admission.ErrDraining)
	defer cancel()
	return call(context.WithValue(ctx, userKey{}, user))
}

func callerOf(ctx context.Context) auth.Caller {
	caller := auth.Caller{Authorization: header(ctx, "authorization")}
	if client, ok := peer.FromContext(ctx); ok {
		caller.Address = fmt.Sprint(client.Addr)
		if info, ok := client.AuthInfo.(credentials.TLSInfo); ok {
			caller.TLS = &info.State
		}
	}
	return caller
}

// Handshake exchanges the credentials in a call's header for a bearer token. A server without authentication returns
// one too, because clients that were given a password fail without it.
func (s *service) Handshake(stream pb.FlightService_HandshakeServer) error {
	token := auth.Anonymous.Name
	if s.options.Auth != nil {
		token = s.options.Auth.Session(userOf(stream.Context()))
	}
	if err := stream.SendHeader(metadata.Pairs("authorization", "Bearer "+token)); err != nil {
		return err
	}
	// Clients fail if the call ends before they have written their side of it.
	if _, err := stream.Recv(); err == nil {
		return stream.Send(&pb.HandshakeResponse{})
	}
	return nil
}
