package content_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/locale"
)

func mustRender(t *testing.T, kind catalog.EventType, data string) content.Texts {
	t.Helper()
	texts, err := rendered(t, "en", kind, `{"data":`+data+`}`)
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func reader(tag, zone string) content.Reader {
	return content.Reader{Locale: locale.Of(tag, language.English), Zone: locale.Zone(zone)}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+q\nwant %+q", got, want)
	}
}

func TestLanguageWinsOverReason(t *testing.T) {
	t.Parallel()
	texts := mustRender(t, catalog.EventType{
		Title: "title", Body: "body", Actions: []catalog.Action{{Key: "open", Label: "Open", URL: "/o"}, {Key: "never", Label: "Never", URL: "{{if .Data.no}}/n{{end}}"}},
		ByReason: map[string]catalog.Text{
			"assigned":  {Title: "you", Body: "yours", Actions: []catalog.Action{{Key: "take", Label: "Take", URL: "/t"}}},
			"mentioned": {Body: "{{if .Data.no}}x{{end}}", Actions: []catalog.Action{{Key: "open", URL: "/m"}}},
		},
		Translations: map[string]catalog.Text{
			"de": {Title: "Titel", Actions: []catalog.Action{{Key: "take", Label: "Nehmen", URL: "/de"}}},
			"fr": {ByReason: map[string]catalog.Text{"assigned": {Title: "vous"}}},
		},
	}, `{}`)
	for _, c := range [][3]string{
		{"en", "", "title body [{open Open /o}]"},
		{"en", "assigned", "you yours [{open Open /o} {take Take /t}]"},
		{"en", "mentioned", "title  [{open Open /m}]"},
		{"de-AT", "following", "Titel body [{open Open /o}]"},
		{"de", "assigned", "Titel yours [{open Open /o} {take Nehmen /de}]"},
		{"fr", "assigned", "vous yours [{open Open /o} {take Take /t}]"},
		{"fr", "direct", "title body [{open Open /o}]"},
	} {
		text := texts.For(reader(c[0], ""), c[1])
		expect(t, fmt.Sprint(text.Title, " ", text.Body, " ", text.Actions), c[2])
	}
}

func TestMistakesInTextsAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	action := func(key string) catalog.Action { return catalog.Action{Key: key, Label: "l", URL: "/u"} }
	type texts = map[string]catalog.Text
	for want, kind := range map[string]catalog.EventType{
		`ByReason["a"] has a ByReason`:    {ByReason: texts{"a": {ByReason: texts{"b": {}}}}},
		`ByReason[" "] is for no reason`:  {ByReason: texts{" ": {}}},
		`de ByReason["a"] Title`:          {Translations: texts{"de": {ByReason: texts{"a": {Title: "{{"}}}}},
		`action "a": the key is already`:  {Actions: []catalog.Action{action("a"), action("a")}},
		`action "": Key`:                  {Actions: []catalog.Action{action("")}},
		`action "a": it needs a Label`:    {ByReason: texts{"r": {Actions: []catalog.Action{{Key: "a", Label: "l"}}}}},
		`action "a" Label: there is no`:   {Actions: []catalog.Action{{Key: "a", Label: "{{.Nope}}", URL: "/"}}},
		`de action "b": the default`:      {Actions: []catalog.Action{action("a")}, Translations: texts{"de": {Actions: []catalog.Action{action("b")}}}},
		"Actions come to 6":               {Actions: []catalog.Action{action("a"), action("b"), action("c"), action("d"), action("e"), action("f")}},
		"Body: markdown is only for":      {Body: "{{markdown .Data.x}}"},
		"Title: markdown is only for":     {Title: "{{.Data.x | markdown}}", Markdown: true},
		"URL: a link is the same":         {URL: "/{{date .Data.x}}"},
		`empty or repeated key "invoice"`: {Expose: []string{"invoice", "invoice"}},
	} {
		if _, mistakes := content.CompileTemplates(kind, language.English); !strings.Contains(fmt.Sprint(errors.Join(mistakes...)), want) {
			t.Errorf("got %v, want %q", mistakes, want)
		}
	}
}

func TestTimesAreOnEachReadersClock(t *testing.T) {
	t.Parallel()
	// The second template is too much for the plain path, and must give the same.
	for _, ending := range []string{"", "{{if .Data.no}}{{end}}"} {
		texts := mustRender(t, catalog.EventType{Title: "{{date .Data.at}} / {{time .Data.at}} / {{datetime .Data.day}} / {{.Data.fake}}" + ending},
			`{"at":"2031-01-07T17:00:00+01:00","day":"2031-03-01","fake":"[\"date\",\"2031-01-07\"]"}`)
		expect(t, usual(texts).Title, `Jan 7, 2031 / 4:00 PM UTC / Mar 1, 2031 / ["date","2031-01-07"]`)
		expect(t, texts.For(reader("de", "Europe/Berlin"), "").Title, `07.01.2031 / 17:00 CET / 01.03.2031 / ["date","2031-01-07"]`)
		expect(t, texts.For(reader("ja", "Asia/Tokyo"), "").Title, `2031/01/08 / 1:00 JST / 2031/03/01 / ["date","2031-01-07"]`)
		expect(t, texts.For(reader("en", "Pacific/Honolulu"), "").Title, `Jan 7, 2031 / 6:00 AM HST / Mar 1, 2031 / ["date","2031-01-07"]`)
	}
}

func TestAValueThatIsNoTimeFails(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]contract.Code{
		"{{date .Data.word}}": contract.CodeInvalidTime, "{{datetime .Data.n}}": contract.CodeInvalidTime, "{{time .Data.day}}": contract.CodeInvalidTime,
		"{{time .Data.local}}": contract.CodeInvalidTime, "{{date .Data.empty}}": contract.CodeInvalidTime,
		"{{date .Data.absent}}": contract.CodeTemplateFailed, "{{print (date .Data.day)}}": contract.CodeTemplateFailed,
	} {
		_, err := rendered(t, "en", catalog.EventType{Title: template}, `{"data":{"word":"s3cret","n":5,"day":"2031-01-07","local":"2031-01-07T14:00:00","empty":""}}`)
		if err == nil || content.FailureCode(err) != want || !strings.Contains(err.Error(), ".Data.") || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %s", template, err, want)
		}
	}
	expect(t, usual(mustRender(t, catalog.EventType{Title: `{{default "never" (date .Data.absent)}}`}, `{}`)).Title, "never")
}

func TestAValueCannotReorderItsSentence(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("مهمة ", 50) + "x"
	texts := mustRender(t, catalog.EventType{
		Title: "{{.Data.name}} moved {{.Data.arabic}} 2 up, {{.Data.override}} too", Body: "On {{.Data.lines}} and {{.Data.long}}.", SourceName: "{{.Data.arabic}}",
		Translations: map[string]catalog.Text{"he": {Title: "{{.Data.name}} הזיז {{.Data.n}} {{.Data.link}}"}},
	}, `{"name":"Ada","n":12,"link":"https://e.example/a","arabic":"إصلاح login","override":"a\u202eb\u2069","lines":"א\nb\nג","long":"`+long+`"}`)
	expect(t, usual(texts).Title, "Ada moved \u2068إصلاح login\u2069 2 up, ab too")
	expect(t, usual(texts).Body, "On \u2068א\u2069\nb\n\u2068ג\u2069 and \u2068"+long+"\u2069.")
	expect(t, usual(texts).SourceName, "إصلاح login")
	expect(t, texts.For(reader("he", ""), "").Title, "\u2068Ada\u2069 הזיז 12 https://e.example/a")
}

func TestWhatLanguagesShareIsStoredOnce(t *testing.T) {
	t.Parallel()
	kind := catalog.EventType{Title: "Comment on {{.Data.title}}", Body: "{{.Data.text}}", URL: "/tasks/{{.SourceID}}", Translations: map[string]catalog.Text{}}
	for tag := range strings.FieldsSeq("ar bg ca cs da de el es et fi fr he hi hr hu id it ja ko lt lv nl no pl pt ro ru sk sv tr") {
		kind.Translations[tag] = catalog.Text{Title: tag + " {{.Data.title}}"}
	}
	kind.Translations["de"] = catalog.Text{Body: "Sie schreibt: {{.Data.text}}"}
	comment := strings.Repeat("word ", 999) + "final"
	texts := mustRender(t, kind, `{"title":"Fix login","text":"`+comment+`"}`)
	if size := len(texts.Encode()); size > 6500 {
		t.Errorf("it takes %d bytes", size)
	}
	expect(t, texts.For(reader("de", ""), "").Body, "Sie schreibt: "+comment)
	expect(t, texts.For(reader("ja", ""), "").Body, comment)
}

func TestTextsOfRelease1StillRead(t *testing.T) {
	t.Parallel()
	texts, err := content.DecodeTexts(`{"de":{"title":"Titel"},"":{"title":"title","body":"*body*","url":"/u","sourceName":"name"}}`)
	again, againErr := content.DecodeTexts(texts.Encode()) // as after an erasure
	if err != nil || againErr != nil {
		t.Fatal(err, againErr)
	}
	for _, texts := range []content.Texts{texts, again} {
		expect(t, fmt.Sprint(usual(texts), texts.For(reader("de-CH", ""), "assigned")), "{title *body* /u name [] []} {Titel    [] []}")
	}
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"**{{.Data.v}}** {{date .Data.day}}", "*a*\n# b", "<p><strong>*a*<br># b</strong> Jan 7, 2031</p>"},
		{"[{{.Data.v}}](/t/{{pathescape .Data.v}})", "a)b", `<p><a href="/t/a%29b">a)b</a></p>`},
		{"[a]({{.Data.v}})", "javascript:b", "<p>a</p>"},
		{"```\n{{.Data.v}}\n```", "```\n<b>", "<pre>```\n&lt;b&gt;</pre>"},
		{"> {{markdown .Data.v}}\n\nend", "- a\n```\nb", "<blockquote><ul><li><p>a</p></li></ul><pre>b</pre></blockquote><p>end</p>"},
		{"said {{markdown .Data.v}}!", "*hi* www.e.example", `<p>said <em>hi</em> <a href="http://www.e.example">www.e.example</a>!</p>`},
		{"said {{markdown .Data.v}} twice", "a\n\nb", "<p>said</p><p>a</p><p>b</p><p>twice</p>"},
		{"said {{markdown .Data.v}} 2", "*א*", "<p>said \u2068<em>א</em>\u2069 2</p>"},
		{"**{{markdown .Data.v}}**", "a\n\n# b", "<p><strong>a<br>b</strong></p>"},
		{"{{markdown .Data.v}}", "![alt](/a.png) <i>x</i> \\&amp; &lt;", "<p>alt &lt;i&gt;x&lt;/i&gt; &amp;amp; &lt;</p>"},
		{"> {{markdown .Data.v}}", "", ""},
		{"{{markdown .Data.v}}", strings.Repeat("[", 3000), "<p>" + strings.Repeat("[", 3000) + "</p>"},
	} {
		texts := mustRender(t, catalog.EventType{Body: c[0], Markdown: true}, fmt.Sprintf(`{"v":%q,"day":"2031-01-07"}`, c[1]))
		expect(t, usual(texts).Formatted.HTML(nil), c[2])
	}
}

func TestAUsersLinkCannotPoseAsAnother(t *testing.T) {
	t.Parallel()
	const evil = `(<a href="https://evil.test/">https://evil.test/</a>)`
	for written, want := range map[string]string{
		"[https://bank.test](https://evil.test/)":    "https://bank.test " + evil,
		"[at **bank**.test/x](https://evil.test/)":   "at <strong>bank</strong>.test/x " + evil,
		"[bank\u3002\u200btest](https://evil.test/)": "bank\u3002\u200btest " + evil,
		"[10.0.0.1](https://evil.test/)":             "10.0.0.1 " + evil,
		"<https://bank.test@evil.test/>":             "https://bank.test@evil.test/",
		"[bank.test](https://bank.test/x)":           `<a href="https://bank.test/x">bank.test</a>`,
		"www.bank.test/x":                            `<a href="http://www.bank.test/x">www.bank.test/x</a>`,
		"[Out: v1.2. Read on](https://bank.test/x)":  `<a href="https://bank.test/x">Out: v1.2. Read on</a>`,
	} {
		texts := mustRender(t, catalog.EventType{Title: "t", Markdown: true, Body: "{{markdown .Data.v}}"}, `{"v":"`+written+`"}`)
		expect(t, texts.For(reader("en", ""), "").Formatted.HTML(nil), "<p>"+want+"</p>")
	}
}

func TestMapProseReachesAllThatIsRead(t *testing.T) {
	t.Parallel()
	texts := mustRender(t, catalog.EventType{
		Title: "ada {{date .Data.day}}", Body: "[ada](/ada) [ada](/gone) {{markdown .Data.ada}}", Markdown: true, URL: "/gone", Expose: []string{"ada", "o", "absent"},
		Actions: []catalog.Action{{Key: "ada", Label: "ada", URL: "/ada"}},
	}, `{"day":"2031-01-07","ada":"*ada*","o":{"ada":["ada",1.50,null]},"hidden":1}`)
	texts = texts.MapProse(strings.NewReplacer("ada", "X", "2031", "X").Replace, func(link string) bool { return link == "/gone" })
	text := usual(texts)
	expect(t, fmt.Sprint(text.Title, text.URL, text.Actions, text.Formatted.HTML(nil), string(texts.Data)),
		`X Jan 7, 2031[{ada X /ada}]<p><a href="/ada">X</a> X <em>X</em></p>{"ada":"*X*","o":{"ada":["X",1.50,null]}}`)
}

func TestLinksLieBelowTheApplication(t *testing.T) {
	t.Parallel()
	for _, slash := range []string{"", "/"} {
		app, _ := url.Parse("https://e.example/tracker" + slash)
		base, _ := url.Parse("https://e.example/tracker/notifications" + slash)
		for link, want := range map[string]string{
			"/tasks/1?a=b#c": "/tracker/tasks/1?a=b#c", "tasks/a%2Fb": "/tracker/tasks/a%2Fb", "/": "/tracker/", "/a:b": "/tracker/a:b", "https://e.example/x": "/x",
		} {
			expect(t, content.Site{AppURL: app, BaseURL: base}.InApp(link), "https://e.example"+want)
		}
		site := content.Site{BaseURL: base}
		expect(t, site.Absolute("tasks/1")+" "+site.Absolute("/tasks/1")+" "+site.InApp("/tasks/1"), "https://e.example/tracker/tasks/1 https://e.example/tasks/1 /tasks/1")
	}
}
