package interop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testsql"
)

// instance is JSON for Ajv to check against the schema with this id.
type instance struct {
	Schema string `json:"schema"`
	JSON   string `json:"json"`
}

func schemaOf(command, side string) string { return "urn:belfry:schemas:v1:" + command + "." + side }

// askAjv compiles every schema in strict mode, and returns what is wrong with each instance.
func askAjv(t *testing.T, instances []instance) []string {
	t.Helper()
	return mapInNode(t, instances, "validate.js", abs(t, "../contract/schemas"))
}

// askGo returns what is wrong with a command's input, and changes nothing.
func askGo(h *testhost.Host, command, input string) string {
	h.T.Helper()
	ctx := testsql.Bob(h.T.Context())
	tx, err := h.Pool.Begin(ctx)
	h.Check(err)
	commands := h.Commands()
	_, err = commands[slices.IndexFunc(commands, func(c host.Command) bool { return c.Name == command })].Call(ctx, tx, []byte(input))
	h.Check(tx.Rollback(ctx))
	if refusal, ok := errors.AsType[*contract.Error](err); !ok {
		h.Check(err)
	} else if refusal.Code != contract.CodeNotFound { // which is said of well-formed input
		return refusal.Error()
	}
	return ""
}

func TestRealCallsFitTheirSchemas(t *testing.T) {
	t.Parallel()
	var instances []instance
	for _, c := range testsql.Tour(t) {
		instances = append(instances, instance{schemaOf(c.Command, "input"), string(c.Input)}, instance{schemaOf(c.Command, "output"), string(c.Output)})
	}
	for i, wrong := range askAjv(t, instances) {
		if wrong != "" {
			t.Errorf("%s: %s in %s", instances[i].Schema, wrong, instances[i].JSON)
		}
	}
}

// differences are the changes that only one side refuses, as docs/interop.md lists them.
var differences = map[string]string{
	"cursor is 256 long": "Go", "asOf is 256 long": "Go",
	"events is left out": "Ajv", "subscriptions is left out": "Ajv", "frequency is left out": "Ajv",
	"replaceNotificationEvent: tag is left out": "Go",
	"getNotificationUser: sourceId is left out": "Go", "getNotificationUser: sourceType is left out": "Go",
}

func TestAjvAgreesWithGo(t *testing.T) {
	t.Parallel()
	var commands, changes []string
	var instances []instance
	for _, c := range testsql.Tour(t) {
		var input any
		check(t, json.Unmarshal(c.Input, &input))
		vary("the input", input, func(change string, varied any) {
			commands, changes = append(commands, c.Command), append(changes, change)
			instances = append(instances, instance{schemaOf(c.Command, "input"), toJSON(t, varied)})
		})
	}
	h, refused := testsql.NewHost(t), 0
	for i, byAjv := range askAjv(t, instances) {
		byGo := askGo(h, commands[i], instances[i].JSON)
		var alone string
		switch {
		case byGo != "" && byAjv != "":
			refused++
		case byGo != "":
			alone = "Go"
		case byAjv != "":
			alone = "Ajv"
		}
		if alone != cmp.Or(differences[commands[i]+": "+changes[i]], differences[changes[i]]) {
			t.Errorf("%s, when %s: Ajv says %q and Go says %q", commands[i], changes[i], byAjv, byGo)
		}
	}
	t.Logf("both refuse %d of %d inputs", refused, len(instances))
}

// vary yields each value that is one change away from value.
func vary(name string, value any, yield func(change string, varied any)) {
	switch value := value.(type) {
	case map[string]any:
		with := func(key string, member any) map[string]any {
			varied := maps.Clone(value)
			varied[key] = member
			return varied
		}
		yield(name+" is an array", []any{})
		yield(name+" has an unknown key", with("unknown", 1))
		for key, member := range value {
			without := maps.Clone(value)
			delete(without, key)
			yield(key+" is left out", without)
			vary(key, member, func(change string, varied any) { yield(change, with(key, varied)) })
		}
	case []any:
		yield(name+" is an object", map[string]any{})
		vary("an item of "+name, value[0], func(change string, varied any) { yield(change, []any{varied}) })
	case string:
		yield(name+" is a number", 1)
		yield(name+" is 256 long", strings.Repeat("x", 256))
	case float64:
		for _, number := range []any{"1", -1, 0, 1.5, 1e6} {
			yield(fmt.Sprintf("%s is %#v", name, number), number)
		}
	case bool:
		yield(name+" is a string", "true")
	}
}

func TestAjvAndGoOnTheEdgesOfAnEvent(t *testing.T) {
	t.Parallel()
	event := func(rest string) string { return `{"eventType": "a", "sourceType": "b", ` + rest + `}` }
	id := func(id string) string { return event(`"payload": {}, "sourceId": "` + id + `"`) }
	payload := func(payload string) string { return event(`"sourceId": "c", "payload": ` + payload) }
	list := func(n int, item string) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	const recipient, parent, destination = `{"userId": "u"}`, `{"sourceType": "p", "sourceId": "1"}`, `{"channel": "c", "address": "a"}`

	for name, group := range map[string]struct {
		ajvRefuses, goRefuses bool
		inputs                []string
	}{
		"good": {false, false, []string{
			id(strings.Repeat("x", contract.MaxIDBytes)), id("Zoë 🔔"),
			payload(`{"own": [1, null], "data": {"any": {"thing": null}}, "recipients": [], "occurrence": ""}`),
			payload(`{"recipients": ` + list(contract.MaxRecipients, recipient) + `, "parents": ` + list(contract.MaxParents, parent) + `}`),
			payload(`{}, "destinations": ` + list(contract.MaxDestinations, destination)),
			payload(`{}, "notBefore": "2030-01-01T09:00:00.5+05:30"`),
		}},
		"bad": {true, true, []string{
			id(""), payload(`null`), payload(`"{}"`), payload(`{"actor": null}`), payload(`{"actor": {"id": ""}}`),
			payload(`{"data": null}`), payload(`{"occurrence": 3}`), payload(`{"recipients": ["bob"]}`),
			payload(`{"recipients": ` + list(contract.MaxRecipients+1, recipient) + `}`),
			payload(`{"parents": ` + list(contract.MaxParents+1, parent) + `}`),
			payload(`{}, "destinations": ` + list(contract.MaxDestinations+1, destination)),
			payload(`{}, "notBefore": "2030-01-01T09:00:00"`), payload(`{}, "notBefore": "2030-02-30T09:00:00Z"`),
		}},
		"beyond a schema": {false, true, []string{
			id(" "), id(`\u0000`), id(strings.Repeat("é", 128)), payload(`{"a": 1, "a": 2}`),
			payload(`{"a": "` + strings.Repeat("x", contract.MaxPayloadBytes) + `"}`),
			payload(strings.Repeat(`{"a": `, contract.MaxNesting+1) + "1" + strings.Repeat("}", contract.MaxNesting+1)),
		}},
		"forgiven": {true, false, []string{payload(`{}, "notBefore": null`), payload(`{}, "destinations": null`)}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var instances []instance
			for _, input := range group.inputs {
				instances = append(instances, instance{schemaOf("logNotificationEvent", "input"), input}, instance{"envelope.schema.json", input})
			}
			h := testhost.New(t)
			for i, byAjv := range askAjv(t, instances) {
				if byGo := askGo(h, "logNotificationEvent", instances[i].JSON); (byAjv != "") != group.ajvRefuses || (byGo != "") != group.goRefuses {
					t.Errorf("%.150s: %s says %q and Go says %q", instances[i].JSON, instances[i].Schema, byAjv, byGo)
				}
			}
		})
	}
}
