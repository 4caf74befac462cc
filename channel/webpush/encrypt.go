package webpush

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
)

// Sizes in bytes, from RFC 8291.
const (
	maxBody       = 4096 // all that a push service must take
	saltSize      = 16
	publicKeySize = 65
	headerSize    = saltSize + 4 + 1 + publicKeySize
	trailerSize   = 1 + 16 // the delimiter and GCM's tag
	maxPlaintext  = maxBody - headerSize - trailerSize
)

// lastRecord is the delimiter that ends a message.
const lastRecord = 2

// encrypt returns a body that only the browser can read, under a key and a salt that are used once.
func encrypt(plaintext []byte, to subscription) ([]byte, error) {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // it never fails
	return encryptWith(key, salt, plaintext, to)
}

// encryptWith follows section 3.4 of RFC 8291, and writes one aes128gcm record.
func encryptWith(key *ecdh.PrivateKey, salt, plaintext []byte, to subscription) ([]byte, error) {
	shared, err := key.ECDH(to.key)
	if err != nil {
		return nil, err
	}
	public := key.PublicKey().Bytes()
	material, materialErr := hkdf.Key(sha256.New, shared, to.auth, "WebPush: info\x00"+string(to.key.Bytes())+string(public), sha256.Size)
	secret, secretErr := hkdf.Extract(sha256.New, material, salt)
	contentKey, keyErr := hkdf.Expand(sha256.New, secret, "Content-Encoding: aes128gcm\x00", 16)
	nonce, nonceErr := hkdf.Expand(sha256.New, secret, "Content-Encoding: nonce\x00", 12)
	block, err := aes.NewCipher(contentKey)
	if err := cmp.Or(materialErr, secretErr, keyErr, nonceErr, err); err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}

	body := append(make([]byte, 0, headerSize+len(plaintext)+trailerSize), salt...)
	body = binary.BigEndian.AppendUint32(body, maxBody)
	body = append(append(body, publicKeySize), public...)
	record := append(append(body[headerSize:], plaintext...), lastRecord) // it is encrypted in place
	return gcm.Seal(body, nonce, record, nil), nil
}
