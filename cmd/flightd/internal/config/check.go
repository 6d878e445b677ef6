package config

import (
	"errors"
	"fmt"
	"strings"

	"hudiflight/catalog"
	"hudiflight/fileindex"
)

const (
	minMemory   = 256 << 20
	minKeyBytes = 16
)

// check refuses invalid values and combinations of settings.
func (c *Config) check() error {
	switch {
	case c.Memory != 0 && c.Memory < minMemory:
		return fmt.Errorf("memory: %s is too little; give at least %s", c.Memory, Size(minMemory))
	case c.Key != "" && len(c.Key) < minKeyBytes:
		return fmt.Errorf("key: needs at least %d characters; make one with `openssl rand -hex 32`", minKeyBytes)
	case (c.TLS.Cert == "") != (c.TLS.Key == ""):
		return errors.New("tls.cert and tls.key go together; give both")
	case c.TLS.ClientCA != "" && c.TLS.Cert == "":
		return errors.New("tls.client_ca needs tls.cert and tls.key")
	case c.JWT.JWKS == "" && (c.JWT.Issuer != "" || c.JWT.Audience != ""):
		return errors.New("jwt.issuer and jwt.audience need jwt.jwks")
	case c.JWT.JWKS == "" && c.JWT.RolesClaim != "":
		return errors.New("jwt.roles_claim needs jwt.jwks")
	case c.Kerberos.Keytab != "" && c.Kerberos.TicketCache != "":
		return errors.New("kerberos.keytab and kerberos.ticket_cache are two ways to sign in; give one")
	}
	if err := c.checkBuckets(); err != nil {
		return err
	} else if err := c.checkViews(); err != nil {
		return err
	}
	spellings := map[catalog.Name]string{}
	for name, settings := range c.Tables {
		folded := catalog.ParseName(strings.ToLower(name))
		if other, ok := spellings[folded]; ok {
			return fmt.Errorf("tables: %s and %s are the same table; keep one", min(name, other), max(name, other))
		}
		spellings[folded] = name
		if len(settings.Buckets.Fields) > 0 && settings.Buckets.Count == 0 {
			return fmt.Errorf("tables.%s.buckets: give the count too", name)
		}
		for _, index := range settings.DisabledIndexes {
			if err := fileindex.CheckIndexName(index); err != nil {
				return fmt.Errorf("tables.%s.disabled_indexes: %w", name, err)
			}
		}
	}
	return nil
}
