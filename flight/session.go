package flight

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/session"
	"hudiflight/planner"
)

// Each setting of a session is an option of its own name. What a session has chosen is kept in cookies, such as
// flightd_schema, so it works at every replica. For clients that ignore cookies, as ADBC does by default, the server
// also remembers it with the connection. A header, such as flightd-schema, gives a value that the session has not chosen.
const (
	cookiePrefix, headerPrefix = "flightd_", "flightd-"
	// stampCookie is new after each change.
	stampCookie = cookiePrefix + "stamp"

	catalogOption = "catalog"
	// airportHeader comes with every call of DuckDB's Airport extension.
	airportHeader = "airport-user-agent"
)

// session returns the session of the user who is making a call.
func (s *service) session(ctx context.Context) session.Session {
	asked := session.StateOf(func(setting session.Setting) string { return header(ctx, headerPrefix+setting.String()) })
	if asked[session.Dialect] == "" && header(ctx, airportHeader) != "" {
		asked[session.Dialect] = planner.DuckDB.String()
	}
	return session.Session{
		Planner: s.planner, Tables: s.tables, Queries: s.options.Queries, User: userOf(ctx),
		Chosen: chosenState(ctx), Asked: asked, Dialect: s.options.Dialect, Uploads: s.uploads(ctx),
	}
}

// A lastChange is what a connection remembers of a user's session.
type lastChange struct {
	state session.State
	// replaces is the stamp that the client had before, if any.
	replaces string
}

func chosenState(ctx context.Context) session.State {
	user, changes := userOf(ctx).Name, &connectionOf(ctx).changes
	known, _ := changes.Load(user)
	last, _ := known.(lastChange)
	inCookies, stamp := returnedCookies(ctx)
	// Go's client, and so ADBC, now and then loses the cookies that come with a stream, and goes on sending the old ones.
	if stamp == "" && inCookies == (session.State{}) || stamp != "" && stamp == last.replaces {
		return last.state
	}
	// This client returns cookies. Forget the connection's copy, since a proxy may share the connection with other clients.
	changes.CompareAndDelete(user, known)
	return inCookies
}

func returnedCookies(ctx context.Context) (state session.State, stamp string) {
	state = session.StateOf(func(setting session.Setting) string { return returnedCookie(ctx, cookiePrefix+setting.String()) })
	return state, returnedCookie(ctx, stampCookie)
}

func returnedCookie(ctx context.Context, name string) (text string) {
	if lines := metadata.ValueFromIncomingContext(ctx, "cookie"); lines != nil {
		if cookie, err := (&http.Request{Header: http.Header{"Cookie": lines}}).Cookie(name); err == nil {
			text, _ = url.QueryUnescape(cookie.Value) // One that flightd did not write counts as absent.
		}
	}
	return text
}

// keepState has the caller's later calls find a state.
func keepState(ctx context.Context, state session.State) error {
	_, stamp := returnedCookies(ctx)
	connectionOf(ctx).changes.Store(userOf(ctx).Name, lastChange{state, stamp})
	cookies := metadata.Pairs("set-cookie", (&http.Cookie{Name: stampCookie, Value: rand.Text()}).String())
	for setting, value := range state.All() {
		cookie := http.Cookie{Name: cookiePrefix + setting.String(), Value: url.QueryEscape(value)}
		if value == "" {
			cookie.MaxAge = -1
		}
		cookies.Append("set-cookie", cookie.String())
	}
	return grpc.SetHeader(ctx, cookies)
}

func (s *service) setSessionOptions(ctx context.Context, request *pb.SetSessionOptionsRequest) (proto.Message, error) {
	current, refused := s.session(ctx), map[string]*pb.SetSessionOptionsResult_Error{}
	for name, value := range request.SessionOptions {
		// An option without a value, or with an empty one, goes back to its default.
		_, isText := value.GetOptionValue().(*pb.SessionOptionValue_StringValue)
		text, valid := value.GetStringValue(), isText || value.GetOptionValue() == nil
		switch setting, known := session.SettingNamed(name); {
		case strings.EqualFold(name, catalogOption):
			valid = valid && (text == "" || strings.EqualFold(text, catalog.Database))
		case !known:
			refused[name] = &pb.SetSessionOptionsResult_Error{Value: pb.SetSessionOptionsResult_INVALID_NAME}
			continue
		case valid:
			err := current.Choose(ctx, setting, text)
			if valid = err == nil; !valid && !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
		}
		if !valid {
			refused[name] = &pb.SetSessionOptionsResult_Error{Value: pb.SetSessionOptionsResult_INVALID_VALUE}
		}
	}
	return &pb.SetSessionOptionsResult{Errors: refused}, keepState(ctx, current.Chosen)
}

func (s *service) getSessionOptions(ctx context.Context, _ *pb.GetSessionOptionsRequest) (proto.Message, error) {
	text := func(value string) *pb.SessionOptionValue {
		return &pb.SessionOptionValue{OptionValue: &pb.SessionOptionValue_StringValue{StringValue: value}}
	}
	options := map[string]*pb.SessionOptionValue{catalogOption: text(catalog.Database)}
	for setting, value := range s.session(ctx).State().All() {
		options[setting.String()] = text(value)
	}
	return &pb.GetSessionOptionsResult{SessionOptions: options}, nil
}

func (s *service) closeSession(ctx context.Context, _ *pb.CloseSessionRequest) (proto.Message, error) {
	if tables := s.uploads(ctx); tables != nil {
		tables.Close()
	}
	return &pb.CloseSessionResult{Status: pb.CloseSessionResult_CLOSED}, keepState(ctx, session.State{})
}
