package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"sync/atomic"

	krb5 "github.com/jcmturner/gokrb5/v8/client"

	"hudiflight/catalog"
	"hudiflight/catalog/glue"
	"hudiflight/catalog/hive"
	"hudiflight/catalog/metaserver"
	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/internal/kerberos"
)

// metastores has the schemes of the PATHs that are catalogs, and how to open each. A metastore that is an
// [io.Closer] is closed with the lake.
var metastores = map[string]func(ctx context.Context, url string, settings *config.Config) (catalog.Metastore, error){
	"thrift":     openHive,
	"glue":       openGlue,
	"metaserver": openMetaserver,
}

func openMetaserver(_ context.Context, url string, _ *config.Config) (catalog.Metastore, error) {
	return metaserver.New(url)
}

func openGlue(ctx context.Context, url string, settings *config.Config) (catalog.Metastore, error) {
	return glue.New(ctx, url, settings.GlueOptions())
}

func openHive(_ context.Context, url string, settings *config.Config) (catalog.Metastore, error) {
	secure, err := hiveTLS(settings.Hive)
	if err != nil {
		return nil, err
	}
	return hive.New(url, hive.Options{
		TLS: secure, Timeout: settings.Hive.Timeout, Principal: settings.Hive.Principal,
		Kerberos: func() (*krb5.Client, error) { return kerberos.Client(settings.Kerberos.Options()) },
	})
}

// hiveTLS returns nil if no setting asks for TLS.
func hiveTLS(settings config.Hive) (_ *tls.Config, err error) {
	if !settings.TLS && settings.CA == "" && settings.ClientCert == "" && settings.ClientKey == "" {
		return nil, nil
	}
	secure := &tls.Config{}
	if settings.CA != "" {
		if secure.RootCAs, err = loadAuthorities(string(settings.CA)); err != nil {
			return nil, fmt.Errorf("hive.ca: %w", err)
		}
	}
	if settings.ClientCert != "" || settings.ClientKey != "" {
		load := func() (tls.Certificate, error) {
			return loadKeyPair(string(settings.ClientCert), string(cmp.Or(settings.ClientKey, settings.ClientCert)))
		}
		first, err := load()
		if err != nil {
			return nil, fmt.Errorf("hive.client_cert and hive.client_key: %w", err)
		}
		var lastGood atomic.Pointer[tls.Certificate]
		lastGood.Store(&first)
		secure.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			if renewed, err := load(); err == nil {
				lastGood.Store(&renewed)
			}
			return lastGood.Load(), nil
		}
	}
	return secure, nil
}
