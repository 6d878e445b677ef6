package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// resolve returns the address of a setting. Unless exposed is true, it must be reachable only from this machine.
func resolve(address string, exposed bool) (net.Addr, error) {
	// People paste the URL that clients use.
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "", address
	}
	if strings.HasSuffix(strings.ToLower(scheme), "unix") {
		return &net.UnixAddr{Net: "unix", Name: rest}, nil
	}
	rest = strings.TrimSuffix(rest, "/")
	if _, err := strconv.Atoi(rest); err == nil {
		rest = net.JoinHostPort("127.0.0.1", rest)
	}
	resolved, err := net.ResolveTCPAddr("tcp", rest)
	if err != nil {
		return nil, fmt.Errorf("expected HOST:PORT, such as 127.0.0.1:31337 (%w)", err)
	}
	if !exposed && !isLocal(resolved) {
		return nil, errors.New("other machines could read every table; configure users, JWTs or client certificates, or pass --insecure")
	}
	return resolved, nil
}

// vet resolves the address of a setting. It refuses, or warns of, one that the security settings leave exposed.
func (s *server) vet(setting, address string) (net.Addr, error) {
	resolved, err := resolve(address, s.auth.Required() || s.settings.Insecure)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--%s %s: %w", setting, address, err)
	case resolved.Network() == "unix" && s.settings.TLS.ClientCA != "":
		return nil, fmt.Errorf("--%s %s: a Unix socket has no TLS, which tls.client_ca needs; listen on HOST:PORT", setting, address)
	case isLocal(resolved):
	case setting == "postgres" && s.tls == nil && !s.settings.Insecure:
		// Its clients send passwords as they are, and by default go on without TLS.
		return nil, fmt.Errorf("--postgres %s: passwords would cross the network in the clear; set tls.cert and tls.key, or pass --insecure", address)
	case !s.auth.Required():
		s.log.Warn("anyone who can reach this address can read every table", "address", address)
	case s.tls == nil:
		s.log.Warn("without TLS, credentials and rows cross the network in the clear", "address", address)
	}
	return resolved, nil
}

// open listens at the address of a setting.
func (s *server) open(setting, address string) (listener net.Listener, _ error) {
	resolved, err := s.vet(setting, address)
	if err != nil {
		return nil, err
	} else if tcp, ok := resolved.(*net.TCPAddr); ok {
		listener, err = net.ListenTCP("tcp", tcp)
	} else {
		listener, err = listenUnix(resolved.String())
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; stop what listens there, or choose another address with --%s", address, setting)
	} else if err != nil {
		return nil, fmt.Errorf("--%s %s: %w", setting, address, err)
	}
	return listener, nil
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

// isLocal reports whether only this machine can reach an address.
func isLocal(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return !ok || tcp.IP.IsLoopback()
}
