package sasl

import (
	"bytes"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/require"
)

// interop/catalogs tests the whole negotiation, with a real metastore. These tests are of what that never sends.

var key = types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: []byte("0123456789abcdef")}

func fromService(t *testing.T, message []byte, seal bool) []byte {
	if seal {
		header := sealedHeader(fromServer, 0)
		encrypted, err := crypto.GetEncryptedData(slices.Concat(message, header), key, keyusage.GSSAPI_ACCEPTOR_SEAL, 0)
		require.NoError(t, err)
		return append(header, encrypted.Cipher...)
	}
	token := gssapi.WrapToken{Flags: fromServer, EC: 12, Payload: message}
	require.NoError(t, token.SetCheckSum(key, keyusage.GSSAPI_ACCEPTOR_SEAL))
	wrapped, err := token.Marshal()
	require.NoError(t, err)
	return wrapped
}

func TestOnlyTheServicesNextMessageIsTaken(t *testing.T) {
	for _, seal := range []bool{false, true} {
		wrapped, security := fromService(t, []byte("s3://lake/trips"), seal), &securityContext{key: key}
		message, err := security.unwrap(wrapped, seal)
		require.NoError(t, err)
		require.Equal(t, "s3://lake/trips", string(message))

		refuses := func(security *securityContext, wrapped []byte) {
			_, err := security.unwrap(wrapped, seal)
			require.ErrorIs(t, err, errTampered)
		}
		refuses(security, wrapped)
		own, err := (&securityContext{key: key}).wrap(message, seal)
		require.NoError(t, err)
		refuses(&securityContext{key: key}, own)
		for at := gssapi.HdrLen; at < len(wrapped); at++ {
			altered := slices.Clone(wrapped)
			altered[at] ^= 1
			refuses(&securityContext{key: key}, altered)
			refuses(&securityContext{key: key}, wrapped[:at])
		}
	}
}

func TestAnOversizedFrameIsRefused(t *testing.T) {
	_, err := (&stream{socket: bytes.NewBufferString("HTTP/1.1 400"), protection: unprotected}).Read(make([]byte, 1))
	require.ErrorContains(t, err, "too large")
}

func TestServiceName(t *testing.T) {
	for principal, want := range map[string]string{
		"hive/_HOST@EXAMPLE.COM": "hive/hms1.example.com", "hive": "hive/hms1.example.com", "hive/balancer@EXAMPLE.COM": "hive/balancer",
	} {
		require.Equal(t, want, ServiceName(principal, "HMS1.example.com"))
	}
}
