package dkim_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email/dkim"
	"github.com/belfry/belfry/channel/internal/adaptertest"
)

// TestPostfix, in package email, has another program verify the signatures.
func TestNew(t *testing.T) {
	t.Parallel()
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	public := pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&private.PublicKey)})
	for field, config := range map[string]dkim.Config{
		"Domain":   {Domain: "example.com; l=0", Selector: "mail", Key: key},
		"Selector": {Domain: "example.com", Key: key},
		"Key":      {Domain: "example.com", Selector: "mail", Key: public},
	} {
		_, err := dkim.New(config)
		adaptertest.Contains(t, fmt.Sprint(err), "Config."+field)
	}

	signer, err := dkim.New(dkim.Config{Domain: "example.com", Selector: "mail", Key: key})
	if err != nil {
		t.Fatal(err)
	}
	const mail = "From: a@example.com\r\n\r\nHello\r\n"
	signed, err := signer.Sign(t.Context(), channel.Message{}, []byte(mail))
	adaptertest.Contains(t, fmt.Sprint(string(signed), err), "DKIM-Signature: a=rsa-sha256", "d=example.com", mail)
}
