package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
)

const payloadFile = "notification-event-payload.schema.json"

var (
	payloadType  = reflect.TypeFor[contract.NotificationEventPayload]()
	envelopeType = reflect.TypeFor[contract.Envelope]()

	examplePayload = contract.NotificationEventPayload{
		Actor:      &contract.Actor{ID: "ada", Name: "Ada"},
		Recipients: []contract.Recipient{{UserID: "bob", Reason: "assigned"}},
		Parents:    []contract.Source{{Type: "project", ID: "7"}},
		Data:       map[string]any{"title": "Fix login"},
		Occurrence: "3",
	}
	exampleEnvelope = map[string]any{
		"eventType": "task.assigned", "sourceType": "task", "sourceId": "42", "payload": examplePayload,
		"destinations": []contract.Destination{{Channel: "slack", Address: "C024BE91L"}},
	}
)

// schemas writes the two schemas for producers, and one that stands alone for
// each command's input and output.
func schemas(out files) error {
	r, err := newReflector()
	if err != nil {
		return err
	}
	payload := r.open(payloadType)
	payload.Examples = []any{examplePayload}
	envelope := r.closed(envelopeType, payloadFile)
	envelope.Examples = []any{exampleEnvelope}

	errs := []error{out.addJSON("contract/schemas/"+payloadFile, payload), out.addJSON("contract/schemas/envelope.schema.json", envelope)}
	for _, c := range commands.Table {
		errs = append(errs,
			out.addJSON("contract/"+c.SchemaPath(commands.InputSchema), r.input(c.Input)),
			out.addJSON("contract/"+c.SchemaPath(commands.OutputSchema), r.open(c.Output)))
	}
	return errors.Join(errs...)
}

// reflector describes the contract's types by their tags and comments.
type reflector struct{ jsonschema.Reflector }

func newReflector() (*reflector, error) {
	r := &reflector{jsonschema.Reflector{Anonymous: true, ExpandedStruct: true}}
	if err := r.AddGoComments("github.com/belfry/belfry", "contract", jsonschema.WithFullComment()); err != nil {
		return nil, err
	}
	for name, comment := range r.CommentMap {
		r.CommentMap[name] = strings.Join(strings.Fields(comment), " ")
	}
	return r, nil
}

// open allows keys that t does not name. A payload keeps them, and a result may gain them.
func (r reflector) open(t reflect.Type) *jsonschema.Schema {
	r.AllowAdditionalProperties = true
	return r.reflect(t, &jsonschema.Schema{Type: "object"})
}

// closed refuses unknown keys, as commands do, and refers to the payload's schema.
func (r reflector) closed(t reflect.Type, payloadRef string) *jsonschema.Schema {
	return r.reflect(t, &jsonschema.Schema{Ref: payloadRef})
}

// input is closed, with the payload's schema inside it if it needs that.
func (r reflector) input(t reflect.Type) *jsonschema.Schema {
	s := r.closed(t, "#/$defs/"+payloadType.Name())
	if t == envelopeType || s.Definitions[envelopeType.Name()] != nil {
		payload := r.open(payloadType)
		maps.Copy(s.Definitions, payload.Definitions)
		payload.Version, payload.Definitions = "", nil
		s.Definitions[payloadType.Name()] = payload
	}
	return s
}

func (r reflector) reflect(t reflect.Type, payload *jsonschema.Schema) *jsonschema.Schema {
	r.Mapper = func(t reflect.Type) *jsonschema.Schema {
		if t == reflect.TypeFor[json.RawMessage]() { // by default it would allow anything
			return new(*payload)
		}
		return nil
	}
	s := r.ReflectFromType(t)
	s.Title = t.Name()
	for _, object := range append(slices.Collect(maps.Values(s.Definitions)), s) {
		if object.Properties != nil && object.Properties.Len() == 0 {
			object.Properties = nil
		}
	}
	return s
}

func (out files) addJSON(path string, v any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	out[path] = text.Bytes()
	return err
}
