package sasl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The flags of a wrap token (RFC 4121, section 4.2.2).
const (
	fromServer = 1
	isSealed   = 2
	usesSubkey = 4
)

var errTampered = errors.New("a message from the service was altered or replayed on its way")

// A securityContext protects the messages of one connection, as RFC 4121 says.
type securityContext struct {
	key           types.EncryptionKey
	flags         byte // usesSubkey, or none
	authenticator types.Authenticator
	// The sequence numbers of the next messages.
	sent, received uint64
}

// newSecurityContext also returns the token that opens the context.
func newSecurityContext(kerberos *client.Client, service string) (*securityContext, []byte, error) {
	ticket, key, err := kerberos.GetServiceTicket(service)
	switch {
	case err != nil && strings.Contains(err.Error(), "S_PRINCIPAL_UNKNOWN"): // gokrb5's errors differ only in their text.
		return nil, nil, fmt.Errorf("the KDC does not know the service %s; check the metastore's principal, and give its host by its full name", service)
	case err != nil:
		return nil, nil, fmt.Errorf("getting a Kerberos ticket for %s: %w", service, err)
	case key.KeyType == etypeID.RC4_HMAC || key.KeyType == etypeID.DES3_CBC_SHA1_KD:
		return nil, nil, fmt.Errorf("the ticket for %s has an RC4 or DES key, which is not supported; give that principal an AES key", service)
	}
	wanted := []int{gssapi.ContextFlagMutual, gssapi.ContextFlagReplay, gssapi.ContextFlagSequence, gssapi.ContextFlagConf, gssapi.ContextFlagInteg}
	token, err := spnego.NewKRB5TokenAPREQ(kerberos, ticket, key, wanted, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, nil, err
	}
	request, err := token.Marshal()
	if err != nil {
		return nil, nil, err
	} else if err := token.APReq.DecryptAuthenticator(key); err != nil { // gokrb5 tells in no other way which time and number it chose.
		return nil, nil, err
	}
	authenticator := token.APReq.Authenticator
	return &securityContext{key: key, authenticator: authenticator, sent: uint64(authenticator.SeqNumber)}, request, nil
}

// accept checks the service's reply, which repeats our time under the ticket's key.
func (c *securityContext) accept(reply []byte) error {
	var token spnego.KRB5Token
	var proof messages.EncAPRepPart
	if token.Unmarshal(reply) != nil || !token.IsAPRep() {
		return errors.New("it did not accept the ticket")
	}
	plain, err := crypto.DecryptEncPart(token.APRep.EncPart, c.key, keyusage.AP_REP_ENCPART)
	if err != nil || proof.Unmarshal(plain) != nil || !proof.CTime.Equal(c.authenticator.CTime) || proof.Cusec != c.authenticator.Cusec {
		return errors.New("it did not prove that it is that service")
	}
	if c.received = uint64(uint32(proof.SequenceNumber)); len(proof.Subkey.KeyValue) > 0 {
		c.key, c.flags = proof.Subkey, usesSubkey
	}
	return nil
}

// sealedHeader is a sealed token's header, which stands before the ciphertext and again at the end of the plaintext.
// gokrb5 has only the tokens that are signed.
func sealedHeader(flags byte, sequence uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{0x05, 0x04, flags | isSealed, 0xFF, 0, 0, 0, 0}, sequence)
}

// wrap signs a message, and with seal encrypts it too.
func (c *securityContext) wrap(message []byte, seal bool) ([]byte, error) {
	sequence := c.sent
	c.sent++
	if seal {
		header := sealedHeader(c.flags, sequence)
		encrypted, err := crypto.GetEncryptedData(slices.Concat(message, header), c.key, keyusage.GSSAPI_INITIATOR_SEAL, 0)
		return append(header, encrypted.Cipher...), err
	}
	token := gssapi.WrapToken{Flags: c.flags, SndSeqNum: sequence, Payload: message}
	if err := token.SetCheckSum(c.key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil {
		return nil, err
	}
	token.EC = uint16(len(token.CheckSum))
	return token.Marshal()
}

// unwrap returns the service's next message.
func (c *securityContext) unwrap(wrapped []byte, seal bool) ([]byte, error) {
	sequence := c.received
	c.received++
	if seal {
		const leastCipherBytes = 44 // a confounder, the header and a checksum; gokrb5 panics on much less
		header := sealedHeader(c.flags|fromServer, sequence)
		if !bytes.HasPrefix(wrapped, header) || len(wrapped) < len(header)+leastCipherBytes {
			return nil, errTampered
		}
		plain, err := crypto.DecryptMessage(wrapped[len(header):], c.key, keyusage.GSSAPI_ACCEPTOR_SEAL)
		if err != nil || !bytes.HasSuffix(plain, header) {
			return nil, errTampered
		}
		return plain[:len(plain)-len(header)], nil
	}
	var token gssapi.WrapToken
	if token.Unmarshal(wrapped, true) != nil || token.SndSeqNum != sequence {
		return nil, errTampered
	} else if intact, _ := token.Verify(c.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !intact {
		return nil, errTampered
	}
	return token.Payload, nil
}
