// Package testphone holds made-up keys and addresses for the services that reach phones.
package testphone

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"sync"
)

// Addresses and names in the shapes that the services use.
const (
	FCMToken   = "cW9kZXZpY2VpZDEyMzQ1Ng:APA91b-made_up"
	AppleToken = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"
	Number     = "+14155550100"
	AccountSID = "AC" + "00000000000000000000000000000001"
)

// ServiceAccount returns the key file of an account in the Firebase project "tracker".
var ServiceAccount = sync.OnceValue(func() string {
	return string(must(json.Marshal(map[string]string{
		"type": "service_account", "project_id": "tracker", "client_email": "push@tracker.example", "private_key_id": "k1",
		"private_key": encode(must(rsa.GenerateKey(rand.Reader, 2048))), "token_uri": "never used",
	})))
})

// AppleKey returns the content of a new .p8 file.
func AppleKey() string { return encode(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))) }

func encode(key any) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
