package flight

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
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
//	's' | HMAC-SHA256 (32 bytes) | expiry (8 bytes, big-endian Unix milliseconds) | a part from session.Session.Split
//
// Both are valid only for the user to whom they were issued, and while that user has the rights that the query needs.
const (
	localTicket  = 'h'
	signedTicket = 's'
	expiryBytes  = 8
)

const (
	// endpointsHeader asks for a parallel read. Its value is the most signed tickets to return.
	endpointsHeader = "flightd-endpoints"
	maxEndpoints    = 1024
)

var (
	errForeignTicket = fault.Invalid("this is not one of flightd's tickets; get one from GetFlightInfo")
	errForgedTicket  = fault.Forbidden("this ticket is not allowed: it was altered, is another user's, or was signed with another ticket key")
	errUnknownTicket = fault.NotFound("the ticket has expired, was cancelled, or is another user's or another server's; run the query again")
)

// newResults returns the store of planned queries. It keeps a few that have already been read, for clients that retry.
func newResults(options Options) *handles[*result] {
	return &handles[*result]{
		kind: "results", advice: "bind fewer parameters at once", limit: 4096, maxUsed: 64,
		maxBytes: options.MaxHeldBytes, lifetime: options.TicketLifetime, byUser: map[string]*userHandles[*result]{},
	}
}

// endpoints returns the tickets that together give a result's rows. They carry no location, which tells the client to
// reuse its connection: that address is the only one known to be reachable.
func (s *service) endpoints(ctx context.Context, r *result) ([]*pb.FlightEndpoint, error) {
	expires := time.Now().Add(s.options.TicketLifetime)
	tickets, err := s.issueTickets(ctx, r, expires)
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

func (s *service) issueTickets(ctx context.Context, r *result, expires time.Time) ([][]byte, error) {
	user, wanted := userOf(ctx), header(ctx, endpointsHeader)
	n, err := strconv.Atoi(wanted)
	if wanted != "" && (err != nil || n < 1 || n > maxEndpoints) {
		return nil, fault.Invalid("the header %s must be a number from 1 to %d, not %q", endpointsHeader, maxEndpoints, wanted)
	}
	if wanted == "" || !r.CanSplit() {
		id, err := s.results.add(user.Name, r, r.bytes)
		time.AfterFunc(shelveAfter, func() { s.shelve(user.Name, id) })
		return [][]byte{append([]byte{localTicket}, id...)}, err
	}
	parts, err := s.session(ctx).Split(ctx, r.Result, n)
	expiry := binary.BigEndian.AppendUint64(nil, uint64(expires.UnixMilli()))
	for i, part := range parts {
		parts[i] = slices.Concat([]byte{signedTicket}, s.sign(user.Name, expiry, part), expiry, part)
	}
	return parts, err
}

// SetTicketKey replaces [Options.TicketKey], which ends the signed tickets that have been issued. Empty is a random key.
func (s *Server) SetTicketKey(key []byte) {
	if len(key) == 0 {
		key = []byte(rand.Text())
	}
	s.service.ticketKey.Store(&key)
}

func (s *service) sign(user string, expiry, part []byte) []byte {
	mac := hmac.New(sha256.New, *s.ticketKey.Load())
	// The label keeps these signatures apart from others made with the same key.
	mac.Write([]byte("flightd ticket for " + strconv.Quote(user)))
	mac.Write(expiry)
	mac.Write(part)
	return mac.Sum(nil)
}

// streamTicket streams the rows of the handle inside a ticket.
func (s *service) streamTicket(ctx context.Context, handle []byte, out *sender) error {
	id, local := localID(handle)
	if !local {
		part, err := s.resumeSigned(ctx, handle)
		if err != nil {
			return err
		}
		return s.run(ctx, newResult(ctx, part), out)
	}
	user := userOf(ctx).Name
	r, ok := s.results.get(user, id)
	if !ok {
		return errUnknownTicket
	}
	defer func() { s.results.markUsed(user, id, r.Size()) }()
	ready, err := s.unshelve(ctx, r)
	if err != nil {
		return err
	}
	return s.run(ctx, ready, out)
}

func localID(handle []byte) (id string, ok bool) {
	if len(handle) == 0 || handle[0] != localTicket {
		return "", false
	}
	return string(handle[1:]), true
}

// resumeSigned verifies a signed ticket, and returns the part of a query that it describes.
func (s *service) resumeSigned(ctx context.Context, handle []byte) (session.Result, error) {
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

// cancel stops the streams of a result that this server holds, and forgets it. A signed ticket may be running at any
// replica, so a client can stop it only by hanging up.
func (s *service) cancel(ctx context.Context, info *pb.FlightInfo) (cancelled bool, err error) {
	if len(info.GetEndpoint()) == 0 {
		return false, fault.Invalid("there is nothing to cancel: send the FlightInfo that the query returned")
	}
	command, _ := unpack(info.Endpoint[0].GetTicket().GetTicket())
	ticket, _ := command.(*pb.TicketStatementQuery)
	id, local := localID(ticket.GetStatementHandle())
	if !local {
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
