// Package testpush is the browser's side of Web Push's encryption.
package testpush

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
)

// Browser holds the keys of a subscription.
type Browser struct {
	key  *ecdh.PrivateKey
	auth []byte
}

// NewBrowser makes new keys.
func NewBrowser() Browser {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		panic(err) // the system's source of randomness never fails
	}
	return Browser{key, []byte(rand.Text()[:16])}
}

// Subscription is an address on a Web Push channel, once it is JSON.
type Subscription struct {
	Endpoint  string            `json:"endpoint"`
	Keys      map[string]string `json:"keys"`
	ServerKey string            `json:"applicationServerKey"`
}

// Subscribe returns the browser's subscription at an endpoint.
func (b Browser) Subscribe(endpoint, serverKey string) Subscription {
	encode := base64.RawURLEncoding.EncodeToString
	return Subscription{endpoint, map[string]string{"p256dh": encode(b.key.PublicKey().Bytes()), "auth": encode(b.auth)}, serverKey}
}

// Decrypt returns the text of a request's body.
func (b Browser) Decrypt(body []byte) (string, error) {
	const keyStart, keyEnd = 21, 86
	if len(body) < keyEnd {
		return "", errors.New("the body is shorter than its header")
	}
	salt, senderKey := body[:16], body[keyStart:keyEnd]
	sender, err := ecdh.P256().NewPublicKey(senderKey)
	if err != nil {
		return "", err
	}
	// A failure of these shows as one to open the record.
	shared, _ := b.key.ECDH(sender)
	material, _ := hkdf.Key(sha256.New, shared, b.auth, "WebPush: info\x00"+string(b.key.PublicKey().Bytes())+string(senderKey), 32)
	key, _ := hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, nonceErr := hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	block, err := aes.NewCipher(key)
	if err := cmp.Or(nonceErr, err); err != nil {
		return "", err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return "", err
	}
	record, err := gcm.Open(nil, nonce, body[keyEnd:], nil)
	return strings.TrimSuffix(strings.TrimRight(string(record), "\x00"), "\x02"), err
}
