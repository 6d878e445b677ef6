package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"hudiflight/internal/textfile"
)

func loadKeyPair(certificateFile, keyFile string) (tls.Certificate, error) {
	certificate, certificateErr := textfile.Read(certificateFile)
	key, keyErr := textfile.Read(keyFile)
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

func loadAuthorities(file string) (*x509.CertPool, error) {
	authorities, err := loadCertificateList(file)
	return poolOf(authorities), err
}

// loadCertificateList skips what is not a certificate, as [x509.CertPool.AppendCertsFromPEM] does.
func loadCertificateList(file string) (list []*x509.Certificate, _ error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			list = append(list, certificate)
		}
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return list, nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
