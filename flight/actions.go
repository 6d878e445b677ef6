package flight

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"hudiflight/internal/fault"
)

// An action is one kind of DoAction call.
type action struct {
	description string
	do          actionHandler
}

// An actionHandler returns the body of an action's one result, or nil for none.
type actionHandler func(s *service, ctx context.Context, body []byte) ([]byte, error)

// actions holds the supported actions, keyed by the type that a client sends.
var actions = map[string]action{
	"CreatePreparedStatement":     {"Prepares a query.", sqlAction((*service).prepareSQL)},
	"CreatePreparedSubstraitPlan": {"Prepares a Substrait plan.", sqlAction((*service).prepareSubstrait)},
	"ClosePreparedStatement":      {"Frees a prepared statement.", sqlAction((*service).closePrepared)},
	"BeginTransaction":            {"Has no effect: each query reads the latest commits.", sqlAction((*service).beginTransaction)},
	"EndTransaction":              {"Has no effect.", sqlAction((*service).endTransaction)},
	"CancelQuery":                 {"Stops a query, for older clients.", sqlAction((*service).cancelQuery)},
	"CancelFlightInfo":            {"Stops a query.", flightAction((*service).cancelFlightInfo)},
	"SetSessionOptions":           {"Sets the catalog, the schema, the dialect and the time zone.", flightAction((*service).setSessionOptions)},
	"GetSessionOptions":           {"Returns the catalog, the schema, the dialect and the time zone.", flightAction((*service).getSessionOptions)},
	"CloseSession":                {"Forgets the session's options and temporary tables.", flightAction((*service).closeSession)},
}

// DoAction runs one of the actions.
func (s *service) DoAction(request *pb.Action, stream pb.FlightService_DoActionServer) error {
	found, ok := actions[request.Type]
	if !ok {
		return fault.Unsupported("there is no action %q; ListActions names those there are", request.Type)
	}
	body, err := found.do(s, stream.Context(), request.Body)
	if err != nil || body == nil {
		return err
	}
	return stream.Send(&pb.Result{Body: body})
}

// ListActions names the actions.
func (s *service) ListActions(_ *pb.Empty, stream pb.FlightService_ListActionsServer) error {
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		if err := stream.Send(&pb.ActionType{Type: name, Description: actions[name].description}); err != nil {
			return err
		}
	}
	return nil
}

// flightAction adapts a handler of Flight's own actions, whose bodies are bare messages.
func flightAction[R proto.Message](handle func(*service, context.Context, R) (proto.Message, error)) actionHandler {
	return messageAction(handle, proto.Unmarshal, proto.Marshal)
}

// sqlAction adapts a handler of Flight SQL's actions, whose bodies are wrapped in an Any.
func sqlAction[R proto.Message](handle func(*service, context.Context, R) (proto.Message, error)) actionHandler {
	return messageAction(handle, func(body []byte, request proto.Message) error {
		var packed anypb.Any
		if err := proto.Unmarshal(body, &packed); err != nil {
			return err
		}
		return packed.UnmarshalTo(request)
	}, pack)
}

func messageAction[R proto.Message](
	handle func(*service, context.Context, R) (proto.Message, error),
	decode func([]byte, proto.Message) error,
	encode func(proto.Message) ([]byte, error),
) actionHandler {
	return func(s *service, ctx context.Context, body []byte) ([]byte, error) {
		var request R
		request = request.ProtoReflect().New().Interface().(R)
		if err := decode(body, request); err != nil {
			return nil, fault.Invalid("the action's body is not a %s: %w", proto.MessageName(request), err)
		}
		response, err := handle(s, ctx, request)
		if err != nil || response == nil {
			return nil, err
		}
		return encode(response)
	}
}

// beginTransaction serves drivers that turn autocommit off. flightd writes nothing and each query reads the latest
// commits, so a transaction needs no state.
func (s *service) beginTransaction(context.Context, *pb.ActionBeginTransactionRequest) (proto.Message, error) {
	return &pb.ActionBeginTransactionResult{TransactionId: []byte(rand.Text())}, nil
}

func (s *service) endTransaction(context.Context, *pb.ActionEndTransactionRequest) (proto.Message, error) {
	return nil, nil
}

func (s *service) cancelFlightInfo(ctx context.Context, request *pb.CancelFlightInfoRequest) (proto.Message, error) {
	cancelled, err := s.cancel(ctx, request.Info)
	if !cancelled {
		return &pb.CancelFlightInfoResult{Status: pb.CancelStatus_CANCEL_STATUS_NOT_CANCELLABLE}, err
	}
	return &pb.CancelFlightInfoResult{Status: pb.CancelStatus_CANCEL_STATUS_CANCELLED}, nil
}

//nolint:staticcheck // Drivers still send the deprecated form.
func (s *service) cancelQuery(ctx context.Context, request *pb.ActionCancelQueryRequest) (proto.Message, error) {
	var info pb.FlightInfo
	if err := proto.Unmarshal(request.Info, &info); err != nil {
		return nil, fault.Invalid("the request holds no FlightInfo: %w", err)
	}
	cancelled, err := s.cancel(ctx, &info)
	if !cancelled {
		return &pb.ActionCancelQueryResult{Result: pb.ActionCancelQueryResult_CANCEL_RESULT_NOT_CANCELLABLE}, err
	}
	return &pb.ActionCancelQueryResult{Result: pb.ActionCancelQueryResult_CANCEL_RESULT_CANCELLED}, nil
}
