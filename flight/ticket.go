package flight

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/types/known/timestamppb"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/session"
)

// A query's ticket is a TicketStatementQuery, whose handle is one of
//
//	'h' | the ID of a result that this server holds
//	's' | HMAC-SHA256 (32 bytes) | expiry (8 bytes, big-endian Unix milliseconds) | a part from planner.Plan.Split
//
// Both are good only for the user who was given them.
const (
	heldTicket   = 'h'
	signedTicket = 's'
	expiryBytes  = 8
)

const (
	// endpointsHeader asks for a parallel read, in up to so many signed tickets.
	endpointsHeader = "flightd-endpoints"
	maxEndpoints    = 1024
)

var (
	errForeignTicket = fault.Invalid("this is not one of flightd's tickets; get one from GetFlightInfo")
	errForgedTicket  = fault.Forbidden("this ticket is not allowed: it was altered, is another user's, or was signed with another ticket key")
	errUnknownTicket = fault.NotFound("the ticket has expired, was cancelled, or is another user's or another server's; run the query again")
)

// newResults keeps a few results that have been read, for clients that retry.
func newResults(lifetime time.Duration) *handles[*result] {
	return &handles[*result]{
		kind: "results", advice: "bind fewer parameters at once", limit: 4096, maxSpent: 64,
		lifetime: lifetime, shelves: map[string]*shelf[*result]{},
	}
}

// endpoints returns the tickets that together give a result's rows. They name
// no location: the address that the client used is the only one known to work.
func (s *service) endpoints(ctx context.Context, r *result) ([]*pb.FlightEndpoint, error) {
	expires := time.Now().Add(s.options.TicketLifetime)
	tickets, err := s.issue(ctx, r, expires)
	if err != nil {
		return nil, err
	}
	endpoints := make([]*pb.FlightEndpoint, len(tickets))
	for i, handle := range tickets {
		ticket, err := pack(&pb.TicketStatementQuery{StatementHandle: handle})
		if err != nil {
			return nil, err
		}
		endpoints[i] = &pb.FlightEndpoint{Ticket: &pb.Ticket{Ticket: ticket}, ExpirationTime: timestamppb.New(expires)}
	}
	return endpoints, nil
}

func (s *service) issue(ctx context.Context, r *result, expires time.Time) ([][]byte, error) {
	user, wanted := userOf(ctx), header(ctx, endpointsHeader)
	n, err := strconv.Atoi(wanted)
	if wanted != "" && (err != nil || n < 1 || n > maxEndpoints) {
		return nil, fault.Invalid("the header %s must be a number from 1 to %d, not %q", endpointsHeader, maxEndpoints, wanted)
	}
	if wanted == "" || !r.CanSplit() {
		id, err := s.results.add(user.Name, r, r.bytes)
		return [][]byte{append([]byte{heldTicket}, id...)}, err
	}
	parts, err := s.session(ctx).Split(ctx, r.Result, n)
	expiry := binary.BigEndian.AppendUint64(nil, uint64(expires.UnixMilli()))
	for i, part := range parts {
		parts[i] = slices.Concat([]byte{signedTicket}, s.sign(user.Name, expiry, part), expiry, part)
	}
	return parts, err
}

func (s *service) sign(user string, expiry, part []byte) []byte {
	mac := hmac.New(sha256.New, s.options.TicketKey)
	// The label keeps these signatures apart from others made with the same key.
	mac.Write([]byte("flightd ticket for " + strconv.Quote(user)))
	mac.Write(expiry)
	mac.Write(part)
	return mac.Sum(nil)
}

// redeem streams the rows of a ticket's handle.
func (s *service) redeem(ctx context.Context, handle []byte, out *sender) error {
	id, held := heldID(handle)
	if !held {
		part, err := s.resume(ctx, handle)
		if err != nil {
			return err
		}
		return s.run(ctx, newResult(part), out)
	}
	user := userOf(ctx).Name
	r, ok := s.results.get(user, id)
	if !ok {
		return errUnknownTicket
	}
	defer s.results.spend(user, id)
	return s.run(ctx, r, out)
}

func heldID(handle []byte) (id string, ok bool) {
	if len(handle) == 0 || handle[0] != heldTicket {
		return "", false
	}
	return string(handle[1:]), true
}

// resume returns the result of a signed ticket.
func (s *service) resume(ctx context.Context, handle []byte) (session.Result, error) {
	if len(handle) < 1+sha256.Size+expiryBytes || handle[0] != signedTicket {
		return session.Result{}, errForeignTicket
	}
	user := userOf(ctx)
	signature, signed := handle[1:][:sha256.Size], handle[1+sha256.Size:]
	expiry, part := signed[:expiryBytes], signed[expiryBytes:]
	if !hmac.Equal(signature, s.sign(user.Name, expiry, part)) {
		return session.Result{}, errForgedTicket
	}
	if expires := time.UnixMilli(int64(binary.BigEndian.Uint64(expiry))); time.Now().After(expires) {
		return session.Result{}, fault.NotFound("the ticket expired at %s; run the query again", expires.UTC().Format(time.RFC3339))
	}
	return s.session(ctx).Resume(ctx, part)
}

// cancel stops the streams of a held result, and forgets it. Other tickets are
// good anywhere, so only hanging up stops their work.
func (s *service) cancel(ctx context.Context, info *pb.FlightInfo) (cancelled bool, err error) {
	if len(info.GetEndpoint()) == 0 {
		return false, fault.Invalid("there is nothing to cancel: send the FlightInfo that the query returned")
	}
	command, _ := unpack(info.Endpoint[0].GetTicket().GetTicket())
	ticket, _ := command.(*pb.TicketStatementQuery)
	id, held := heldID(ticket.GetStatementHandle())
	if !held {
		return false, nil
	}
	user := userOf(ctx).Name
	r, ok := s.results.get(user, id)
	if !ok {
		return false, errUnknownTicket
	}
	s.results.remove(user, id)
	r.cancel()
	return true, nil
}
