package policy

import (
	"net/mail"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/belfry/belfry/contract"
)

// ComparableAddress is the form in which the suppression list holds an address.
// A mailbox is in lower case, with its domain as a relay would report it.
func ComparableAddress(address string) string {
	if address = strings.TrimSpace(address); strings.ContainsAny(address, "<(") { // "Kim <kim@example.com>"
		if mailbox, err := mail.ParseAddress(address); err == nil {
			address = mailbox.Address
		}
	}
	at := strings.LastIndexByte(address, '@')
	if at <= 0 {
		return address
	}
	domain := strings.ToLower(address[at:])
	if ascii, err := idna.ToASCII(domain[1:]); err == nil {
		domain = "@" + ascii
	}
	return strings.ToLower(address[:at]) + domain
}

// Suppressed reports whether the kinds of feedback that an address has had stop a message to it.
// A secret always goes, since it is how somebody with a mended mailbox gets back in.
func Suppressed(kinds []string, urgent, sensitive bool) bool {
	return !sensitive && len(kinds) > 0 && (!urgent || slices.Contains(kinds, string(contract.FeedbackBounced)))
}
