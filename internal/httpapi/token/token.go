// Package token writes and reads the tokens in unsubscribe links. A token
// never expires, since people unsubscribe from old mail.
package token

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// UnsubscribePath is where the page is served, below the module's handler. A token follows it.
const UnsubscribePath = "/unsubscribe/"

// macBytes is 128 bits of an HMAC-SHA-256.
const macBytes = 16

// Unsubscribe is what a link may turn off and on again.
type Unsubscribe struct {
	TenantID, UserID, Channel string
	// Address is a guest's. It counts only with no UserID.
	Address    string
	Categories []string
}

// Signer signs with its first secret, and accepts any of them.
type Signer struct {
	Secrets [][]byte
}

// Sign returns a token that is safe in a path.
func (s Signer) Sign(c Unsubscribe) string {
	parts := []string{c.TenantID, c.UserID, c.Channel}
	if c.UserID == "" {
		parts = append(parts, c.Address)
	}
	body := []byte(strings.Join(append(parts, c.Categories...), "\x00")) // no id holds a NUL
	return base64.RawURLEncoding.EncodeToString(append(mac(s.Secrets[0], body), body...))
}

// Verify returns what Sign put into a token.
func (s Signer) Verify(token string) (Unsubscribe, bool) {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || len(raw) < macBytes {
		return Unsubscribe{}, false
	}
	sum, body := raw[:macBytes], raw[macBytes:]
	for _, secret := range s.Secrets {
		if hmac.Equal(sum, mac(secret, body)) {
			parts := strings.Split(string(body), "\x00")
			link := Unsubscribe{TenantID: parts[0], UserID: parts[1], Channel: parts[2], Categories: parts[3:]}
			if link.UserID == "" {
				link.Address, link.Categories = parts[3], parts[4:]
			}
			return link, true
		}
	}
	return Unsubscribe{}, false
}

func mac(secret, body []byte) []byte {
	h := hmac.New(sha256.New, secret)
	h.Write([]byte("belfry unsubscribe\x00")) // the host may sign other things with this secret
	h.Write(body)
	return h.Sum(nil)[:macBytes]
}

// Link returns the unsubscribe link for a message, or "" if the host has no base URL or secret.
func (s Signer) Link(baseURL, tenant, userID, address, channel string, categories []string) string {
	if baseURL == "" || len(s.Secrets) == 0 {
		return ""
	}
	token := s.Sign(Unsubscribe{TenantID: tenant, UserID: userID, Address: address, Channel: channel, Categories: categories})
	return strings.TrimSuffix(baseURL, "/") + UnsubscribePath + token
}
