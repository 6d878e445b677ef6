package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/test/bufconn"

	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/internal/textfile"
	"hudiflight/planner"
)

const connectHelp = `PATH is a Hudi table, a directory of them, or a catalog such as thrift://HOST:PORT
or glue://; no server is needed. ADDRESS is a running server's: grpc://HOST:PORT,
grpc+tls://HOST:PORT or grpc+unix:///PATH. Its credentials may also come from
FLIGHTD_USER, FLIGHTD_PASSWORD and FLIGHTD_TOKEN.`

// connectFlags are the flags that say how to reach a PATH or an ADDRESS.
type connectFlags struct {
	user, passwordFile, tokenFile string
	ca, cert, key                 string
	// dialect is that of the command's statements. It starts as that of the ones which commands compose.
	dialect string
}

func declareConnectFlags(cmd *cobra.Command) *connectFlags {
	f, flags := &connectFlags{dialect: planner.DuckDB.String()}, cmd.Flags()
	config.Declare(flags, "memory", "temp_dir", "tables", "databases", "bootstrap_sources", "hive", "glue", "kerberos")
	flags.StringVarP(&f.user, "user", "u", "", "sign in to the server with this `NAME`, and ask for the password")
	flags.StringVar(&f.passwordFile, "password-file", "", "read the password from this `FILE`")
	flags.StringVar(&f.tokenFile, "token-file", "", "sign in with the token or JWT in this `FILE`")
	flags.StringVar(&f.ca, "ca", "", "trust the authorities in this PEM `FILE` instead of the system's")
	flags.StringVar(&f.cert, "client-cert", "", "present the certificate in this PEM `FILE`")
	flags.StringVar(&f.key, "client-key", "", "the PEM `FILE` with that certificate's private key")
	return f
}

// A connection is a client, together with its in-process server if it was opened on a path.
type connection struct {
	*client.Client
	stopServer func()
}

func (c connection) Close() {
	_ = c.Client.Close() // It has nothing left to send.
	if c.stopServer != nil {
		c.stopServer()
	}
}

var (
	addressScheme = regexp.MustCompile(`^(?i)(grpc(\+\w+)?|unix)://`)
	bareAddress   = regexp.MustCompile(`^[\w.-]+:\d+$`)
)

// connect dials an address, or starts an in-process server for a path. Either way, commands then use the same Flight
// SQL client.
func (f *connectFlags) connect(cmd *cobra.Command, where string) (connection, error) {
	if addressScheme.MatchString(where) {
		remote, err := f.dial(cmd, where)
		return connection{Client: remote}, err
	} else if _, err := os.Stat(where); err != nil && bareAddress.MatchString(where) {
		return connection{}, fmt.Errorf("there is no directory %s; for a server, write grpc://%[1]s, and for a Hive metastore, thrift://%[1]s", where)
	}
	settings, err := loadConfig(cmd)
	if err != nil {
		return connection{}, err
	}
	return serveInProcess(cmd, where, settings, f.dialect)
}

func (f *connectFlags) dial(cmd *cobra.Command, where string) (*client.Client, error) {
	address, err := url.Parse(where)
	if err != nil || address.User != nil {
		return nil, errors.New("expected an address such as grpc://127.0.0.1:31337; credentials go in --user or --token-file")
	}
	options, err := f.credentials(cmd)
	if err != nil {
		return nil, err
	}
	if options.Dialect = f.dialect; address.Scheme == "grpc+tls" {
		if options.TLS, err = f.loadTLS(); err != nil {
			return nil, err
		}
	} else if f.ca != "" || f.cert != "" || f.key != "" {
		return nil, errors.New("certificates are for TLS; begin the address with grpc+tls://")
	}
	switch address.Scheme {
	case "grpc+unix", "unix":
		return client.New("unix:"+address.Host+address.Path, options)
	case "grpc", "grpc+tcp", "grpc+tls":
		_, defaultPort, _ := net.SplitHostPort(config.Default().Listen)
		return client.New("passthrough:///"+net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPort)), options)
	}
	return nil, fmt.Errorf("%s:// is unknown; use grpc://, grpc+tls:// or grpc+unix://", address.Scheme)
}

func (f *connectFlags) credentials(cmd *cobra.Command) (options client.Options, err error) {
	if options.User = cmp.Or(f.user, os.Getenv("FLIGHTD_USER")); options.User == "" && f.passwordFile != "" {
		return options, errors.New("--password-file needs --user")
	} else if f.user == "" || f.tokenFile != "" {
		options.Token, err = readSecret(f.tokenFile, "FLIGHTD_TOKEN")
	}
	if err != nil || options.Token != "" || options.User == "" {
		return options, err
	}
	if options.Password, err = readSecret(f.passwordFile, "FLIGHTD_PASSWORD"); err != nil || options.Password != "" {
		return options, err
	} else if !isTerminal(cmd.InOrStdin()) {
		return options, errors.New("the user's password is missing; set FLIGHTD_PASSWORD or pass --password-file")
	}
	options.Password, err = readPassword(cmd)
	return options, err
}

func readSecret(file, variable string) (string, error) {
	if file == "" {
		return os.Getenv(variable), nil
	}
	secret, err := textfile.Read(file)
	return strings.TrimRight(string(secret), "\r\n"), err
}

func (f *connectFlags) loadTLS() (*tls.Config, error) {
	secure := &tls.Config{}
	if f.ca != "" {
		var err error
		if secure.RootCAs, err = loadAuthorities(f.ca); err != nil {
			return nil, fmt.Errorf("--ca: %w", err)
		}
	}
	if f.cert != "" || f.key != "" {
		certificate, err := loadKeyPair(f.cert, cmp.Or(f.key, f.cert))
		if err != nil {
			return nil, fmt.Errorf("--client-cert and --client-key: %w", err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	return secure, nil
}

// serveInProcess serves a path over an in-memory listener, which no other process can connect to.
func serveInProcess(cmd *cobra.Command, path string, settings *config.Config, dialect string) (connection, error) {
	l, err := openLake(cmd.Context(), []string{path}, settings, quietLog(cmd, settings))
	if err != nil {
		return connection{}, err
	}
	listener := bufconn.Listen(4 << 20)
	local, err := client.New("flightd", client.Options{Dialect: dialect, Dial: listener.DialContext})
	if err != nil {
		l.Close()
		return connection{}, err
	}
	// The server logs nothing, since its only client is told of every failure. It ignores Ctrl-C, so that the client
	// reports its query as cancelled rather than the server as gone.
	own := *settings
	own.DrainTime = 0 // The server stops after its client, so there is nothing to drain.
	s := &server{settings: &own, log: slog.New(slog.DiscardHandler), flightListener: listener}
	ctx, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.run(ctx, l) }) // Only a port can fail, and there is none.
	return connection{local, func() {
		stop()
		serving.Wait()
	}}, nil
}

// quietLog logs only warnings and errors, for commands that a person runs at a terminal.
func quietLog(cmd *cobra.Command, settings *config.Config) *slog.Logger {
	return newLog(cmd.ErrOrStderr(), config.Log{Level: max(settings.Log.Level, slog.LevelWarn), Format: settings.Log.Format})
}
