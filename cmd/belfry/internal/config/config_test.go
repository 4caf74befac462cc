package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoadReadsFilesAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	full, err := os.ReadFile("../../testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := catalog.Catalog{{
		Key: "tasks", Name: "Tasks", Description: "Work that concerns you",
		Translations: map[string]catalog.Label{"fr": {Name: "Tâches", Description: "Ce qui vous concerne"}},
		Channels:     []string{"inbox", "email"}, OptIn: []string{"slack"},
		Timing: map[string]catalog.Timing{"slack": {Delay: 5 * time.Minute, Window: 90 * time.Minute, UnlessRead: true}},
		Events: []catalog.EventType{{
			Key: "task.assigned", Title: "{{.Actor.Name}} assigned you {{.Data.title}}", Body: "Hello,\n{{default \"no note\" .Data.note}}\n",
			URL: "https://app.example.com/tasks/{{pathescape .SourceID}}", SourceName: "{{.Data.title}}",
			Translations:     map[string]catalog.Text{"fr": {Title: "{{.Actor.Name}} vous a assigné {{.Data.title}}"}},
			CategoryByReason: map[string]string{"mentioned": "security"}, Example: map[string]any{"title": "Café"},
			Expires: 2 * time.Hour,
		}},
	}, {
		Key: "security", Required: true,
		Events: []catalog.EventType{{
			Key: "member.removed", Title: "You were removed on {{.Data.day}}", Audience: catalog.HintedOnly, NotifyActor: true,
			Body: "**{{date .Data.day}}**", Markdown: true, Expose: []string{"day"}, Actions: []catalog.Action{{Key: "ask", Label: "Ask why", URL: "/support"}},
			ByReason: map[string]catalog.Text{"owner": {Actions: []catalog.Action{{Key: "ask", Label: "Undo"}}}},
			Example:  map[string]any{"day": "2030-01-01", "seats": map[string]any{"1": "ada"}},
		}},
	}}
	limits := channel.Limits{Concurrency: 4, PerSecond: 50.5, Timeout: 30 * time.Second, Throttle: channel.Throttle{Messages: 10, Per: time.Hour}}

	plain := string(full)
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, text := range map[string]string{
		"plain": plain, "a byte-order mark": "\uFEFF" + plain, "CRLF": crlf, "UTF-16": utf16,
		"blank lines": "\n\n" + plain + "\n  \n", "no final newline": strings.TrimSpace(plain),
	} {
		f, err := load(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, f.Catalog(), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if got := f.Channels["email"].limits(); got != limits || time.Duration(f.Retention) != 90*24*time.Hour {
			t.Errorf("%s: limits %+v and retention %v", name, got, time.Duration(f.Retention))
		}
	}
}

func TestLoopbackUnlessTold(t *testing.T) {
	t.Parallel()
	if f, err := load(t, "access: everyone"); err != nil || f.Listen != "127.0.0.1:8080" {
		t.Errorf("%+v, %v", f, err)
	}
}

func TestMistakes(t *testing.T) {
	t.Parallel()
	const valid = "\nauth: {algorithm: HS256}\naccess: everyone"
	env := map[string]string{"BELFRY_JWT_KEY": strings.Repeat("k", 32), "PLAIN": "http://hunter2.example.com", "WEAK": "hunter2", "HOOK": "https://example.com"}
	pool := testdb.Pool(t, "") // never used

	for text, wants := range map[string][]string{
		"":                       {"f.yaml: the file is empty"},
		"acess: x\n\nlistn: y":   {`f.yaml:1: unknown key "acess"`, `f.yaml:3: unknown key "listn"`},
		"access: a\naccess: b":   {`f.yaml:2: mapping key "access" already defined`},
		"auth:\n\talgorithm: x":  {"f.yaml:2:", "not tabs"},
		"```yaml\nauth: {}\n```": {"f.yaml:1:", "delete any line of ```"},
		"language: caf\xe9 au":   {"save the file as UTF-8"},
		"retention: 90":          {`f.yaml:1: "90" is not a duration`},
		"trustedOrigins: a":      {"f.yaml:1: must be a list"},
		"catalog:\n- events:\n  - titel: x\n    body: {{.X}}\n    audience: all": {`:3: unknown key "titel"`, ":4: must be text; put quotes", `:5: "all" is not one of hintedOnly,`},

		"channels:\n a:\n  type: slack\n  addr: x\n  limits: {perSecnd: 1}": {`:4: unknown key "addr"`, `:5: unknown key "perSecnd"`},
		"channels:\n a:\n  typ: slack":                                      {`:3: a channel needs a "type"`},
		"channels:\n a: {type: email, password: hunter2}":                   {`:2: unknown key "password"`},
		"channels:\n a: {type: email, passwordEnv: hunter2}":                {":2: must be the name of an environment variable"},

		"appUrl: example.com" + valid:                                        {"appUrl must look like"},
		"channels: {a: }" + valid:                                            {`channels.a: a channel needs a "type"`},
		"channels: {a: {type: slack}}" + valid:                               {"channels.a: tokenEnv is required"},
		"channels: {a: {type: slack, tenantTokenEnv: {acme: WEAK}}}" + valid: {"needs multiTenant"},
		"channels: {a: {type: email, addr: x, passwordEnv: UNSET}}" + valid:  {"needs a username", "UNSET is not set", "addr must be a host and a port"},
		"channels: {a: {type: webhook, endpoints: [{address: x, urlEnv: PLAIN, secretEnv: WEAK}, {address: x, urlEnv: WEAK}]}}" + valid: {
			"PLAIN holds an http URL", `WEAK must hold "whsec_"`, "WEAK must hold an https URL", "secretEnv is required", "listed twice",
		},
		"channels: {a: {type: email, strings: {french!: {}}}}" + valid:                                     {`strings: translation "french!" is not a language tag`},
		"multiTenant: true\nchannels: {a: {type: teams, endpoints: [{address: x, urlEnv: HOOK}]}}" + valid: {"must have a tenant"},

		"sources: {task: {reader: x}}":                                              {`:1: unknown key "reader"`},
		"sources: {task: , '': {readers: everyone}}" + valid:                        {"sources.task: it needs readers, describe or members", `sources: "" cannot name a source type`},
		"sources: {a: {readers: hunter2, describe: everyone, members: /m}}" + valid: {"sources.a: readers must be", "sources.a: describe must be", "sources.a: members must be"},
		"sources: {role: {members: https://example.com}}":                           {`access is ""`, "BELFRY_CALLBACK_SECRET is not set"},
		"sources: {a: {readers: everyone}, b: {describe: https://example.com}}":     {"sources.b: describe needs readers"},

		"auth: {algorithm: none}\naccess: yes":                             {`auth.algorithm is "none"`, `access is "yes"`},
		"auth: {algorithm: RS256}\naccess: https://example.com":            {"BELFRY_JWT_KEY is no key for RS256", "BELFRY_CALLBACK_SECRET is not set"},
		"directory: https://example.com" + valid:                           {"BELFRY_LINK_SECRET is not set", "baseUrl is required with directory"},
		"listen: 8080\nretention: 1s" + valid:                              {"listen must be", "retention is 1s"},
		"trustedOrigins: ['https://*.a.com', https://a.com/]" + valid:      {"no wildcard", `trustedOrigins: invalid origin "https://a.com/"`},
		"catalog: [{key: a, channels: [sms], events: [{key: b}]}]" + valid: {`channel "sms" has no adapter in channels`, `"b": it has no Title`},
	} {
		f, err := load(t, text)
		if err == nil {
			_, err = f.Build(pool, func(name string) string { return env[name] }, nil)
		}
		if !errors.As(err, new(*Error)) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want mistakes that show no secret", text, err)
			continue
		}
		for _, want := range wants {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%q: no %q in:\n%v", text, want, err)
			}
		}
	}
}

func TestAnEndpointServesOneTenant(t *testing.T) {
	t.Parallel()
	book := make(addressBook[string])
	book.add(&builder{file: &File{MultiTenant: true}}, endpoint{Address: "crm", Tenant: "acme"}, "url")
	if url, err := book.find(t.Context(), "acme", "crm"); url != "url" || err != nil {
		t.Errorf("its own tenant: %q, %v", url, err)
	}
	if url, err := book.find(t.Context(), "globex", "crm"); err == nil {
		t.Errorf("another tenant found %q", url)
	}
}

func TestEmailStringsFallBackAsTheCatalogDoes(t *testing.T) {
	t.Parallel()
	settings := emailSettings{Addr: "localhost:25", From: "app@example.com", Strings: map[string]emailStrings{"fr": {Open: "Voir"}, "zh-Hans": {Open: "查看"}}}
	adapter, err := settings.adapter(&builder{file: &File{}})
	if err != nil {
		t.Fatal(err)
	}
	for locale, want := range map[string]string{"fr-CA": "Voir", "ja, fr": "Voir", "zh-CN": "查看", "en-GB, fr": "View details", "": "View details"} {
		_, body, err := adapter.(*email.Adapter).Preview(channel.Message{Locale: locale, Items: []channel.Item{{Title: "Hello", URL: "https://example.com"}}})
		if err != nil || !strings.Contains(string(body), want) {
			t.Errorf("%q: no %q in %s, %v", locale, want, body, err)
		}
	}
}
