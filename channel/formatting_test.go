package channel_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/text/language"
	"pgregory.net/rapid"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/discord"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/channel/teams"
	"github.com/belfry/belfry/channel/webhook"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/testkit/testseed"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// message takes a Markdown body all the way from the catalog, through storage, to an adapter.
func message(body, value string, actions ...catalog.Action) channel.Message {
	compiled := must(content.Compile(catalog.Catalog{{Key: "c", Events: []catalog.EventType{
		{Key: "e", Title: "Title", Body: body, Markdown: true, Actions: actions},
	}}}, nil, language.English))
	texts := must(compiled.Type("e").Templates.Render(&content.Fields{Data: content.Data{"v": value}}))
	event := &content.Event{Sources: make([]contract.Source, 1), Texts: must(content.DecodeTexts(texts.Encode()))}
	return content.Composer{Catalog: compiled}.Compose(channel.Message{}, "", []content.Item{{Event: event}})
}

// view is what a reader of a medium gets.
type view struct {
	text     string
	elements []string // all structure and styles, in order
	links    []string
}

var (
	tag  = regexp.MustCompile(`<(/?[^\s>]+)([^>]*)>`)
	href = regexp.MustCompile(`href="([^"]*)"`)
)

func viewHTML(source string) view {
	v := view{text: html.UnescapeString(tag.ReplaceAllString(source, ""))}
	for _, match := range tag.FindAllStringSubmatch(source, -1) {
		if match[1] != "br" && match[1][0] != '/' {
			v.elements = append(v.elements, match[1])
		}
		if link := href.FindStringSubmatch(match[2]); link != nil {
			v.links = append(v.links, html.UnescapeString(link[1]))
		}
	}
	return v
}

// addJSON reads Slack's blocks and Teams' cards. It leaves out how text is split into runs.
func (v *view) addJSON(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			v.addJSON(child)
		}
	case map[string]any:
		look := fmt.Sprint(node["type"], node["style"], node["weight"], node["italic"], node["strikethrough"], node["fontType"])
		if kind, ok := node["type"].(string); ok && !slices.Contains(v.elements, look) {
			v.elements = append(v.elements, kind, look)
		}
		if url, ok := node["url"].(string); ok && !slices.Contains(v.links, url) {
			v.links = append(v.links, url)
		}
		for _, name := range []string{"text", "title", "blocks", "elements", "attachments", "content", "body", "inlines", "actions", "selectAction"} {
			if text, ok := node[name].(string); ok {
				v.text += text
			}
			v.addJSON(node[name])
		}
	}
}

func noSecret(context.Context, string, string) (string, error) { return "", nil }

func preview(adapter channel.Previewer, m channel.Message) (decoded map[string]any) {
	_, body, err := adapter.Preview(m)
	must(0, err)
	must(0, json.Unmarshal(body, &decoded))
	return decoded
}

func viewJSON(adapter channel.Previewer) func(channel.Message) view {
	return func(m channel.Message) (v view) {
		v.addJSON(preview(adapter, m))
		return v
	}
}

var (
	toMail    = must(email.New(email.Config{Addr: "localhost:25", From: "a@example.com"}))
	toSlack   = must(slack.New(slack.Config{Token: noSecret}))
	toTeams   = must(teams.New(teams.Config{WebhookURL: noSecret}))
	toDiscord = must(discord.New(discord.Config{WebhookURL: noSecret}))
	toWebhook = must(webhook.New(webhook.Config{Endpoint: func(context.Context, string, string) (webhook.Endpoint, error) { return webhook.Endpoint{}, nil }}))

	// CommonMark with raw HTML stands in for Discord's dialect. There <@…> is a mention, as a tag is here.
	asDiscord = goldmark.New(goldmark.WithExtensions(extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	safeHTML  = strings.Fields("p h3 blockquote pre ul ol li hr table tr th td strong em del code a")
)

var media = map[string]struct {
	view    func(channel.Message) view
	allowed []string
}{
	"custom": {func(m channel.Message) view { return viewHTML(m.Items[0].HTML) }, safeHTML},
	"plain":  {func(m channel.Message) view { return view{text: m.Items[0].Body} }, nil},
	"webhook": {func(m channel.Message) view {
		source, _ := preview(toWebhook, m)["data"].(map[string]any)["items"].([]any)[0].(map[string]any)["html"].(string)
		return viewHTML(source)
	}, safeHTML},
	"mail": {func(m channel.Message) view {
		_, body, _ := strings.Cut(must(toMail.Render(m)).HTML, "</h1>")
		return viewHTML(body)
	}, append([]string{"div"}, safeHTML...)},
	"mail text": {func(m channel.Message) view { return view{text: must(toMail.Render(m)).Text} }, nil},
	"slack": {viewJSON(toSlack), strings.Fields(
		"header plain_text rich_text rich_text_section rich_text_list rich_text_quote rich_text_preformatted text link")},
	"teams": {viewJSON(toTeams), strings.Fields("message AdaptiveCard RichTextBlock TextRun Action.OpenUrl")},
	"discord": {func(m channel.Message) view {
		var out strings.Builder
		source := strings.ReplaceAll(preview(toDiscord, m)["content"].(string), "&", "&amp;") // Discord has no entities
		must(0, asDiscord.Convert([]byte(source), &out))
		v := viewHTML(out.String())
		v.text = strings.ReplaceAll(v.text, "&amp;", "&") // in code
		return v
	}, safeHTML},
}

var fragments = []string{
	"word", " ", "*", "**", "_", "~~", "`", "```", "\\", "[", "]", "(", ")", "|", "#", "> ", "- ", "1. ", "<", ">", "\"", "!", "&#60;",
	"<b>", "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "![a](https://e.example/a.png)", "[a](javascript:alert(1))",
	"[a](java&#115;cript:b)", "<javascript:b>", "[a](data:text/html,b)", "[a](https://e.example/\"b)", "https://e.example/a_b_",
	"<!channel>", "<@U1>", "@everyone", "{{DATE(x)}}", "\uFDD00\uFDD1", `["date","2031-01-07"]`,
}

func values(more ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(more, fragments...)), 1, 14), func(parts []string) string { return strings.Join(parts, "") })
}

func TestAPrintedValueStaysText(t *testing.T) {
	t.Parallel()
	bodies := []string{"{{.Data.v}}", "a **b {{.Data.v}} c** d", "- {{.Data.v}}\n- b", "> {{.Data.v}}", "# {{.Data.v}}", "a | b\n-|-\n{{.Data.v}} | c"}
	for name, medium := range media {
		t.Run(name, func(t *testing.T) {
			testseed.Check(t, func(t *rapid.T) {
				body, value := rapid.SampledFrom(bodies).Draw(t, "body"), strings.TrimSpace(values().Draw(t, "value")+"z")
				got, harmless := medium.view(message(body, value)), medium.view(message(body, "z"))
				if !slices.Equal(got.elements, harmless.elements) || len(got.links) > 0 || !strings.Contains(got.text, value) {
					t.Fatalf("got %+v, where a harmless value gives %+v", got, harmless)
				}
			})
		})
	}
}

func TestUsersMarkdownCarriesNothingUnsafe(t *testing.T) {
	t.Parallel()
	bodies := []string{"Start\n\n{{markdown .Data.v}}\n\nEnd", "> Start {{markdown .Data.v}} End", "Start [{{markdown .Data.v}}](https://e.example) `{{markdown .Data.v}}` End"}
	for name, medium := range media {
		t.Run(name, func(t *testing.T) {
			testseed.Check(t, func(t *rapid.T) {
				value := values("\n", "\n\n", "\n```\n", "\n-|-\n", "\n    ", "\u202e", "&#x202e;").Draw(t, "value")
				got := medium.view(message(rapid.SampledFrom(bodies).Draw(t, "body"), value))
				for _, element := range got.elements {
					if !slices.Contains(medium.allowed, element) && !strings.Contains(element, "<nil>") {
						t.Fatalf("it has a %s: %+v", element, got)
					}
				}
				if slices.ContainsFunc(got.links, func(link string) bool {
					return !strings.HasPrefix(link, "https://") || strings.ContainsAny(link, "<> ")
				}) ||
					strings.Contains(got.text, "\u202e") || !strings.HasSuffix(strings.TrimSpace(got.text), "End") {
					t.Fatalf("got %+v", got)
				}
			})
		})
	}
}

const comment = "Hi **all**, see [the plan](https://e.example/p) and `a*b`.\n\n> It is *late*\n\n3. one\n   - two\n4. ~~three~~\n\n```\nx < y\n```\n\na | b\n-|-\n1 | 2"

func TestEachMediumHasItsOwnFormatting(t *testing.T) {
	t.Parallel()
	m := message("{{markdown .Data.v}}", comment, catalog.Action{Key: "yes", Label: "Approve", URL: "https://e.example/yes"}, catalog.Action{Key: "no", Label: "*No*", URL: "https://e.example/no"})
	if diff := cmp.Diff("Title\n\nHi all, see the plan (https://e.example/p) and a*b.\n\n> It is late\n\n3. one\n  - two\n4. ~~three~~\n\nx < y\n\na | b\n1 | 2\n\n"+
		"Approve: https://e.example/yes\n*No*: https://e.example/no\n", must(toMail.Render(m)).Text); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff("**Title**\nHi **all**, see [the plan](<https://e.example/p>) and `a*b`\\.\n\n> It is *late*\n\n3. one\n  - two\n4. ~~three~~\n\n```\nx < y\n```\n\n**a** \\| **b**\n1 \\| 2\n"+
		"[Approve](<https://e.example/yes>) · \\*No\\* (<https://e.example/no>)", preview(toDiscord, m)["content"]); diff != "" {
		t.Error(diff)
	}
	for adapter, want := range map[channel.Previewer][]string{
		toMail: {"<strong>all</strong>", `<a href="https://e.example/p"`, "<code", "<blockquote", "<em>late</em>", `<ol start="3"`, "<ul", "<del>", "x &lt; y</pre>", "<th", `href="https://e.example/yes"`, ">Approve</a>"},
		toSlack: {
			`{"type":"text","text":"all","style":{"bold":true}}`, `{"type":"link","text":"the plan","url":"https://e.example/p"}`, `"rich_text_quote"`,
			`"style":"ordered","offset":2`, `"style":"bullet","indent":1`, `"style":"ordered","offset":3`, `"rich_text_preformatted"`,
			`{"type":"button","text":{"type":"plain_text","text":"Approve","emoji":false},"url":"https://e.example/yes"}`,
		},
		toTeams: {
			`"text":"all","weight":"Bolder"`, `"url":"https://e.example/p"`, `"text":"a*b","fontType":"Monospace"`, `"text":"late","italic":true`, "•",
			`"ActionSet"`, `{"type":"Action.OpenUrl","title":"Approve","url":"https://e.example/yes"}`,
		},
		toWebhook: {`"html":`, `"actions":[{"key":"yes","label":"Approve","url":"https://e.example/yes"}`},
	} {
		_, body, err := adapter.Preview(m)
		adaptertest.Contains(t, string(must(body, err)), want...)
	}
}

func TestLongMarkdownIsCutAndKeepsItsActions(t *testing.T) {
	t.Parallel()
	m := message("{{markdown .Data.v}}", strings.Repeat("- **a** b [c](https://e.example/c)\n", 180), catalog.Action{Key: "yes", Label: "Approve", URL: "https://e.example/yes"})
	for adapter, most := range map[channel.Previewer]int{toSlack: 10_300, toTeams: 26_000, toDiscord: 4000} {
		_, body, err := adapter.Preview(m)
		if adaptertest.Contains(t, string(must(body, err)), "https://e.example/c", "…", "Approve"); len(body) > most {
			t.Errorf("%T made %d bytes", adapter, len(body))
		}
	}
}

func TestADigestKeepsActionsAndFitsSlack(t *testing.T) {
	t.Parallel()
	m := adaptertest.Digest(16, 16)
	for i := range m.Items {
		item := &m.Items[i]
		item.SourceName, item.Title, item.Body = strings.Repeat("s", 100), strings.Repeat("t", 200), strings.Repeat("b", 300)
		item.Actions = []channel.Action{{Key: "yes", Label: "Approve", URL: "https://e.example/yes"}, {Key: "bad", Label: "Bad", URL: "javascript:b"}}
	}
	for _, adapter := range []channel.Previewer{toMail, toSlack, toTeams, toDiscord, toWebhook} {
		_, body, err := adapter.Preview(m)
		if text := string(must(body, err)); !strings.Contains(text, "https://e.example/yes") || strings.Contains(text, "Bad") {
			t.Errorf("%T made %s", adapter, body)
		}
	}
	if blocks := must(json.Marshal(preview(toSlack, m)["blocks"])); len(blocks) > 10_000 {
		t.Errorf("Slack gets %d bytes of blocks", len(blocks))
	}
}
