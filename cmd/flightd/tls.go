package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"sync/atomic"

	"hudiflight/cmd/flightd/internal/config"
)

// certificates are the contents of the files under tls.
type certificates struct {
	own tls.Certificate
	// authorities and their pool are nil unless clients need certificates.
	authorities []*x509.Certificate
	pool        *x509.CertPool
}

// loadCertificates returns nil if TLS is off.
func loadCertificates(settings config.TLS) (c *certificates, err error) {
	if settings.Cert == "" {
		return nil, nil
	}
	c = &certificates{}
	if c.own, err = loadKeyPair(string(settings.Cert), string(settings.Key)); err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	if settings.ClientCA != "" {
		if c.authorities, err = loadCertificateList(string(settings.ClientCA)); err != nil {
			return nil, fmt.Errorf("tls.client_ca: %w", err)
		}
		c.pool = poolOf(c.authorities)
	}
	return c, nil
}

// followingTLS returns settings under which each handshake uses the certificates of that moment.
func followingTLS(current *atomic.Pointer[certificates]) *tls.Config {
	secure := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &current.Load().own, nil }}
	if current.Load().pool == nil {
		return secure
	}
	secure.GetConfigForClient = func(*tls.ClientHelloInfo) (*tls.Config, error) {
		now := current.Load()
		// A caller without a certificate is turned away by the authenticator
		// instead, which tells it why and lets health checks through.
		return &tls.Config{
			Certificates: []tls.Certificate{now.own}, ClientCAs: now.pool, ClientAuth: tls.VerifyClientCertIfGiven,
			NextProtos: []string{"h2", "http/1.1"}, // net/http adds them only to the outer settings.
		}, nil
	}
	return secure
}
