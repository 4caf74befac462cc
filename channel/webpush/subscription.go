package webpush

import (
	"crypto/ecdh"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
)

const authSize = 16

// subscription is an address that has been checked.
type subscription struct {
	endpoint, origin string
	// key and auth are the browser's, and encrypt its messages.
	key  *ecdh.PublicKey
	auth []byte
	// serverKey is the public VAPID key that it was made for, or "" if it does not say.
	serverKey string
}

var defaultPorts = map[string]string{"https": ":443", "http": ":80"}

// parseSubscription reads the JSON of a PushSubscription. Its errors quote none of it.
func parseSubscription(address string, allowHTTP bool) (s subscription, err error) {
	var given struct {
		Endpoint string `json:"endpoint"`
		Keys     struct {
			P256dh string `json:"p256dh"`
			Auth   string `json:"auth"`
		} `json:"keys"`
		ApplicationServerKey string `json:"applicationServerKey"`
	}
	if json.Unmarshal([]byte(address), &given) != nil {
		return s, errors.New("must be a browser's push subscription, as JSON")
	}
	u, err := url.Parse(given.Endpoint)
	if err != nil || u.Hostname() == "" || u.User != nil || (u.Scheme != "https" && (u.Scheme != "http" || !allowHTTP)) {
		return s, errors.New("must have an https URL, with no user name, in endpoint")
	}
	s.endpoint, s.origin = given.Endpoint, u.Scheme+"://"+strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
	if s.key, err = ecdh.P256().NewPublicKey(decode(given.Keys.P256dh)); err != nil {
		return s, errors.New("must have a P-256 public key in keys.p256dh")
	}
	if s.auth = decode(given.Keys.Auth); len(s.auth) != authSize {
		return s, errors.New("must have 16 bytes in keys.auth")
	}
	if given.ApplicationServerKey != "" {
		serverKey := decode(given.ApplicationServerKey)
		if len(serverKey) != publicKeySize {
			return s, errors.New("must have a public VAPID key, or nothing, in applicationServerKey")
		}
		s.serverKey = encode(serverKey)
	}
	return s, nil
}

func encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

// decode reads base64url with or without padding. It returns nil for anything else.
func decode(text string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return data
}
