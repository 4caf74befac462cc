// Package dkim signs mail, for a relay that does not do so itself.
//
//	signer, err := dkim.New(dkim.Config{Domain: "example.com", Selector: "mail", Key: pemBytes})
//	mailer, err := email.New(email.Config{Addr: addr, From: from, Sign: signer.Sign})
package dkim

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"regexp"
	"slices"

	msgauth "github.com/emersion/go-msgauth/dkim"

	"github.com/belfry/belfry/channel"
)

// Config configures a [Signer]. All of it is required.
type Config struct {
	// Domain and Selector say where the public key is: in the TXT record of
	// SELECTOR._domainkey.DOMAIN. For DMARC, Domain is that of the sender.
	Domain, Selector string
	// Key is the private key in PEM: RSA of at least 1,024 bits, or Ed25519.
	Key []byte
}

// Signer adds a DKIM signature to mail.
type Signer struct{ options msgauth.SignOptions }

// covered lists the headers that are signed. RFC 8058 requires the two for unsubscribing.
var covered = []string{
	"From", "To", "Cc", "Reply-To", "Subject", "Date", "Message-ID", "In-Reply-To", "References",
	"MIME-Version", "Content-Type", "Auto-Submitted", "List-Id", "List-Unsubscribe", "List-Unsubscribe-Post",
}

var dnsName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)

// New checks config and returns a signer. It does no I/O.
func New(config Config) (*Signer, error) {
	if !dnsName.MatchString(config.Domain) {
		return nil, errors.New(`dkim: Config.Domain must be a domain in ASCII, such as "example.com"`)
	}
	if !dnsName.MatchString(config.Selector) {
		return nil, errors.New(`dkim: Config.Selector must be a DNS label, such as "mail"`)
	}
	key := parseKey(config.Key)
	if key == nil {
		return nil, errors.New("dkim: Config.Key must be a private key in PEM with no passphrase: RSA of at least 1,024 bits, or Ed25519")
	}
	return &Signer{msgauth.SignOptions{
		Domain: config.Domain, Selector: config.Selector, Signer: key,
		// Relays fold headers anew, which only the relaxed form survives.
		HeaderCanonicalization: msgauth.CanonicalizationRelaxed, BodyCanonicalization: msgauth.CanonicalizationRelaxed,
		// Each is named twice, so that nobody can add a second one (RFC 6376, 8.15).
		HeaderKeys: slices.Concat(covered, covered),
	}}, nil
}

func parseKey(text []byte) crypto.Signer {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		if key, err = x509.ParsePKCS1PrivateKey(block.Bytes); err != nil {
			return nil
		}
	}
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return key
	case *rsa.PrivateKey:
		if key.N.BitLen() >= 1024 {
			return key
		}
	}
	return nil
}

// Sign returns mail with its signature in front. It fits email.Config.Sign.
func (s *Signer) Sign(_ context.Context, _ channel.Message, mail []byte) ([]byte, error) {
	var signed bytes.Buffer
	err := msgauth.Sign(&signed, bytes.NewReader(mail), &s.options)
	return signed.Bytes(), err
}
