package postgres

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/catalog"
	"hudiflight/internal/server/auth"
	"hudiflight/postgres/internal/settings"
	"hudiflight/postgres/internal/sqlstate"
)

const (
	// startupTime is how long a client has to sign in.
	startupTime = 20 * time.Second
	// maxStartupBytes bounds each message until then. A JWT with many groups is the longest that is needed.
	maxStartupBytes = 64 << 10

	// A first packet has its length, and then one of these codes or the version of the protocol.
	cancelCode, tlsCode, gssCode = 80877102, 80877103, 80877104
	// tlsHandshake is the first byte from a client that begins TLS without asking.
	tlsHandshake = 0x16
)

// withProtocolName returns settings under which clients can begin TLS without asking, for which they demand this name.
func withProtocolName(config *tls.Config) *tls.Config {
	if config == nil {
		return nil
	}
	named := config.Clone()
	named.NextProtos = []string{"postgresql"}
	if config.GetConfigForClient != nil {
		named.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := config.GetConfigForClient(hello)
			return withProtocolName(chosen), err
		}
	}
	return named
}

// A replayed is a socket from which some bytes have been read too soon.
type replayed struct {
	net.Conn
	whole io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.whole.Read(p) }

// negotiate agrees on encryption, and returns the client's start-up parameters. It reads no byte beyond a
// packet, so that nothing which was sent in the clear can pass for encrypted.
func (c *connection) negotiate() (map[string]string, error) {
	for {
		_, encrypted := c.out.socket.(*tls.Conn)
		canEncrypt := c.server.options.TLS != nil && !encrypted
		length := make([]byte, 4)
		if _, err := io.ReadFull(c.out.socket, length); err != nil {
			return nil, errHungUp
		} else if length[0] == tlsHandshake && canEncrypt {
			c.out.socket = tls.Server(replayed{c.out.socket, io.MultiReader(bytes.NewReader(length), c.out.socket)}, c.server.options.TLS)
			continue
		}
		size := int64(binary.BigEndian.Uint32(length)) - 4
		if size < 4 || size > maxStartupBytes {
			return nil, sqlstate.ProtocolViolation.Errorf("this port speaks PostgreSQL's protocol, and the client does not")
		}
		packet := make([]byte, size)
		if _, err := io.ReadFull(c.out.socket, packet); err != nil {
			return nil, errHungUp
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == cancelCode:
			if request := (pgproto3.CancelRequest{}); request.Decode(packet) == nil {
				c.server.cancel(request)
			}
			return nil, errHungUp
		case code == tlsCode && canEncrypt:
			_, _ = c.out.socket.Write([]byte("S")) // If this fails, so does the next read.
			c.out.socket = tls.Server(c.out.socket, c.server.options.TLS)
		case code == tlsCode || code == gssCode:
			_, _ = c.out.socket.Write([]byte("N"))
		default:
			return c.readStartup(code, packet)
		}
	}
}

// readStartup tells a client that asks for a later version of the protocol, or for extensions, that there is only 3.0.
func (c *connection) readStartup(version uint32, packet []byte) (map[string]string, error) {
	if version>>16 != 3 {
		return nil, sqlstate.FeatureNotSupported.Errorf("version %d of the protocol is not supported; use a driver for version 3", version>>16)
	}
	var startup pgproto3.StartupMessage
	binary.BigEndian.PutUint32(packet, pgproto3.ProtocolVersion30)
	if err := startup.Decode(packet); err != nil {
		return nil, sqlstate.ProtocolViolation.Errorf("the start-up packet is malformed: %w", err)
	}
	var extensions []string
	for name := range startup.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(startup.Parameters, name)
		}
	}
	if version != pgproto3.ProtocolVersion30 || extensions != nil {
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
	return startup.Parameters, nil
}

// signIn finds out who the client is, and takes the settings that it asks for.
func (c *connection) signIn(ctx context.Context, parameters map[string]string) (err error) {
	if c.user, err = c.authenticate(ctx, parameters["user"]); err != nil {
		return err
	}
	if database := cmp.Or(parameters["database"], catalog.Database); !strings.EqualFold(database, catalog.Database) {
		return sqlstate.InvalidCatalogName.Errorf("there is no database %.64q; connect to %s, which has a schema for each of the lake's databases", database, catalog.Database)
	}
	if err := c.server.register(c); err != nil {
		return err
	}
	asked, err := startupSettings(parameters)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		change, err := settings.Set(ctx, c.session(), name, []string{asked[name]})
		if err != nil {
			return err
		}
		c.settings = change(c.settings)
	}
	c.settings = c.settings.AsDefaults()
	c.lasting, c.began = c.settings, mark{settings: c.settings, lasting: c.settings}
	c.out.send(&pgproto3.AuthenticationOk{})
	c.out.send(&c.key)
	return nil
}

// authenticate asks for a password, in the clear since it may be a token, unless the client's certificate names the user.
func (c *connection) authenticate(ctx context.Context, name string) (auth.User, error) {
	options, caller := c.server.options, auth.Caller{Address: c.out.socket.RemoteAddr().String()}
	if encrypted, ok := c.out.socket.(*tls.Conn); ok {
		caller.TLS = new(encrypted.ConnectionState())
	} else if from, ok := c.out.socket.RemoteAddr().(*net.TCPAddr); ok && !from.IP.IsLoopback() && !options.Insecure {
		return auth.User{}, sqlstate.InvalidAuthorization.Errorf("a client on another machine must use TLS; connect with sslmode=verify-full")
	}
	if options.Auth == nil {
		user := auth.Anonymous
		user.Address = caller.Address
		return user, nil
	}
	certified := caller.TLS != nil && len(caller.TLS.VerifiedChains) > 0 && caller.TLS.VerifiedChains[0][0].Subject.CommonName == name
	if options.Auth.Required() && !certified {
		c.out.send(&pgproto3.AuthenticationCleartextPassword{})
		_ = c.out.flush() // If this fails, so does the next read.
		message, err := c.receive()
		if err != nil {
			return auth.User{}, err
		}
		password, ok := message.(*pgproto3.PasswordMessage)
		if !ok {
			return auth.User{}, sqlstate.ProtocolViolation.Errorf("the server asked for a password, and got another message")
		}
		caller.Authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password.Password))
		if strings.Contains(name, ":") { // No account is called so, but the subject of a JWT may be.
			caller.Authorization = "Bearer " + password.Password
		}
	}
	return options.Auth.Authenticate(ctx, caller)
}

var (
	// option matches -c name=value or --name=value, in which a backslash escapes a space.
	option  = regexp.MustCompile(`^\s*(?:-c\s*|--)([\w.-]+)=((?:\\.|[^\s\\])*)\s*`)
	escaped = regexp.MustCompile(`\\(.)`)
)

// startupSettings returns those among a client's parameters, and those in the parameter options, by their names in lower case.
func startupSettings(parameters map[string]string) (map[string]string, error) {
	asked := map[string]string{}
	for rest := strings.TrimSpace(parameters["options"]); rest != ""; {
		part := option.FindStringSubmatch(rest)
		if part == nil {
			return nil, sqlstate.SyntaxError.Errorf("the options are malformed at %.40q; write -c name=value for each", rest)
		}
		asked[strings.ReplaceAll(strings.ToLower(part[1]), "-", "_")], rest = escaped.ReplaceAllString(part[2], "$1"), rest[len(part[0]):]
	}
	for name, value := range parameters {
		if name != "user" && name != "database" && name != "options" {
			asked[strings.ToLower(name)] = value
		}
	}
	return asked, nil
}
