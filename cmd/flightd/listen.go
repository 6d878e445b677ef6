package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"hudiflight/cmd/flightd/internal/config"
)

// listen opens the address of a setting. Unless exposed is true, the address must be reachable only from this machine.
func listen(setting, address string, exposed bool) (net.Listener, error) {
	// People paste the URL that clients use.
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "", address
	}
	var listener net.Listener
	var err error
	if strings.HasSuffix(strings.ToLower(scheme), "unix") {
		listener, err = listenUnix(rest)
	} else {
		listener, err = listenTCP(strings.TrimSuffix(rest, "/"), exposed)
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; stop what listens there, or choose another address with --%s", address, setting)
	} else if err != nil {
		return nil, fmt.Errorf("--%s %s: %w", setting, address, err)
	}
	return listener, nil
}

func listenTCP(address string, exposed bool) (net.Listener, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = net.JoinHostPort("127.0.0.1", address)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("expected HOST:PORT, such as 127.0.0.1:31337 (%w)", err)
	}
	if !exposed && !resolved.IP.IsLoopback() {
		return nil, errors.New("other machines could read every table; configure users, JWTs or client certificates, or pass --insecure")
	}
	return net.ListenTCP("tcp", resolved)
}

// listenUnix listens on a Unix socket, first removing a stale one that a killed server left behind.
func listenUnix(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if connection, err := net.Dial("unix", path); err == nil {
			connection.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // If this fails, so does listening.
		}
	}
	return net.Listen("unix", path)
}

// isLocal reports whether only this machine can reach a listener.
func isLocal(listener net.Listener) bool {
	address, ok := listener.Addr().(*net.TCPAddr)
	return !ok || address.IP.IsLoopback()
}

// loadTLS returns nil if TLS is off.
func loadTLS(settings config.TLS) (*tls.Config, error) {
	if settings.Cert == "" {
		return nil, nil
	}
	certificate, err := loadKeyPair(string(settings.Cert), string(settings.Key))
	if err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}}
	if settings.ClientCA != "" {
		if secure.ClientCAs, err = loadAuthorities(string(settings.ClientCA)); err != nil {
			return nil, fmt.Errorf("tls.client_ca: %w", err)
		}
		// A caller without a certificate is turned away by the authenticator
		// instead, which tells it why and lets health checks through.
		secure.ClientAuth = tls.VerifyClientCertIfGiven
	}
	return secure, nil
}
