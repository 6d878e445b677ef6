package sparkfunc

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"strings"

	"hudiflight/internal/fault"
)

// aesDecrypt takes the data, the key, the mode, the padding and the associated data. It gives NULL if they do not go together.
func aesDecrypt(a arguments) (any, error) {
	data, mode, padding, associated := []byte(a.text(0)), strings.ToUpper(a.text(2)), strings.ToUpper(a.text(3)), []byte(a.text(4))
	block, err := aes.NewCipher([]byte(a.text(1)))
	if mode == "GCM" && padding != "NONE" && padding != "DEFAULT" ||
		mode != "GCM" && (mode != "ECB" && mode != "CBC" || padding != "PKCS" && padding != "DEFAULT" || len(associated) > 0) {
		return nil, fault.Invalid("the mode is GCM with the padding NONE, or else ECB or CBC with PKCS and without associated data")
	} else if err != nil {
		return nil, nil
	} else if mode != "GCM" {
		plain, ok := decryptBlocks(block, data, mode == "CBC")
		return orNull(string(plain), ok, nil)
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block) // Like Spark, it has the nonce before the data.
	if err != nil {
		return nil, err
	}
	plain, err := gcm.Open(nil, nil, data, associated)
	return orNull(string(plain), err == nil, nil)
}

// decryptBlocks works in place. Chained blocks come after their initialisation vector.
func decryptBlocks(block cipher.Block, data []byte, chained bool) (plain []byte, ok bool) {
	if len(data)%aes.BlockSize != 0 || chained && len(data) == 0 {
		return nil, false
	} else if plain = data; chained {
		plain = data[aes.BlockSize:]
		cipher.NewCBCDecrypter(block, data[:aes.BlockSize]).CryptBlocks(plain, plain)
	} else {
		for at := 0; at < len(plain); at += aes.BlockSize {
			block.Decrypt(plain[at:], plain[at:])
		}
	}
	if len(plain) == 0 {
		return nil, true
	}
	padding := plain[len(plain)-1]
	plain, ok = bytes.CutSuffix(plain, bytes.Repeat([]byte{padding}, int(padding)))
	return plain, ok && padding > 0 && padding <= aes.BlockSize
}
