package content_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

// repeated joins n copies of format with commas, each given its number.
func repeated(format string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func prepare(tb testing.TB, kind catalog.EventType, payload string) (content.Templates, *content.Fields) {
	tb.Helper()
	templates, mistakes := content.CompileTemplates(kind, language.English)
	var p content.Payload
	if err := jsonv2.Unmarshal([]byte(payload), &p); err != nil || len(mistakes) > 0 {
		tb.Fatal(err, mistakes)
	}
	return templates, p.Event("task.changed", contract.Source{Type: "task", ID: "42"}, nil)
}

func TestATemplateThatWorksTooHardFails(t *testing.T) {
	t.Parallel()
	payload := fmt.Sprintf(`{"data":{"list":[%s],"object":{%s},"text":%q,"digits":1%s,"format":%q}}`,
		repeated("%d", 20_000), repeated(`"k%d":1`, 5000), strings.Repeat("<", 50_000), strings.Repeat("0", 50_000), strings.Repeat("%999999[1]d", 1000))
	each := func(body string) string { return "{{range .Data.list}}" + body + "{{end}}" }
	for name, template := range map[string]string{
		"nested ranges":            each(`{{range $.Data.list}}{{end}}`),
		"nested ranges that test":  `{{range $a := .Data.list}}{{range $b := $.Data.list}}{{if eq $a $b}}.{{end}}{{end}}{{end}}`,
		"a range that continues":   each(`{{range $.Data.list}}{{continue}}{{end}}`),
		"a long body":              each(strings.Repeat(`{{if $.Data.a.b}}{{end}}`, 200)),
		"a large constant":         `{{range 1000000000000}}{{end}}`,
		"sorting an object's keys": each(`{{range $.Data.object}}{{break}}{{end}}`),
		"comparing lists":          each(`{{if eq $.Data.list (slice $.Data.list 1)}}{{end}}`),
		"comparing long numbers":   each(`{{if lt $.Data.digits 1}}{{end}}`),
		"counting a long number":   each(`{{$x := plural $.Data.digits "other" "#"}}`),
		"escaping a long text":     each(`{{$x := js $.Data.text}}`),
		"formatting an object":     each(`{{$x := print $.Data}}`),
		"a text that doubles":      `{{$s := "x"}}` + each(`{{$s = print $s $s}}`),
		"a format from the data":   `{{printf .Data.format 1}}`,
		"endless recursion":        `{{define "r"}}{{template "r" .}}{{end}}{{template "r" .}}`,
		"recursion in a range":     `{{define "r"}}{{range 1}}{{template "r"}}{{end}}{{end}}{{template "r"}}`,
		"recursion by its name":    `{{template "Body" .}}`,
		"recursion that branches":  `{{define "r"}}{{if .}}{{template "r" slice . 1}}{{template "r" slice . 1}}{{end}}{{end}}{{template "r" slice .Data.list 0 50}}`,
	} {
		t.Run(name, func(t *testing.T) {
			templates, event := prepare(t, catalog.EventType{Title: "ok", Body: template}, payload)
			start := time.Now()
			_, err := templates.Render(event)
			t.Log(time.Since(start))
			if message := fmt.Sprint(err); !strings.HasPrefix(message, "template: Body: it ") || strings.Contains(message, "_") {
				t.Fatalf("got %v", err)
			}
		})
	}
}

func TestOrdinaryWorkFitsTheBudget(t *testing.T) {
	t.Parallel()
	payload := fmt.Sprintf(`{"data":{"rows":[%s],"text":%q,"tree":%s}}`,
		repeated(`{"name":"a row of the table","n":%d}`, 5000), strings.Repeat("x", 200_000), strings.Repeat(`{"kids":[`, 30)+strings.Repeat(`]}`, 30))
	table := `{{range .Data.rows}}{{.name}}: {{plural .n "one" "# file" "other" "# files"}}{{"\n"}}{{end}}`
	translated := catalog.EventType{Body: table, Translations: make(map[string]catalog.Text)}
	for tag := range strings.FieldsSeq("ar bg cs da de el es et fi fr he hi hr hu id it ja ko lt lv nb nl pl pt ro ru sk sv tr zh") {
		translated.Translations[tag] = catalog.Text{Body: table}
	}
	for name, kind := range map[string]catalog.EventType{
		"a search of 5,000 rows":       {Body: `{{range .Data.rows}}{{if eq .n 4999}}{{.name}}{{end}}{{end}}`},
		"nested ranges that fill it":   {Body: `{{range .Data.rows}}{{range $.Data.rows}}{{.n}}{{end}}{{end}}`},
		"nested ranges that break":     {Body: `{{range .Data.rows}}{{range $.Data.rows}}x{{break}}{{end}}{{end}}`},
		"a long text":                  {Body: `{{if ne .Data.text ""}}{{printf "%.20s" .Data.text}}{{html .Data.text}}{{end}}`},
		"a tree":                       {Body: `{{define "t"}}({{range .kids}}{{template "t" .}}{{end}}){{end}}{{template "t" .Data.tree}}`},
		"a template for each row":      {Body: `{{define "row"}}.{{end}}{{range .Data.rows}}{{template "row" .}}{{end}}`},
		"a full body in each language": translated,
	} {
		t.Run(name, func(t *testing.T) {
			templates, event := prepare(t, kind, payload)
			if got, err := templates.Render(event); err != nil || usual(got).Body == "" {
				t.Fatalf("got %d bytes, %v", len(usual(got).Body), err)
			}
		})
	}
}

func TestEachEventHasItsOwnBudget(t *testing.T) {
	t.Parallel()
	kind := catalog.EventType{Title: `{{range .Data.list}}{{range $.Data.list}}{{end}}{{end}}done`}
	templates, small := prepare(t, kind, `{"data":{"list":[`+repeated("%d", 20)+`]}}`)
	_, large := prepare(t, kind, `{"data":{"list":[`+repeated("%d", 2000)+`]}}`)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for _, event := range []*content.Fields{small, large, small} {
				if _, err := templates.Render(event); (err != nil) != (event == large) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkRender(b *testing.B) {
	payload := `{"actor":{"id":"ada"},"data":{"title":"Ship it","n":3,"due":{"date":"Monday"},"rows":[` + repeated(`{"name":"row %d"}`, 10) + `]}}`
	for _, c := range [][2]string{
		{"plain", `{{.Actor.Name}} commented on {{.Data.title}}`},
		{"if", `{{.Data.title}}{{if .Data.n}} has files{{end}}`},
		{"and", `{{if and .Data.n .Data.title}}yes{{end}}`},
		{"deep", `{{if .Data.due.date}}due {{.Data.due.date}}{{end}}`},
		{"range", `{{range .Data.rows}}{{.name}}, {{end}}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			templates, event := prepare(b, catalog.EventType{Title: c[1]}, payload)
			for b.Loop() {
				if _, err := templates.Render(event); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
