package webpush

import (
	"cmp"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/push"
)

const (
	// signEvery is how long one token is used. Apple wants no more than one an hour.
	signEvery = 2 * time.Hour
	// tokenLife is half of what RFC 8292 allows, so that a wrong clock does no harm.
	tokenLife = 12 * time.Hour
)

// GenerateKey returns a new VAPID key in base64url. Only the private one need be kept.
func GenerateKey() (private, public string) {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		panic(err) // the system's source of randomness never fails
	}
	return encode(key.Bytes()), encode(key.PublicKey().Bytes())
}

// vapid proves to push services that a message is from the server that the browser subscribed to.
type vapid struct {
	subject string
	current string                       // a public key
	keys    map[string]*ecdsa.PrivateKey // by public key
	headers push.Sessions[tokenUse, string]
}

// tokenUse is what the requests that share a token have in common.
type tokenUse struct {
	publicKey, origin string
	since             int64
}

var subjectShape = regexp.MustCompile(`^(mailto:[^\s<>@:]+@|https://)[^\s<>@]+$`)

func newVAPID(config Config) (_ *vapid, err error) {
	if !subjectShape.MatchString(config.Subject) {
		return nil, errors.New("webpush: Config.Subject must be a mailto: or https: URL, such as mailto:ops@example.com")
	}
	v := &vapid{subject: config.Subject, keys: make(map[string]*ecdsa.PrivateKey)}
	if v.current, err = v.add(config.PrivateKey); err != nil {
		return nil, fmt.Errorf("webpush: Config.PrivateKey %w", err)
	}
	for i, old := range config.OldPrivateKeys {
		if _, err := v.add(old); err != nil {
			return nil, fmt.Errorf("webpush: Config.OldPrivateKeys[%d] %w", i, err)
		}
	}
	return v, nil
}

func (v *vapid) add(private string) (public string, err error) {
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), decode(strings.TrimSpace(private)))
	if err != nil {
		return "", errors.New(`must be a private VAPID key: 43 characters of base64url, as "belfry vapid" prints`)
	}
	point, err := key.PublicKey.Bytes()
	v.keys[encode(point)] = key
	return encode(point), err
}

// authorization returns the header of that name. It refuses a subscription that was made for
// a key that is not configured, so that no service gets the chance to call it dead.
func (v *vapid) authorization(to subscription, now time.Time) (string, error) {
	public, since := cmp.Or(to.serverKey, v.current), now.Truncate(signEvery)
	key, known := v.keys[public]
	if !known {
		return "", channel.Permanent(errors.New("the browser subscribed with a VAPID key that is not configured"))
	}
	return v.headers.Get(tokenUse{public, to.origin, since.Unix()}, func() (string, error) {
		claims := jwt.MapClaims{"aud": to.origin, "exp": since.Add(tokenLife).Unix(), "sub": v.subject}
		token, err := jwt.NewWithClaims(jwt.SigningMethodES256, claims).SignedString(key)
		return "vapid t=" + token + ", k=" + public, err
	})
}
