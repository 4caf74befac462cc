package content

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/internal/markup"
)

// Stored text has these nodes too. They become ordinary ones for each reader.
const (
	// Their Value is in RFC 3339.
	dateNode     markup.Kind = "date"
	timeNode     markup.Kind = "time"
	dateTimeNode markup.Kind = "datetime"
	// Their Value is a place in Texts.Shared, which holds plain text or Markdown.
	sharedNode   markup.Kind = "shared"
	markdownNode markup.Kind = "markdown"
)

// Texts is an event in words, for all of its readers. [Texts.For] gives one reader's.
type Texts struct {
	Versions []version[stored] `json:"versions"`
	// Shared holds the long values that templates have printed, each once.
	Shared []string `json:"shared,omitzero"`
	// Data is an object of the payload's exposed keys, or nil.
	Data jsontext.Value `json:"data,omitzero"`

	// parsed has an entry for each of Shared, so that the messages of a batch share the work.
	parsed []func() markup.Doc
}

// DecodeTexts reverses [Texts.Encode].
func DecodeTexts(encoded string) (t Texts, err error) {
	if !strings.HasPrefix(encoded, `{"versions":`) {
		return decodeByLanguage(encoded)
	}
	if err := json.Unmarshal([]byte(encoded), &t); err != nil {
		return Texts{}, err
	}
	for _, source := range t.Shared {
		t.parsed = append(t.parsed, sync.OnceValue(func() markup.Doc { return parseValue(source) }))
	}
	return t, nil
}

// decodeByLanguage reads what release 1 stored: every field of every language, by tag.
func decodeByLanguage(encoded string) (t Texts, err error) {
	var byLanguage map[string]version[string]
	err = json.Unmarshal([]byte(encoded), &byLanguage)
	for tag, v := range byLanguage {
		v.Language = tag
		t.Versions = append(t.Versions, convert(v, func(text string, _ field, _ string) stored { return storedText(text) }))
	}
	slices.SortFunc(t.Versions, func(a, b version[stored]) int { return strings.Compare(a.Language, b.Language) })
	return t, err
}

func (t Texts) sharedAt(n markup.Node) (at int, ok bool) {
	at, err := strconv.Atoi(n.Value)
	return at, err == nil && at >= 0 && at < len(t.Shared)
}

// stored is one field of a version. It is nil if the version leaves it to another, and may be empty if not.
// In JSON a text is a string, and any other node is [kind, value, children…], which no text can imitate.
type stored markup.Doc

func storedText(text string) stored { return stored(markup.Doc{}.Add(markup.Node{Value: text})) }

// UnmarshalJSONFrom reads a string, or a list of nodes.
func (s *stored) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	n, err := readNode(dec, false)
	*s = stored(markup.Doc{}.Add(markup.Node{Value: n.Value}).Add(n.Children...))
	return err
}

var errBadNode = errors.New("a stored text is neither a string nor a list of nodes")

// readNode reads a string, or a list. The list of a field has no kind and no value.
func readNode(dec *jsontext.Decoder, hasKind bool) (n markup.Node, err error) {
	switch token, err := dec.ReadToken(); {
	case err != nil:
		return n, err
	case token.Kind() == '"':
		return markup.Node{Value: token.String()}, nil
	case token.Kind() != '[':
		return n, errBadNode
	}
	for dec.PeekKind() != ']' {
		child, err := readNode(dec, true)
		if err != nil {
			return n, err
		}
		n.Children = append(n.Children, child)
	}
	if hasKind {
		if len(n.Children) < 2 {
			return n, errBadNode
		}
		n = markup.Node{Kind: markup.Kind(n.Children[0].Value), Value: n.Children[1].Value, Children: n.Children[2:]}
	}
	_, err = dec.ReadToken()
	return n, err
}
