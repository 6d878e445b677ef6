package kerberos

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A ticket is a ticket-granting ticket, and a client that uses it. It never changes.
// gokrb5's own renewal is not used: it ignores caches, and never reads a keytab again.
type ticket struct {
	credentials.Credential
	client *client.Client
}

func newTicket(granted credentials.Credential, settings *config.Config) (_ *ticket, err error) {
	t := &ticket{Credential: granted}
	t.client, err = client.NewFromCCache(&credentials.CCache{DefaultPrincipal: t.Client, Credentials: []*credentials.Credential{&t.Credential}}, settings)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// ticketOf returns the ticket in a KDC's reply.
func ticketOf(reply messages.KDCRepFields, settings *config.Config) (_ *ticket, err error) {
	part := reply.DecryptedEncPart
	granted := credentials.Credential{
		Key: part.Key, AuthTime: part.AuthTime, StartTime: cmp.Or(part.StartTime, part.AuthTime), EndTime: part.EndTime, RenewTill: part.RenewTill,
	}
	granted.Client.PrincipalName, granted.Client.Realm = reply.CName, reply.CRealm
	granted.Server.PrincipalName, granted.Server.Realm = grantingService(reply.CRealm), reply.CRealm
	if granted.Ticket, err = reply.Ticket.Marshal(); err != nil {
		return nil, err
	}
	return newTicket(granted, settings)
}

func grantingService(realm string) types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm)
}

func (t *ticket) principal() string {
	return t.Client.PrincipalName.PrincipalNameString() + "@" + t.Client.Realm
}

func (t *ticket) expired() bool      { return !time.Now().Before(t.EndTime) }
func (t *ticket) renewable() bool    { return t.RenewTill.After(t.EndTime) }
func (t *ticket) halfway() time.Time { return t.StartTime.Add(t.EndTime.Sub(t.StartTime) / 2) }

func (t *ticket) renew() (*ticket, error) {
	var old messages.Ticket
	if err := old.Unmarshal(t.Ticket); err != nil {
		return nil, err
	}
	_, reply, err := t.client.TGSREQGenerateAndExchange(old.SName, t.Client.Realm, old, t.Key, true)
	if err != nil {
		return nil, fmt.Errorf("renewing the ticket of %s: %w", t.principal(), err)
	}
	return ticketOf(reply.KDCRepFields, t.client.Config)
}

// names reports whether a principal is the wanted one, whose realm may be left out. Any is, if none is wanted.
func names(wanted, principal string) bool {
	return wanted == "" || wanted == principal || strings.HasPrefix(principal, wanted+"@")
}
