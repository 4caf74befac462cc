package signature_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/belfry/belfry/internal/signature"
)

func TestOnlyASecretOfTheStandardFormSigns(t *testing.T) {
	t.Parallel()
	key := func(bytes int) string { return base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", bytes))) }
	for secret, want := range map[string]bool{
		"whsec_" + key(24): true, "whsec_" + key(64): true,
		"whsec_" + key(23): false, "whsec_" + key(65): false, key(32): false, "whsec_" + key(32) + "!": false, "whsec_": false,
	} {
		if _, err := signature.Header("id", nil, []string{secret}); (err == nil) != want {
			t.Errorf("%q: got %v, want valid: %t", secret, err, want)
		}
	}
}
