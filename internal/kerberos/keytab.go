package kerberos

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// signIn asks the KDC for a ticket, with the keys of a principal in a keytab.
func signIn(file, wanted string, settings *config.Config) (*ticket, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the keytab: %w", err)
	}
	keys := keytab.New()
	if !parses(keys.Unmarshal, data) || len(keys.Entries) == 0 {
		return nil, fmt.Errorf("%s is not a keytab, or is damaged; check it with `klist -k`", file)
	}
	principal, err := choosePrincipal(keys, wanted)
	if err != nil {
		return nil, fmt.Errorf("the keytab %s %w", file, err)
	}
	name, realm := types.ParseSPNString(principal)
	request, err := messages.NewASReqForTGT(realm, settings, name)
	if err != nil {
		return nil, err
	}
	// The KDC answers in the first type of encryption that it is offered, whether or not we have that key.
	request.ReqBody.EType = slices.DeleteFunc(slices.Clone(request.ReqBody.EType), func(encryption int32) bool {
		_, _, err := keys.GetEncryptionKey(name, realm, 0, encryption)
		return err != nil
	})
	if len(request.ReqBody.EType) == 0 {
		return nil, fmt.Errorf("the keytab %s has no key of a type that default_tkt_enctypes in krb5.conf lists; `klist -ke` shows its types", file)
	}
	// Active Directory does not negotiate FAST in the way that gokrb5 expects.
	reply, err := client.NewWithKeytab(name.PrincipalNameString(), realm, keys, settings, client.DisablePAFXFAST(true)).ASExchange(realm, request, 0)
	if err != nil {
		return nil, fmt.Errorf("%s, by the keytab %s: %s", principal, file, explain(err))
	}
	return ticketOf(reply.KDCRepFields, settings)
}

// choosePrincipal returns the one principal of a keytab that is wanted. Its error continues a sentence.
func choosePrincipal(keys *keytab.Keytab, wanted string) (string, error) {
	var all []string
	for _, entry := range keys.Entries {
		all = append(all, entry.Principal.String())
	}
	slices.Sort(all)
	all = slices.Compact(all)
	switch found := slices.DeleteFunc(slices.Clone(all), func(principal string) bool { return !names(wanted, principal) }); len(found) {
	case 0:
		return "", fmt.Errorf("has no key of %s, only of %s", wanted, strings.Join(all, ", "))
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("has keys of %s; set kerberos.principal to one of them", strings.Join(found, ", "))
	}
}

// causes says in plain words what gokrb5's errors mean. They can be told apart only by their text.
var causes = []struct{ sign, meaning string }{
	{"C_PRINCIPAL_UNKNOWN", "the KDC does not know that principal"},
	{"CLIENT_REVOKED", "the KDC has locked or disabled that principal"},
	{"KEY_EXPIRED", "its key has expired; export a new keytab"},
	{"skew", "this machine's clock is too far from the KDC's"},
	{"PREAUTH_FAILED", wrongKey},
	{"keytab incorrect", wrongKey},
}

const wrongKey = "its key is not the one that the KDC has, which may have changed since; export the keytab again"

func explain(err error) string {
	text := err.Error()
	for _, cause := range causes {
		if strings.Contains(text, cause.sign) {
			return cause.meaning
		}
	}
	if _, cause, ok := strings.Cut(text, "AS_REQ to KDC: "); ok {
		return "the KDC cannot be reached: " + cause
	}
	return text
}

// parses reports whether one of gokrb5's parsers takes a file. Their errors can quote the file's
// keys, and they panic on one that is cut short.
func parses(unmarshal func([]byte) error, data []byte) (ok bool) {
	defer func() { _ = recover() }()
	return unmarshal(slices.Clip(data)) == nil
}
