// Package signature signs requests as Standard Webhooks
// (https://www.standardwebhooks.com) says.
package signature

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// SecretForm says in words what [Valid] takes.
const SecretForm = `"whsec_" and 24 to 64 bytes in base64`

// Valid reports whether secret has the standard's form. Its library would take a key of any length.
func Valid(secret string) bool {
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	return prefixed && err == nil && len(key) >= 24 && len(key) <= 64
}

// Header returns the headers that sign body now, with each of secrets so that
// one can be rotated. Its errors quote no secret.
func Header(id string, body []byte, secrets []string) (http.Header, error) {
	if len(secrets) == 0 {
		return nil, errors.New("there is no secret to sign with")
	}
	now := time.Now()
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil || !Valid(secret) {
			return nil, fmt.Errorf("the secret at index %d must be %s", i, SecretForm)
		}
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return nil, fmt.Errorf("sign: %w", err)
		}
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header, nil
}
