package content_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/content"
)

func compile(c ...catalog.Category) (*content.Catalog, error) {
	return content.Compile(c, []string{"chat", "email"}, language.English)
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	t.Parallel()
	type timings = map[string]catalog.Timing
	email := []string{"email"}
	with := func(types ...catalog.EventType) catalog.Category { return catalog.Category{Key: "c", Events: types} }
	for want, category := range map[string]catalog.Category{
		`category "": Key is required`:                     {},
		`category "*": the key is already taken`:           {Key: "*"},
		`category "sound": the key is already taken`:       {Key: "sound"},
		`Key contains a NUL`:                               {Key: "a\x00"},
		`channel "email" is listed twice`:                  {Key: "c", Channels: email, OptIn: email},
		`channel "sms" has no adapter`:                     {Key: "c", OptIn: []string{"sms"}},
		`Timing["inbox"] is not for one of its outside`:    {Key: "c", Timing: timings{"inbox": {}}},
		`Timing["chat"] is not for one of its outside`:     {Key: "c", Channels: email, Timing: timings{"chat": {}}},
		`Timing["email"] has a negative`:                   {Key: "c", Channels: email, Timing: timings{"email": {Window: -1}}},
		`Timing["email"] has UnlessRead`:                   {Key: "c", Channels: email, Timing: timings{"email": {UnlessRead: true}}},
		`category "c": translation "deutsch!" is not`:      {Key: "c", Translations: map[string]catalog.Label{"deutsch!": {}}},
		`category "c": translation "de-ch" repeats`:        {Key: "c", Translations: map[string]catalog.Label{"de-CH": {}, "de-ch": {}}},
		`event type "": Key is required`:                   with(catalog.EventType{Title: "x"}),
		`event type "taken": the key is already taken`:     with(catalog.EventType{Key: "taken", Title: "x"}),
		`it has no Title`:                                  with(catalog.EventType{Key: "e", Title: " "}),
		`its Audience, 9, is unknown`:                      with(catalog.EventType{Key: "e", Title: "x", Audience: 9}),
		`CategoryByReason["cc"] names the unknown`:         with(catalog.EventType{Key: "e", Title: "x", CategoryByReason: map[string]string{"cc": "copies"}}),
		`template: Body:1: unclosed action`:                with(catalog.EventType{Key: "e", Title: "x", Body: "{{.Data"}),
		`function "upper" not defined`:                     with(catalog.EventType{Key: "e", Title: "{{upper .SourceID}}"}),
		`URL: there is no .SourceId`:                       with(catalog.EventType{Key: "e", Title: "x", URL: "/{{pathescape (print .SourceId)}}"}),
		`there is no .Actor.Email`:                         with(catalog.EventType{Key: "e", Title: "{{with .Data.x}}{{.y}}{{else}}{{.Actor.Email}}{{end}}"}),
		`there is no .data.title`:                          with(catalog.EventType{Key: "e", Title: "{{if and .data.title .Actor}}x{{end}}"}),
		`de Title: there is no .Titel`:                     with(catalog.EventType{Key: "e", Title: "x", Translations: map[string]catalog.Text{"de": {Title: "{{.Titel}}"}}}),
		`event type "e": translation "" is not a language`: with(catalog.EventType{Key: "e", Title: "x", Translations: map[string]catalog.Text{"": {}}}),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := compile(catalog.Category{Key: "sound", Events: []catalog.EventType{{Key: "taken", Title: "x"}}}, category)
			if report := fmt.Sprint(err); !strings.Contains(report, want) || strings.Contains(report, "\n") {
				t.Fatalf("got %s", report)
			}
		})
	}
}

func TestLookUps(t *testing.T) {
	t.Parallel()
	r, err := compile(
		catalog.Category{Key: "tasks", Events: []catalog.EventType{
			{Key: "task.commented", Title: "x", CategoryByReason: map[string]string{"mentioned": "mentions"}}, {Key: "task.added", Title: "x"},
		}},
		catalog.Category{
			Key: "mentions", Name: "Mentions", Description: "Your name", Channels: []string{"email"}, OptIn: []string{"inbox"},
			Translations: map[string]catalog.Label{"de": {Name: "Erwähnungen"}, "de-ch": {Description: "Dein Name"}},
		},
	)
	if err != nil {
		t.Fatal(err)
	}
	commented := r.Type("task.commented")
	for name, c := range map[string]struct{ got, want any }{
		"the default channel":       {r.Category("tasks").Offered, []string{"inbox"}},
		"offered channels":          {r.Category("mentions").Offered, []string{"email", "inbox"}},
		"channels in use":           {r.Channels(), []string{"inbox", "email"}},
		"type keys":                 {r.TypeKeys(), []string{"task.added", "task.commented"}},
		"a type's own category":     {commented.CategoryFor("following").Key, "tasks"},
		"a category by reason":      {commented.CategoryFor("mentioned").Key, "mentions"},
		"unknown keys":              {r.Type("tasks") == nil && r.Category("task.added") == nil, true},
		"the default name":          {r.Category("tasks").Labels[""].Name, "tasks"},
		"a label that inherits":     {r.Category("mentions").Labels["de-CH"], catalog.Label{Name: "Erwähnungen", Description: "Dein Name"}},
		"a label from the defaults": {r.Category("mentions").Labels["de"].Description, "Your name"},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
