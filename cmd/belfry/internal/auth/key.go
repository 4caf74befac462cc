package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// These are what RFC 7518 asks of a key for HS256, and for RS256.
const minSecretBytes, minRSABits = 32, 2048

// keyParsers holds the algorithms on offer.
var keyParsers = map[string]func([]byte) (any, error){
	"HS256": func(secret []byte) (any, error) { return secret, nil },
	"RS256": func(pem []byte) (any, error) { return jwt.ParseRSAPublicKeyFromPEM(pem) },
	"ES256": func(pem []byte) (any, error) { return jwt.ParseECPublicKeyFromPEM(pem) },
	"EdDSA": func(pem []byte) (any, error) { return jwt.ParseEdPublicKeyFromPEM(pem) },
}

func parseKey(algorithm, text string) (any, error) {
	key, err := keyParsers[algorithm]([]byte(text))
	if err != nil {
		return nil, err
	}
	return key, checkKey(key)
}

// checkKey refuses a key that is weak, or that its algorithm cannot use.
func checkKey(key any) error {
	switch key := key.(type) {
	case []byte:
		if len(key) < minSecretBytes {
			return fmt.Errorf("it must be at least %d bytes", minSecretBytes)
		}
		if strings.Contains(string(key), "-----BEGIN") {
			return errors.New("it is a PEM key, and whoever has read that could sign tokens")
		}
	case *rsa.PublicKey:
		if key.N.BitLen() < minRSABits {
			return fmt.Errorf("it has %d bits, and needs at least %d", key.N.BitLen(), minRSABits)
		}
	case *ecdsa.PublicKey:
		if key.Curve != elliptic.P256() {
			return fmt.Errorf("its curve is %s, and must be P-256", key.Params().Name)
		}
	}
	return nil
}
