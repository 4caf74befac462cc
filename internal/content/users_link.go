package content

import (
	"net/url"
	"regexp"
	"slices"

	"github.com/belfry/belfry/internal/markup"
)

// readsAsAddress finds a scheme, an IP address, or a dot within a word. Some other marks look like a dot, and some show nothing.
var readsAsAddress = regexp.MustCompile(`://|\d\.\d+\.\d+\.\d|\S[.․．﹒·۔܁܂ꓸ][\p{Cf}\p{Mn}]*\pL|[[:alnum:]][。｡][\p{Cf}\p{Mn}]*[[:alpha:]]`)

// usersLink makes a link that cannot pose as another. A label that reads as an address,
// but is not the link's own, becomes text, and the real URL follows it.
func usersLink(target string, label markup.Doc) markup.Doc {
	u, err := url.Parse(target)
	if err != nil || u.User != nil { // as in https://bank.example@evil.example
		return label
	}
	text := label.Text()
	isOwn := text == u.Host || slices.Contains([]string{SafeURL(text), SafeURL(u.Scheme + "://" + text)}, target)
	if isOwn || !readsAsAddress.MatchString(text) {
		return markup.Doc{{Kind: markup.Link, Value: target, Children: label}}
	}
	return label.Add(markup.Node{Value: " ("}, markup.Node{Kind: markup.Link, Value: target, Children: markup.Doc{{Value: target}}}, markup.Node{Value: ")"})
}
