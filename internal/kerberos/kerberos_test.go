package kerberos

import (
	"encoding/binary"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/require"
)

// These tests need no KDC. interop/hdfs signs in to a real one, and outlives its tickets.

const realm = "TEST.LOCAL"

func write(t *testing.T, content []byte) string {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

// newConfig writes a krb5.conf as Red Hat's is, with Windows' line ends. Its KDC hangs up.
func newConfig(t *testing.T) string {
	t.Setenv("KRB5_CLIENT_KTNAME", "")
	kdc, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { kdc.Close() })
	go func() {
		for conn, err := kdc.Accept(); err == nil; conn, err = kdc.Accept() {
			conn.Close()
		}
	}()
	return write(t, []byte(strings.Join([]string{
		"[libdefaults]", "udp_preference_limit = 1", " dns_canonicalize_hostname = fallback", "includedir /etc/krb5.conf.d/",
		"[realms]", realm + " = {", "kdc = " + kdc.Addr().String(), "}",
	}, "\r\n")))
}

func newKeytab(t *testing.T, encryption int32, principals ...string) []byte {
	keys := keytab.New()
	for _, principal := range principals {
		require.NoError(t, keys.AddEntry(principal, realm, "password", time.Now(), 1, encryption))
	}
	data, err := keys.Marshal()
	require.NoError(t, err)
	return data
}

// newCache returns a ticket cache with a ticket of an hour.
func newCache(t *testing.T, user string, end time.Time) []byte {
	data := []byte{5, 4, 0, 0}
	numbers := func(values ...int64) {
		for _, value := range values {
			data = binary.BigEndian.AppendUint32(data, uint32(value))
		}
	}
	texts := func(values ...string) {
		for _, value := range values {
			numbers(int64(len(value)))
			data = append(data, value...)
		}
	}
	for _, name := range [][]string{{user}, {user}, {"krbtgt", realm}} {
		numbers(1, int64(len(name)))
		texts(append([]string{realm}, name...)...)
	}
	data = append(data, 0, byte(etypeID.AES128_CTS_HMAC_SHA1_96))
	texts("a key of 16 byte")
	numbers(end.Unix()-3600, end.Unix()-3600, end.Unix(), 0)
	data = append(data, 0)
	numbers(0, 0, 0)
	granted, err := (&messages.Ticket{TktVNO: 5, Realm: realm, SName: grantingService(realm), EncPart: types.EncryptedData{Cipher: []byte{1}}}).Marshal()
	require.NoError(t, err)
	texts(string(granted), "")
	return data
}

func TestErrorsNameTheCause(t *testing.T) {
	settings, missing := newConfig(t), filepath.Join(t.TempDir(), "missing")
	keys, cache := newKeytab(t, etypeID.RC4_HMAC, "ann", "flightd/host"), newCache(t, "ann", time.Now().Add(time.Hour))
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{Keytab: missing}, "reading the keytab: open " + missing},
		{Options{Keytab: write(t, nil)}, "is not a keytab"},
		{Options{Keytab: write(t, cache)}, "is not a keytab"},
		{Options{Keytab: write(t, keys[:len(keys)-9])}, "is not a keytab, or is damaged"},
		{Options{Keytab: write(t, keys)}, "ann@TEST.LOCAL, flightd/host@TEST.LOCAL; set kerberos.principal"},
		{Options{Keytab: write(t, keys), Principal: "flightd"}, "has no key of flightd, only of ann@"},
		{Options{Keytab: "FILE:" + write(t, keys), Principal: "flightd/host"}, "the KDC cannot be reached"},
		{Options{Keytab: write(t, newKeytab(t, etypeID.AES128_CTS_HMAC_SHA256_128, "ann"))}, "default_tkt_enctypes"},
		{Options{TicketCache: missing}, "run kinit"},
		{Options{TicketCache: "KEYRING:persistent:1000"}, "is not a file"},
		{Options{TicketCache: write(t, keys)}, "is not a ticket cache"},
		{Options{TicketCache: write(t, cache[:50])}, "is not a ticket cache, or is damaged"},
		{Options{TicketCache: write(t, cache), Principal: "bob"}, "that of ann@TEST.LOCAL, not of bob"},
		{Options{TicketCache: write(t, newCache(t, "ann", time.Unix(1e9, 0)))}, "expired at 2001-09-09"},
	} {
		test.options.Config = settings
		_, err := Client(test.options)
		require.ErrorContains(t, err, test.want)
		require.NotErrorIs(t, err, fs.ErrNotExist)
	}
	_, err := Client(Options{Config: missing})
	require.ErrorContains(t, err, "kerberos.config")
}

func TestCacheIsReadAgainWhenItsTicketIsOld(t *testing.T) {
	l := &login{options: Options{Config: newConfig(t), TicketCache: write(t, newCache(t, "ann", time.Now().Add(20*time.Minute)))}}
	user := func() string {
		l.due = time.Now()
		signedIn, err := l.current()
		require.NoError(t, err)
		return signedIn.Credentials.UserName()
	}
	require.Equal(t, "ann", user())

	require.NoError(t, os.Remove(l.options.TicketCache))
	require.Equal(t, "ann", user(), "a ticket serves until it expires")

	require.NoError(t, os.WriteFile(l.options.TicketCache, newCache(t, "bob", time.Now().Add(time.Hour)), 0o600))
	require.Equal(t, "bob", user())
	require.Equal(t, l.held.halfway(), l.due)
}
