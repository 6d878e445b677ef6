package postgres

import (
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"
)

func encoded(t testing.TB, messages ...pgproto3.FrontendMessage) (stream []byte) {
	for _, message := range messages {
		var err error
		stream, err = message.Encode(stream)
		require.NoError(t, err)
	}
	return stream
}

// FuzzClient sends any bytes, before or after signing in. The server must answer in whole messages, none of which reports a bug.
func FuzzClient(f *testing.F) {
	startup := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann", "options": "-c statement_timeout=200"}}
	f.Add(false, []byte("GET / HTTP/1.1\r\n\r\n"))
	f.Add(false, encoded(f, startup, &pgproto3.PasswordMessage{}, &pgproto3.FunctionCall{}, &pgproto3.CopyDone{}))
	f.Add(true, []byte("Q\x7f\xff\xff\xff"))
	for _, sql := range []string{
		"BEGIN; DECLARE c BINARY CURSOR WITH HOLD FOR FROM types; FETCH 2 IN c; SAVEPOINT s; MOVE ALL c; ROLLBACK TO s; CLOSE c; END",
		`COPY types (id, deep) TO STDOUT WITH (FORMAT csv, DELIMITER E'\x7c', FORCE_QUOTE *); COPY BINARY types TO STDOUT`,
		"SET LOCAL TIME ZONE -3.5; SELECT set_config('search_path', '', true); SHOW ALL; DISCARD ALL",
	} {
		f.Add(true, encoded(f, &pgproto3.Query{String: sql}))
	}
	for _, oid := range []uint32{0, pgtype.NumericOID, pgtype.TimestamptzOID, pgtype.IntervalOID, pgtype.Int4ArrayOID, pgtype.UUIDOID, pgtype.JSONBOID} {
		for format, value := range []string{"{1,2}", "\x00\x01\x00\x00\x00\x00\x00\x00"} {
			f.Add(true, encoded(f,
				&pgproto3.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{oid}}, &pgproto3.Describe{ObjectType: 'S'},
				&pgproto3.Bind{Parameters: [][]byte{[]byte(value)}, ParameterFormatCodes: []int16{int16(format)}, ResultFormatCodes: []int16{1}},
				&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Execute{}, &pgproto3.Close{ObjectType: 'P'}, &pgproto3.Sync{}))
		}
	}
	s := startServer(f, Options{})
	f.Fuzz(func(t *testing.T, signedIn bool, stream []byte) {
		socket, err := net.Dial("tcp", s.address)
		require.NoError(t, err)
		defer socket.Close()
		if signedIn {
			stream = append(encoded(t, startup), stream...)
		}
		// The server hangs up at Terminate. If that is taken for the rest of a message, or the result has no end, the deadline does.
		require.NoError(t, socket.SetDeadline(time.Now().Add(time.Second)))
		_, _ = socket.Write(append(stream, encoded(t, &pgproto3.Sync{}, &pgproto3.Terminate{})...))
		for frontend := pgproto3.NewFrontend(socket, io.Discard); ; {
			message, err := frontend.Receive()
			if _, broken := errors.AsType[net.Error](err); broken || errors.Is(err, io.ErrUnexpectedEOF) || err != nil && !signedIn {
				return
			}
			require.NoError(t, err)
			if refusal, ok := message.(*pgproto3.ErrorResponse); ok {
				require.NotContains(t, refusal.Message, "internal error")
			}
		}
	})
}
