package hive

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"

	"hudiflight/catalog/internal/sasl"
)

// connectTimeout is short, so that a host that is off does not hold up the next for long.
const connectTimeout = 5 * time.Second

var errSilent = errors.New("no answer")

// A connection serves one call at a time.
type connection struct {
	*hms.ThriftHiveMetastoreClient
	socket net.Conn
}

// A signInError is a failure of Kerberos that has nothing to do with the metastore.
type signInError struct{ error }

func dial(ctx context.Context, address string, options Options) (*connection, error) {
	socket, err := (&net.Dialer{Timeout: min(connectTimeout, options.Timeout)}).DialContext(ctx, "tcp", address)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		err = failure.Err // The caller names the address.
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check the address, and that the metastore is running", err)
	}
	c := &connection{socket: socket}
	var stream io.ReadWriter
	if err := c.within(ctx, options.Timeout, func() (err error) {
		host, _, _ := net.SplitHostPort(address)
		stream, err = secure(socket, host, options)
		return err
	}); err != nil {
		socket.Close()
		if errors.Is(err, errSilent) && options.Principal != "" { // A plain metastore takes the start of SASL for a long message's.
			err = fmt.Errorf("%w; check that it asks for Kerberos", err)
		}
		return nil, err
	}
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(stream), &thrift.TConfiguration{TBinaryStrictRead: new(true)})
	c.ThriftHiveMetastoreClient = hms.NewThriftHiveMetastoreClient(thrift.NewTStandardClient(protocol, protocol))
	return c, nil
}

// secure puts TLS and then Kerberos over a socket, as far as the options ask for them.
func secure(socket net.Conn, host string, options Options) (io.ReadWriter, error) {
	if options.TLS != nil {
		settings := options.TLS.Clone()
		if settings.ServerName == "" {
			settings.ServerName = host
		}
		encrypted := tls.Client(socket, settings)
		if err := encrypted.Handshake(); errors.As(err, new(x509.UnknownAuthorityError)) {
			return nil, fmt.Errorf("%w; give its authority as hive.ca", err)
		} else if err != nil {
			return nil, fmt.Errorf("starting TLS: %w", err)
		}
		socket = encrypted
	}
	if options.Principal == "" {
		return socket, nil
	}
	kerberos, err := options.Kerberos()
	if err != nil {
		return nil, signInError{err}
	}
	return sasl.Negotiate(socket, kerberos, sasl.ServiceName(options.Principal, host))
}

// within runs an exchange, which it breaks off by closing the socket. Thrift takes no notice of a context.
func (c *connection) within(ctx context.Context, timeout time.Duration, exchange func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %s", errSilent, timeout))
	defer cancel()
	spare := context.AfterFunc(ctx, func() { c.socket.Close() })
	err := exchange()
	if !spare() {
		return context.Cause(ctx)
	}
	return err
}

// explainFirstCall adds the usual causes when a host takes a connection, and then does not speak plain Thrift.
func explainFirstCall(err error, options Options) error {
	if isUnknownCall(err) {
		return fmt.Errorf("it is another service than a Hive metastore (%w); check the port", err)
	} else if errors.Is(err, errSilent) || errors.As(err, new(thrift.TApplicationException)) || options.Principal != "" {
		return err
	} else if options.TLS != nil {
		return fmt.Errorf("it does not answer as a Hive metastore does (%w); if it asks for Kerberos, set hive.principal", err)
	}
	return fmt.Errorf("it does not answer as a Hive metastore does (%w); if it asks for Kerberos, set hive.principal, and for TLS, hive.tls", err)
}
