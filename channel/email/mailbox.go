package email

import (
	"encoding/base64"
	"errors"
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/belfry/belfry/channel/internal/outline"
)

var errMailbox = errors.New("is not one valid mailbox")

// parseMailbox reads one address, and spells its domain in Punycode, which every relay takes.
func parseMailbox(text string) (*mail.Address, error) {
	mailbox, err := mail.ParseAddress(text)
	if err != nil {
		return nil, errMailbox // err quotes the address
	}
	if domain := domainOf(mailbox); !isASCII(domain) {
		ascii, err := idna.Lookup.ToASCII(domain)
		if err != nil {
			return nil, errMailbox
		}
		mailbox.Address = strings.TrimSuffix(mailbox.Address, domain) + ascii
	}
	if len(mailbox.Address) > 254 { // RFC 5321, 4.5.3.1.3
		return nil, errMailbox
	}
	return mailbox, nil
}

// parseNamed reads a mailbox whose name may hold a user's text, unquoted. The
// address is the one in the last angle brackets, whatever comes before them.
func parseNamed(text string) (*mail.Address, error) {
	start := strings.LastIndexByte(text, '<')
	if start < 0 {
		return parseMailbox(text)
	}
	mailbox, err := parseMailbox(text[start:])
	if err != nil {
		return nil, err
	}
	mailbox.Name = strings.TrimSpace(text[:start])
	// A name that is quoted or encoded already, as mail.Address.String leaves it.
	if strings.HasPrefix(mailbox.Name, `"`) && strings.HasSuffix(mailbox.Name, `"`) || strings.HasSuffix(mailbox.Name, "?=") {
		if whole, err := mail.ParseAddress(text); err == nil {
			mailbox.Name = whole.Name
		}
	}
	return mailbox, nil
}

func domainOf(mailbox *mail.Address) string {
	return mailbox.Address[strings.LastIndexByte(mailbox.Address, '@')+1:]
}

func envelope(mailbox *mail.Address) string {
	return (&mail.Address{Address: mailbox.Address}).String()
}

// formatMailbox writes a mailbox for a header. It leaves only plain names to
// net/mail, which cannot parse its own encoding of one such as `CORP\jörg`.
func formatMailbox(mailbox *mail.Address) string {
	name := outline.Cut(outline.Line(mailbox.Name), 100)
	if isASCII(name) && !strings.Contains(name, "=?") {
		return (&mail.Address{Name: name, Address: mailbox.Address}).String()
	}
	return strings.Join(append(encodedWords(name), envelope(mailbox)), "\r\n ")
}

// encodedWords spells valid UTF-8 as RFC 2047 says.
func encodedWords(text string) (words []string) {
	for text != "" {
		end := min(len(text), 45) // to keep a word within 75 bytes
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		words, text = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(text[:end]))+"?="), text[end:]
	}
	return words
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}
