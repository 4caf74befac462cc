package interop

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestVerifyContract(t *testing.T) {
	t.Parallel()
	const (
		schemas  = "/components/schemas/"
		envelope = schemas + "Envelope"
		payload  = schemas + "NotificationEventPayload"
		list     = schemas + "ListNotificationsInput/properties"
		item     = schemas + "Notification/properties"
		count    = "/paths/~1v1~1countNotifications"
	)
	released := read(t, "../scripts/released-openapi.json")
	shell{}.run(t, "../scripts/verify-contract", "../scripts/released-openapi.json") // also builds the tool, once

	// Each case sets the JSON at a pointer, or with "" removes it. A change that breaks must break this rule.
	for name, c := range map[string]struct{ at, set, rule string }{
		"a field becomes required":       {payload + "/required", `["actor"]`, "request-property-became-required"},
		"a type changes":                 {envelope + "/properties/sourceId/type", `"integer"`, "request-property-type-changed"},
		"an enum narrows":                {list + "/state/enum", `["all"]`, "request-property-enum-value-removed"},
		"a string becomes an enum":       {schemas + "Recipient/properties/reason/enum", `["direct"]`, "request-property-became-enum"},
		"a length shrinks":               {envelope + "/properties/sourceId/maxLength", `64`, "request-property-max-length-decreased"},
		"a length is set":                {payload + "/properties/occurrence/maxLength", `64`, "request-property-max-length-set"},
		"a list shrinks":                 {payload + "/properties/parents/maxItems", `8`, "request-property-max-items-decreased"},
		"a maximum shrinks":              {list + "/limit/maximum", `100`, "request-property-max-decreased"},
		"a pattern is set":               {envelope + "/properties/eventType/pattern", `"^[a-z.]+$"`, "request-property-pattern-added"},
		"the payload is closed":          {payload + "/additionalProperties", `false`, "request-property-unevaluated-properties-added"},
		"an optional field is removed":   {envelope + "/properties/notBefore", "", "request-property-removed"},
		"a result loses a field":         {item + "/title", "", "response-required-property-removed"},
		"a result loses an optional one": {item + "/actor", "", "response-optional-property-removed"},
		"a command is removed":           {count, "", "api-path-removed-without-deprecation"},
		"a scope changes":                {count + "/post/security", `[{"bearer": ["operate"]}]`, "api-security-scope-added"},

		"a new optional field":   {envelope + "/properties/priority", `{"type": "integer"}`, ""},
		"a new field of results": {item + "/icon", `{"type": "string"}`, ""},
		"a new command":          {"/paths/~1v1~1ring", `{"post": {"responses": {"200": {"description": "Rung."}}}}`, ""},
		"a wider enum":           {list + "/state/enum", `["all", "unseen", "unread", "read", "archived", "snoozed", "pinned"]`, ""},
		"a wider limit":          {payload + "/properties/parents/maxItems", `64`, ""},
		"a new description":      {envelope + "/description", `"An event."`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changed := filepath.Join(t.TempDir(), "openapi.json")
			write(t, changed, edit(t, released, jsontext.Pointer(c.at), c.set))
			output, err := shell{}.command(t.Context(), "../scripts/verify-contract", changed).CombinedOutput()
			if (err != nil) != (c.rule != "") || !strings.Contains(string(output), c.rule) {
				t.Errorf("want the rule %q to be broken; got %v:\n%s", c.rule, err, output)
			}
		})
	}
}

func edit(t *testing.T, document string, at jsontext.Pointer, set string) string {
	t.Helper()
	var root map[string]any
	check(t, json.Unmarshal([]byte(document), &root))
	parent := root
	for token := range at.Parent().Tokens() {
		parent = parent[token].(map[string]any)
	}
	if parent[at.LastToken()] = json.RawMessage(set); set == "" {
		delete(parent, at.LastToken())
	}
	return toJSON(t, root)
}
