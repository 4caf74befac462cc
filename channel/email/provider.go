package email

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/reference"
)

// Provider is a service whose bounces and complaints Belfry can read. Each mail
// gets the headers that the provider repeats in its webhook.
type Provider int

// The providers. Each has a package of its name, with the handler for its webhook.
const (
	SES Provider = iota + 1
	Postmark
	SendGrid
)

var providerHosts = map[Provider]*regexp.Regexp{
	SES:      regexp.MustCompile(`(?i)^email-smtp(-fips)?\.[a-z0-9-]+\.(amazonaws\.com|api\.aws)\.?$`),
	Postmark: regexp.MustCompile(`(?i)\.postmarkapp\.com\.?$`),
	SendGrid: regexp.MustCompile(`(?i)\.sendgrid\.net\.?$`),
}

// providerAt returns the provider that runs host, or zero.
func providerAt(host string) Provider {
	for provider, hosts := range providerHosts {
		if hosts.MatchString(host) {
			return provider
		}
	}
	return 0
}

// mark adds the reference to m. Its error follows the name of the field, Headers.
func (p Provider) mark(h headers, m channel.Message) error {
	switch p {
	case SES:
		h.set(reference.Header, reference.Of(m))
	case Postmark:
		h.set("X-PM-KeepID", "true") // or it replaces Message-ID
		// Postmark takes 80 characters in a field.
		for i, part := range slices.Collect(slices.Chunk([]byte(reference.Of(m)), 80)) {
			h.set(fmt.Sprintf("X-PM-Metadata-%s%d", reference.Key, i), string(part))
		}
	case SendGrid:
		value, err := withUniqueArg(h["x-smtpapi"].value, reference.Key, reference.Of(m))
		h.set("X-SMTPAPI", value)
		return err
	}
	return nil
}

// withUniqueArg adds to the settings that the host may have given SendGrid.
func withUniqueArg(given, key, value string) (string, error) {
	var settings map[string]any
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(given, "{}")))
	decoder.UseNumber()
	if decoder.Decode(&settings) != nil || settings == nil {
		return "", errors.New("has an X-SMTPAPI that is not a JSON object")
	}
	args, ok := settings["unique_args"].(map[string]any)
	if !ok {
		args = make(map[string]any)
	}
	args[key], settings["unique_args"] = value, args
	text, err := json.MarshalIndent(settings, "", "") // its breaks become spaces, where the header can fold

	// Escapes keep the header from being written as encoded words, which are not JSON.
	var ascii strings.Builder
	for _, unit := range utf16.Encode([]rune(oneLine(string(text)))) {
		if unit > '~' || unit == '?' {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		} else {
			ascii.WriteByte(byte(unit))
		}
	}
	return ascii.String(), err
}
