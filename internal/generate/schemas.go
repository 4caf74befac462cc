package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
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

// schemas writes the two schemas that Belfry itself checks events against, and
// a versioned one that stands alone for each command's input and output.
func schemas(out files) error {
	r, err := newReflector()
	if err != nil {
		return err
	}
	payload := r.payload()
	payload.Examples = []any{examplePayload}
	envelope := r.closed(envelopeType, payloadFile)
	envelope.Examples = []any{exampleEnvelope}

	errs := []error{out.addJSON("contract/schemas/"+payloadFile, payload), out.addJSON("contract/schemas/envelope.schema.json", envelope)}
	for _, c := range commands.Table {
		for side, s := range map[string]*jsonschema.Schema{commands.InputSchema: r.input(c.Input), commands.OutputSchema: r.open(c.Output)} {
			s.ID = schemaID(c.SchemaPath(side))
			errs = append(errs, out.addJSON("contract/"+c.SchemaPath(side), s))
		}
	}
	return errors.Join(errs...)
}

// schemaID turns "schemas/v1/x.input.schema.json" into "urn:belfry:schemas:v1:x.input".
// It is no URL, so that no validator tries to fetch it.
func schemaID(path string) jsonschema.ID {
	return jsonschema.ID("urn:belfry:" + strings.ReplaceAll(strings.TrimSuffix(path, ".schema.json"), "/", ":"))
}

func (out files) addJSON(path string, v any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	out[path] = text.Bytes()
	return err
}
