package flight

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/protobuf/proto"

	"hudiflight/catalog"
)

// A session's only state is its default schema, which is searched first for unqualified names. The schema is kept in a
// cookie, so it works at every replica. For clients that ignore cookies, as ADBC does by default, the server also
// remembers it with the connection.
const (
	schemaCookie = "flightd_schema"
	// schemaHeader gives the schema of a client that has set none.
	schemaHeader = "flightd-schema"

	catalogOption, schemaOption = "catalog", "schema"
)

// sessionSchema returns the caller's schema, or "" if it has chosen none.
func sessionSchema(ctx context.Context) string {
	user, remembered := userOf(ctx).Name, connectionSchemas(ctx)
	if lines := metadata.ValueFromIncomingContext(ctx, "cookie"); len(lines) > 0 {
		request := http.Request{Header: http.Header{"Cookie": lines}}
		if cookie, err := request.Cookie(schemaCookie); err == nil {
			// This client returns cookies. Forget the connection's copy, since a proxy may share the connection with
			// other clients.
			remembered.Delete(user)
			schema, _ := url.QueryUnescape(cookie.Value)
			return cmp.Or(schema, header(ctx, schemaHeader))
		}
	}
	if schema, ok := remembered.Load(user); ok {
		return schema.(string)
	}
	return header(ctx, schemaHeader)
}

func setSessionSchema(ctx context.Context, schema string) error {
	cookie := http.Cookie{Name: schemaCookie, Value: url.QueryEscape(schema)}
	if schema == "" {
		connectionSchemas(ctx).Delete(userOf(ctx).Name)
		cookie.MaxAge = -1
	} else {
		connectionSchemas(ctx).Store(userOf(ctx).Name, schema)
	}
	return grpc.SetHeader(ctx, metadata.Pairs("set-cookie", cookie.String()))
}

func (s *service) setSessionOptions(ctx context.Context, request *pb.SetSessionOptionsRequest) (proto.Message, error) {
	refused := map[string]*pb.SetSessionOptionsResult_Error{}
	for name, value := range request.SessionOptions {
		// An option without a value, or with an empty one, goes back to its default.
		_, isText := value.GetOptionValue().(*pb.SessionOptionValue_StringValue)
		text, valid := value.GetStringValue(), isText || value.GetOptionValue() == nil
		var err error
		switch strings.ToLower(name) {
		case catalogOption:
			valid = valid && (text == "" || strings.EqualFold(text, catalog.Database))
		case schemaOption:
			if valid {
				valid, err = s.chooseSchema(ctx, text)
			}
		default:
			refused[name] = &pb.SetSessionOptionsResult_Error{Value: pb.SetSessionOptionsResult_INVALID_NAME}
			continue
		}
		if err != nil {
			return nil, err
		} else if !valid {
			refused[name] = &pb.SetSessionOptionsResult_Error{Value: pb.SetSessionOptionsResult_INVALID_VALUE}
		}
	}
	return &pb.SetSessionOptionsResult{Errors: refused}, nil
}

func (s *service) chooseSchema(ctx context.Context, name string) (exists bool, err error) {
	if name != "" {
		schemas, err := s.visibleSchemas(ctx)
		at := slices.IndexFunc(schemas, func(schema string) bool { return strings.EqualFold(schema, name) })
		if at < 0 {
			return false, err
		}
		name = schemas[at]
	}
	return true, setSessionSchema(ctx, name)
}

func (s *service) getSessionOptions(ctx context.Context, _ *pb.GetSessionOptionsRequest) (proto.Message, error) {
	text := func(value string) *pb.SessionOptionValue {
		return &pb.SessionOptionValue{OptionValue: &pb.SessionOptionValue_StringValue{StringValue: value}}
	}
	return &pb.GetSessionOptionsResult{SessionOptions: map[string]*pb.SessionOptionValue{
		catalogOption: text(catalog.Database),
		schemaOption:  text(cmp.Or(sessionSchema(ctx), catalog.DefaultSchema)),
	}}, nil
}

func (s *service) closeSession(ctx context.Context, _ *pb.CloseSessionRequest) (proto.Message, error) {
	return &pb.CloseSessionResult{Status: pb.CloseSessionResult_CLOSED}, setSessionSchema(ctx, "")
}

// connectionSchemas returns the schemas chosen on a call's connection, by user.
func connectionSchemas(ctx context.Context) *sync.Map {
	return ctx.Value(connectionTagger{}).(*sync.Map)
}

// connectionTagger gives each connection its map. gRPC has no other hook for that.
type connectionTagger struct{}

func (t connectionTagger) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, t, new(sync.Map))
}
func (connectionTagger) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connectionTagger) HandleConn(context.Context, stats.ConnStats)                     {}
func (connectionTagger) HandleRPC(context.Context, stats.RPCStats)                       {}
