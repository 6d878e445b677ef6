package config

import "hudiflight/internal/kerberos"

// Kerberos says whom flightd signs in as, to HDFS and to a metastore.
type Kerberos struct {
	Keytab      Path   `key:"keytab" help:"sign in to Kerberos with the keys in this file"`
	Principal   string `key:"principal" help:"the principal to sign in as, if the keytab has several"`
	TicketCache Path   `key:"ticket_cache" help:"without a keytab, use the ticket that kinit left in this file (default KRB5CCNAME)"`
	Config      Path   `key:"config" help:"the realm's krb5.conf (default KRB5_CONFIG, or /etc/krb5.conf)"`
}

// Options returns the settings as [kerberos.Client] takes them.
func (k Kerberos) Options() kerberos.Options {
	return kerberos.Options{Keytab: string(k.Keytab), Principal: k.Principal, TicketCache: string(k.TicketCache), Config: string(k.Config)}
}
