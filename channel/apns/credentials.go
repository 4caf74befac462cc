package apns

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/channel/internal/post"
)

// Apple refuses a token that is an hour old, and one that replaces another within 20 minutes.
const (
	renewAfter    = 45 * time.Minute
	renewNoSooner = 20 * time.Minute
)

// Credentials let a tenant's messages reach one app.
type Credentials struct {
	// TeamID and KeyID have ten characters each, as the developer account shows them.
	TeamID, KeyID string
	// Key is the content of the .p8 file.
	Key string
	// Topic is the app's bundle id, such as "com.example.tracker".
	Topic string
	// Sandbox is for builds that are signed for development. TestFlight is production.
	Sandbox bool
}

// Check says what is wrong with c, and quotes none of it. It does no I/O.
func (c Credentials) Check() error {
	_, err := c.signingKey().open()
	return cmp.Or(c.checkNames(), err)
}

var (
	idShape    = regexp.MustCompile(`^[A-Z0-9]{10}$`)
	topicShape = regexp.MustCompile(`^[\w.-]+$`)
)

func (c Credentials) checkNames() error {
	switch {
	case !idShape.MatchString(c.TeamID):
		return errors.New("apns: Credentials.TeamID must be ten capital letters or digits")
	case !idShape.MatchString(c.KeyID):
		return errors.New("apns: Credentials.KeyID must be ten capital letters or digits")
	case !topicShape.MatchString(c.Topic):
		return errors.New("apns: Credentials.Topic must be the app's bundle id")
	}
	return nil
}

func (c Credentials) server() string {
	if c.Sandbox {
		return "https://api.sandbox.push.apple.com"
	}
	return "https://api.push.apple.com"
}

// signingKey is the part of [Credentials] that several apps can share.
type signingKey struct{ team, id, pem string }

func (c Credentials) signingKey() signingKey { return signingKey{c.TeamID, c.KeyID, c.Key} }

// session has connections of its own, because Apple ties each to the first key that it sees there.
type session struct {
	signingKey
	private *ecdsa.PrivateKey
	client  *post.Client

	mu     sync.Mutex
	token  string
	issued time.Time
}

func (k signingKey) open() (*session, error) {
	private, err := jwt.ParseECPrivateKeyFromPEM([]byte(k.pem))
	if err != nil || private.Curve != elliptic.P256() {
		return nil, errors.New("apns: Credentials.Key must hold the content of a .p8 file")
	}
	return &session{signingKey: k, private: private, client: post.NewHTTP2Client()}, nil
}

// providerToken returns a token that is younger than maxAge.
func (s *session) providerToken(now time.Time, maxAge time.Duration) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.issued) < maxAge {
		return s.token, nil
	}
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{"iss": s.team, "iat": now.Unix()})
	unsigned.Header["kid"] = s.id
	token, err := unsigned.SignedString(s.private)
	if err != nil {
		return "", fmt.Errorf("sign a provider token: %w", err)
	}
	s.token, s.issued = token, now.Round(0) // by the wall clock, which is what Apple judges
	return token, nil
}
