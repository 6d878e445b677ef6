// Package sasl signs in to a Thrift service by Kerberos. Go's Thrift library has no SASL transport, and the
// others that there are need cgo.
//
// In the negotiation, a message is a status byte, a length of four bytes in big-endian order, and a payload:
//
//	client  start     "GSSAPI"
//	client  ok        AP-REQ, with a ticket for the service
//	server  ok        AP-REP, which proves that it is that service
//	client  ok        nothing
//	server  ok        the protections that it offers, wrapped (RFC 4752, section 3.1)
//	client  complete  the one that it chooses, wrapped
//	server  complete  nothing
//
// From then on, each frame is a length and a payload, which is wrapped unless the protection is none.
package sasl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
)

// The statuses. Any other is a refusal, whose payload says why.
const (
	statusStart    = 1
	statusOK       = 2
	statusBad      = 3
	statusError    = 4
	statusComplete = 5
)

// The protections, as bits. Hadoop calls them authentication, integrity and privacy.
const (
	unprotected = 1
	signed      = 2
	sealed      = 4
)

// maxFrameBytes is Thrift's own limit on a message.
const maxFrameBytes = 100 << 20

// ServiceName returns a principal such as hive/_HOST@EXAMPLE.COM as the name of one host's service.
// The realm is left to krb5.conf.
func ServiceName(principal, host string) string {
	name, _, _ := strings.Cut(principal, "@")
	if service, instance, found := strings.Cut(name, "/"); !found || instance == "_HOST" {
		return service + "/" + strings.ToLower(host)
	}
	return name
}

// Negotiate signs in to a service, and returns the stream to it, with the strongest protection that the service offers.
func Negotiate(socket io.ReadWriter, kerberos *client.Client, service string) (io.ReadWriter, error) {
	security, request, err := newSecurityContext(kerberos, service)
	if err != nil {
		return nil, err
	}
	s := &stream{socket: socket, security: security}
	if err := s.negotiate(request); err != nil {
		return nil, fmt.Errorf("signing in to %s by Kerberos: %w", service, err)
	}
	return s, nil
}

// A stream is a connection after the negotiation. Each write is a frame.
type stream struct {
	socket     io.ReadWriter
	security   *securityContext
	protection byte
	unread     bytes.Reader
}

func (s *stream) negotiate(request []byte) error {
	if err := s.writeFrame([]byte{statusStart}, []byte("GSSAPI")); err != nil {
		return err
	}
	proof, err := s.exchange(statusOK, request)
	if err != nil {
		return err
	} else if err := s.security.accept(proof); err != nil {
		return err
	}
	offer, err := s.exchange(statusOK, nil)
	if err != nil {
		return err
	} else if offer, err = s.security.unwrap(offer, false); err != nil {
		return err
	}
	for _, protection := range []byte{unprotected, signed, sealed} {
		if len(offer) == 4 && offer[0]&protection != 0 {
			s.protection = protection
		}
	}
	if s.protection == 0 {
		return errors.New("it offers no known protection")
	}
	choice, err := s.security.wrap([]byte{s.protection, 0xFF, 0xFF, 0xFF}, false) // The rest is the largest frame that we take.
	if err == nil {
		_, err = s.exchange(statusComplete, choice)
	}
	return err
}

// exchange sends a message of the negotiation, and returns the payload of the reply.
func (s *stream) exchange(status byte, payload []byte) ([]byte, error) {
	reply := make([]byte, 1)
	err := s.writeFrame([]byte{status}, payload)
	if err == nil {
		_, err = io.ReadFull(s.socket, reply)
	}
	if err != nil || reply[0] < statusOK || reply[0] > statusComplete {
		return nil, errors.New("it broke off the negotiation; check that it asks for Kerberos, and whether it asks for TLS")
	}
	payload, err = s.readFrame()
	if err == nil && (reply[0] == statusBad || reply[0] == statusError) {
		return nil, fmt.Errorf("it refuses with %q; check that this principal is its own, and that the clocks agree", payload)
	}
	return payload, err
}

func (s *stream) Write(p []byte) (_ int, err error) {
	frame := p
	if s.protection != unprotected {
		if frame, err = s.security.wrap(p, s.protection == sealed); err != nil {
			return 0, err
		}
	}
	return len(p), s.writeFrame(nil, frame)
}

func (s *stream) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		frame, err := s.readFrame()
		if err == nil && s.protection != unprotected {
			frame, err = s.security.unwrap(frame, s.protection == sealed)
		}
		if err != nil {
			return 0, err
		}
		s.unread.Reset(frame)
	}
	return s.unread.Read(p)
}

func (s *stream) writeFrame(prefix, payload []byte) error {
	_, err := s.socket.Write(append(binary.BigEndian.AppendUint32(prefix, uint32(len(payload))), payload...))
	return err
}

func (s *stream) readFrame() ([]byte, error) {
	var length uint32
	if err := binary.Read(s.socket, binary.BigEndian, &length); err != nil {
		return nil, err
	} else if length > maxFrameBytes {
		return nil, fmt.Errorf("a frame of %d bytes is too large", length)
	}
	frame := make([]byte, length)
	_, err := io.ReadFull(s.socket, frame)
	return frame, err
}
