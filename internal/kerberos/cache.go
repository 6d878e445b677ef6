package kerberos

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

var (
	// cacheMagic begins a ticket cache of version 4, which every kinit writes.
	cacheMagic = []byte{5, 4}
	// otherCache matches the name of a cache that is not a file, such as KEYRING:persistent:1000.
	otherCache = regexp.MustCompile(`^[A-Z]{2,}:`)
)

// readCache returns the ticket that kinit left in a file, unless it has expired.
func readCache(file, wanted string, settings *config.Config) (*ticket, error) {
	const advice = "run kinit, or set kerberos.keytab"
	if otherCache.MatchString(file) {
		return nil, fmt.Errorf("the ticket cache %s is not a file; set KRB5CCNAME to FILE:/PATH and %s", file, advice)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the ticket cache: %w; %s", err, advice)
	}
	var cache credentials.CCache
	if !bytes.HasPrefix(data, cacheMagic) || !parses(cache.Unmarshal, data) {
		return nil, fmt.Errorf("%s is not a ticket cache, or is damaged; %s", file, advice)
	}
	granted, ok := cache.GetEntry(grantingService(cache.GetClientRealm()))
	if !ok {
		return nil, fmt.Errorf("the ticket cache %s has no ticket-granting ticket; %s", file, advice)
	}
	t, err := newTicket(*granted, settings)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the ticket cache %s: %w", file, err)
	case !names(wanted, t.principal()):
		return nil, fmt.Errorf("the ticket in %s is that of %s, not of %s; %s", file, t.principal(), wanted, advice)
	case t.expired():
		return nil, fmt.Errorf("the ticket of %s in %s expired at %s; %s", t.principal(), file, t.EndTime.UTC().Format(time.RFC3339), advice)
	}
	return t, nil
}
