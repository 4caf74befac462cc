package content_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"
	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/locale"
)

// rendered renders an event of task 42 in project 7, whose default language is lang.
func rendered(t *testing.T, lang string, kind catalog.EventType, payload string) (content.Texts, error) {
	t.Helper()
	templates, mistakes := content.CompileTemplates(kind, language.MustParse(lang))
	var p content.Payload
	if err := errors.Join(append(mistakes, jsonv2.Unmarshal([]byte(payload), &p))...); err != nil {
		t.Fatal(err)
	}
	texts, err := templates.Render(p.Event("task.changed", contract.Source{Type: "task", ID: "42"}, []contract.Source{{Type: "project", ID: "7"}}))
	if err != nil {
		return texts, err
	}
	texts.Data = templates.Exposed(payload)
	return content.DecodeTexts(texts.Encode())
}

func usual(texts content.Texts) content.Text { return texts.For(content.Reader{}, "") }

const sample = `{"data":{"s":"<a> & b/c","empty":"","null":null,"yes":true,"no":false,"n":5,"zero":0,"zeroes":0.00,"minus":-0,"price":1.50,
	"id":9007199254740993,"big":99999999999999999999,"list":["a","b"],"gaps":["a",null],"mixed":[null,{"name":"x"},"s",1.5,[]],"o":{"k":"v","null":null},"with-dash":"d"}}`

func TestWhatATemplatePrints(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`{{.EventType}} {{.SourceType}} {{.SourceID}} {{(index .Parents 0).ID}}`: "task.changed task 42 7",
		` {{.Data.s}} `: "<a> & b/c",
		`{{.Data.no}} {{.Data.zero}} [{{.Data.empty}}] {{.Data.o.k}}`:           "false 0 [] v",
		`{{.Data.id}} {{.Data.big}} {{.Data.price}} {{.Data.minus}}`:            "9007199254740993 99999999999999999999 1.50 -0",
		`{{printf "%.2f %.1f %03d %d" .Data.n .Data.price .Data.n .Data.big}}`:  "5.00 1.5 005 99999999999999999999",
		`{{range $i, $x := .Data.list}}{{if $i}}, {{end}}{{$x}}{{end}}`:         "a, b",
		`{{range .Data.mixed}}{{if .name}}{{.name}}{{else}}-{{end}}{{end}}`:     "-x---",
		`{{range $m := .Data.mixed}}{{default "-" $m.name}}{{end}}`:             "-x---",
		`{{range .Parents}}{{.Type}} {{$.Data.o.k}} {{$.SourceID}}{{end}}`:      "project v 42",
		`{{define "d"}}{{default "-" .}}{{end}}{{template "d" .Data.s.deeper}}`: "-",
		`{{range 2}}x{{end}}`: "xx",
		`{{.Data.zeroes}} {{printf "%.1f %v" .Data.zeroes .Data.minus}} {{default 1 .Data.zeroes}} {{plural .Data.zeroes "other" "#"}}`: "0.00 0.0 -0 0.00 0.00",
		`{{len .Data.list}} {{len .Data.o}} {{len .Data.empty}} {{len .Parents}}`:                                                       "2 1 0 1",
		`{{index .Data "with-dash"}} {{index .Data "list" .Data.zero}}`:                                                                 "d a",
		`{{pathescape .Data.s}} {{urlquery .Data.s}}`:                                                                                   "%3Ca%3E%20&%20b%2Fc %3Ca%3E+%26+b%2Fc",
		`{{default "x" .Data.absent}}{{default "y" .Data.empty}}{{default 1 0}}`:                                                        "xy0",
		`{{or .Data.null .Data.zeroes "else"}} {{and .Data.price .Data.zeroes}}`:                                                        "else 0.00",
		`{{$x := .Data.absent}}{{with .Data.o}}{{.k}}{{end}}`:                                                                           "v",
		`{{range .Data.absent}}x{{else}}none{{end}}`:                                                                                    "none",
		`{{define "name"}}<{{.k}}>{{end}}{{template "name" .Data.o}}`:                                                                   "<v>",
	} {
		t.Run(template, func(t *testing.T) {
			if got, err := rendered(t, "en", catalog.EventType{Title: template}, sample); err != nil || usual(got).Title != want {
				t.Fatalf("got %q, %v; want %q", usual(got).Title, err, want)
			}
		})
	}
}

func TestWhatATemplateTests(t *testing.T) {
	t.Parallel()
	for want, conditions := range map[string][]string{
		"false": {
			`.Data.absent`, `.Data.null`, `.Data.absent.deeper`, `.Data.null.deeper`, `.Data.o.null`, `.Actor`, `.Actor.Name`,
			`.Data.zero`, `.Data.zeroes`, `.Data.minus`, `and .Data.zeroes .Data.yes`, `eq .Data.absent "x"`, `gt .Data.absent 0`, `le .Data.null 0`,
			`len .Data.absent`, `gt (len .Data.null) 0`, `index .Data.absent "k"`, `index .Data "absent" "k"`, `index .Data.list 2`, `index .Data.gaps 1`,
			`.Data.s.deeper`, `.Data.n.deeper.still`, `.Data.list.deeper`, `$.Data.s.deeper`, `(index .Data.list 0).deeper`,
			`eq .Data.id 9007199254740992`, `eq .Data.n "5"`,
		},
		"true": {
			`not .Data.null`, `not .Data.zeroes`, `ne .Data.absent 1`, `or .Data.zeroes .Data.yes`, `eq .Data.yes true`, `eq .Data.o.k "x" "v"`,
			`eq .Data.zeroes 0`, `lt .Data.minus 1`, `eq .Data.n 5.0`, `eq .Data.price 1.5`, `lt .Data.price 2`, `gt .Data.big .Data.id`, `ge (len .Data.list) 2`, `lt .Data.o.k "w"`,
		},
	} {
		for _, condition := range conditions {
			t.Run(condition, func(t *testing.T) {
				if got, err := rendered(t, "en", catalog.EventType{Title: "{{if " + condition + "}}true{{else}}false{{end}}"}, sample); err != nil || usual(got).Title != want {
					t.Fatalf("got %q, %v; want %s", usual(got).Title, err, want)
				}
			})
		}
	}
}

func TestWhatFailsATemplate(t *testing.T) {
	t.Parallel()
	const absent = "absent or null"
	for template, want := range map[string]string{
		`{{.Data.absent}}`: "{{.Data.absent}} prints data that is absent or null", `{{.Data.null}}`: absent, `{{.Data.absent.deeper}}`: absent,
		`{{.Actor.Name}}`: absent, `{{.Actor}}`: absent, `{{.Data.gaps}}`: absent, `{{range .Data.gaps}}{{.}}{{end}}`: absent,
		`{{$x := .Data.null}}{{$x}}`: absent, `{{if .Data.no}}{{else}}{{.Data.null}}{{end}}`: absent, `{{index .Data.list 2}}`: absent,
		`{{len .Data.absent}}`: absent, `{{define "x"}}{{.null}}{{end}}{{template "x" .Data}}`: absent,
		`{{printf "%s" .Data.null}}`: absent, `{{print .Data.gaps}}`: absent, `{{.Data.null | urlquery}}`: absent, `{{pathescape .Data.null}}`: absent,
		`{{plural .Data.null "other" "x"}}`:          absent,
		`{{plural .Data.s "other" "x"}}`:             "not a number",
		`{{plural .Data.n "one" "x"}}`:               `"other"`,
		`{{if lt .Data.s 1}}{{end}}`:                 "compared",
		`{{.Data.s.deeper}}`:                         "{{.Data.s.deeper}} prints data that is absent or null",
		`{{with .Data}}{{lt .o.k 1}}{{end}}`:         "at <lt .o.k 1>",
		`{{with .Data}}{{range .n}}{{end}}{{end}}`:   "{{range .n}} ranges over",
		`{{range .Parents}}{{if .Id}}{{end}}{{end}}`: "can't evaluate field Id",
		`{{len .Data.n}}`:                            "no length",
		`{{index .Data.list "k"}}`:                   "index",
		`{{range .Data.n}}{{end}}`:                   "ranges over a number",
		`{{range .Data.zeroes}}{{end}}`:              "ranges over a number",
		`{{len .Data.zeroes}}`:                       "no length",
		`{{index .Data.zeroes 0}}`:                   "index",
	} {
		t.Run(template, func(t *testing.T) {
			got, err := rendered(t, "en", catalog.EventType{Title: "ok", Translations: map[string]catalog.Text{"de": {Body: template}}}, sample)
			if message := fmt.Sprint(err); !strings.Contains(message, want) || !strings.Contains(message, "de Body") || strings.Contains(message, "_") {
				t.Fatalf("got %q, %v; want an error with %q", usual(got).Body, err, want)
			}
		})
	}
}

func TestAnActorWithNoNameIsPrintedByID(t *testing.T) {
	t.Parallel()
	if got, err := rendered(t, "en", catalog.EventType{Title: "{{.Actor.Name}}"}, `{"actor":{"id":"ada"}}`); err != nil || usual(got).Title != "ada" {
		t.Fatalf("got %v, %v", got, err)
	}
}

func TestPluralFollowsTheLanguage(t *testing.T) {
	t.Parallel()
	kind := catalog.EventType{Title: `{{range .Data.counts}}{{plural . "=7" "week" "zero" "zero" "one" "one" "two" "two" "few" "few" "many" "many" "other" "#"}} {{end}}`}
	for _, c := range []struct{ lang, counts, want string }{
		{"en", "0,1,-1,2,7,1.0,1e3,99999999999999999991", "0 one one 2 week 1.0 1e3 99999999999999999991"},
		{"fr", "0,1,1.5,2", "one one one 2"},
		{"de-CH", "1,2", "one 2"},
		{"pl", "1,2,5,12,22", "one few many many few"},
		{"ru", "1,11,21,100001", "one many one one"},
		{"ar", "0,1,2,3,11,100", "zero one two few many 100"},
		{"ja", "1", "1"},
	} {
		if got, err := rendered(t, c.lang, kind, `{"data":{"counts":[`+c.counts+`]}}`); err != nil || locale.WithoutOverrides(usual(got).Title) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.lang, usual(got).Title, err, c.want)
		}
	}
}

func TestOnlyASafeLinkIsKept(t *testing.T) {
	t.Parallel()
	for link, want := range map[string]string{
		"/tasks/42?tab=a b#c": "/tasks/42?tab=a%20b#c", "HTTPS://example.com/é": "https://example.com/%C3%A9", `/\example.com`: "/%5Cexample.com",
		"/tasks/50%": "/tasks/50%25", "/a%2Fb/%%41%4?q=5%#%z": "/a%2Fb/%25%41%254?q=5%25#%25z",
		"javascript:void(0)": "", " JavaScript:void(0)": "", "java\nscript:void(0)": "", "data:text/html,x": "", "/" + strings.Repeat("x", 4096): "",
	} {
		if got, err := rendered(t, "en", catalog.EventType{URL: "{{.Data.link}}"}, fmt.Sprintf(`{"data":{"link":%q}}`, link)); err != nil || usual(got).URL != want {
			t.Errorf("%q gave %q, %v; want %q", link, usual(got).URL, err, want)
		}
	}
}

func TestLongTextIsCut(t *testing.T) {
	t.Parallel()
	got, err := rendered(t, "en", catalog.EventType{Title: "{{.Data.s}}", Body: "{{range 1000000000000}}é{{end}}"}, `{"data":{"s":"`+strings.Repeat("é", 600)+`"}}`)
	if want := (content.Text{Title: strings.Repeat("é", 510) + "…", Body: strings.Repeat("é", 8190) + "…"}); err != nil || !reflect.DeepEqual(usual(got), want) {
		t.Fatalf("got %d and %d bytes, %v", len(usual(got).Title), len(usual(got).Body), err)
	}
}

func TestClip(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"12345678": "12345678", "123456789": "12345…", "1234😀5": "1234…", "a\x00b\xff": "a\uFFFDb\uFFFD"} {
		if got := content.Clip(text, 8); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAReaderGetsTheNearestLanguage(t *testing.T) {
	t.Parallel()
	kind := catalog.EventType{Title: "default", Translations: make(map[string]catalog.Text)}
	for _, tag := range []string{"de", "de-ch", "en-GB", "pt-BR", "es-419", "zh-Hans", "zh-Hant", "sr"} {
		kind.Translations[tag] = catalog.Text{Title: tag}
	}
	texts, err := rendered(t, "en", kind, `{}`)
	if err != nil {
		t.Fatal(err)
	}
	for preferred, want := range map[string]string{
		"": "default", "*": "default", "nonsense!": "default", "ja": "default", "pt": "pt-BR",
		"de": "de", "de-AT": "de", "DE-ch": "de-ch", "de-CH-u-co-phonebk": "de-ch", "es-MX": "es-419", "sr-RS": "sr",
		"zh-TW": "zh-Hant", "zh-CN": "zh-Hans", "zh": "zh-Hans",
		"en-GB": "en-GB", "en-US, de": "default", "ja, de": "de", "de;q=0.1, pt-BR": "pt-BR", "ja, de;q=0": "default",
		"de, " + strings.Repeat("fr-CA;q=0.5, ", 40) + "ja;q=0.1": "de",
	} {
		if got := texts.For(content.Reader{Locale: locale.Of(preferred, language.English)}, "").Title; got != want {
			t.Errorf("%q got %s, want %s", preferred, got, want)
		}
	}
}

func TestAReaderOfTheDefaultLanguageGetsNoWiderTranslation(t *testing.T) {
	t.Parallel()
	kind := catalog.EventType{Title: "default", Body: "default", Translations: map[string]catalog.Text{"pt": {Title: "pt", Body: "pt"}}}
	check := func(preferred string, want content.Text) {
		t.Helper()
		texts, err := rendered(t, "pt-BR", kind, `{}`)
		if got := texts.For(content.Reader{Locale: locale.Of(preferred, language.BrazilianPortuguese)}, ""); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q got %+v, %v; want %+v", preferred, got, err, want)
		}
	}
	check("pt-BR", content.Text{Title: "default", Body: "default"})
	check("ja, pt-BR, pt", content.Text{Title: "default", Body: "default"})
	check("pt-PT", content.Text{Title: "pt", Body: "pt"})

	kind.Translations["pt-BR"] = catalog.Text{Title: "pt-BR"}
	check("pt-BR", content.Text{Title: "pt-BR", Body: "default"})
}
