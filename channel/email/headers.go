package email

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

const (
	maxSubject = 200
	// maxWord leaves room for a header's name within SMTP's 998 bytes a line.
	maxWord = 900
)

var (
	headerName     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,75}$`)
	reservedHeader = regexp.MustCompile(`(?i)^(from|sender|reply-to|to|cc|bcc|subject|date|message-id|mime-version|return-path|received|` +
		`dkim-signature|list-unsubscribe(-post)?|(content-|resent-|x-belfry-|x-pm-metadata-belfry).*)$`)
)

// headers holds a mail's optional headers, by their names in lower case.
type headers map[string]header

type header struct{ name, value string }

func (h headers) set(name, value string) { h[strings.ToLower(name)] = header{name, value} }

// add takes the host's headers. Its error follows the name of the field, and quotes no value.
func (h headers) add(given map[string]string) error {
	seen := make(map[string]bool)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := oneLine(given[name])
		switch {
		case !headerName.MatchString(name):
			return fmt.Errorf("has a name that is not 1 to 76 letters, digits and hyphens: %q", outline.Cut(name, 40))
		case reservedHeader.MatchString(name):
			return fmt.Errorf("may not set %s", name)
		case seen[strings.ToLower(name)]:
			return fmt.Errorf("has %s twice", name)
		case slices.ContainsFunc(strings.Split(value, " "), func(word string) bool { return len(word) > maxWord }):
			return fmt.Errorf("has more than %d bytes without a space in %s", maxWord, name)
		}
		seen[strings.ToLower(name)] = true
		h.set(name, value)
	}
	return nil
}

func (a *Adapter) usualHeaders(m channel.Message) headers {
	h := make(headers)
	h.set("Auto-Submitted", "auto-generated")
	h.set("X-Auto-Response-Suppress", "OOF, AutoReply") // the same, for Exchange
	if thread := threadOf(m); thread != "" {
		root := "<" + thread + "@" + domainOf(a.from) + ">"
		h.set("References", root)
		h.set("In-Reply-To", root)
	}
	return h
}

// threadOf names the source of m, or is empty if m has several. It is a hash, so
// that an id of any shape is safe in a header.
func threadOf(m channel.Message) string {
	first := m.Items[0]
	for _, item := range m.Items {
		if item.SourceType != first.SourceType || item.SourceID != first.SourceID {
			return ""
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", m.TenantID, first.SourceType, first.SourceID))
	return fmt.Sprintf("source.%x", sum[:16])
}

// oneLine also joins runs of spaces, which folding would turn into blank lines.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(outline.Line(text), func(r rune) bool { return r == ' ' }), " ")
}

// literal encodes a text that holds "=?". Left alone, as go-mail leaves all
// ASCII, a mail client would decode it into some other text.
func literal(text string) string {
	if !strings.Contains(text, "=?") {
		return text
	}
	return strings.Join(encodedWords(text), " ")
}

// fold breaks a link that would pass SMTP's 998 bytes a line. RFC 2369 has
// readers ignore the white space.
func fold(link string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(link), 970)), []byte("\r\n ")))
}
