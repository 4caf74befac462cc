package main

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/belfry/belfry/contract"
)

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

// anyObject spells out JSON Schema's default, because generators of clients
// take an object that names no keys for one that has none.
func anyObject() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AdditionalProperties: jsonschema.TrueSchema}
}

// open allows keys that t does not name, since a result may gain them.
func (r reflector) open(t reflect.Type) *jsonschema.Schema {
	r.AllowAdditionalProperties = true
	return r.reflect(t, anyObject)
}

// payload is open too: the keys that it does not name are kept.
func (r reflector) payload() *jsonschema.Schema {
	s := r.open(payloadType)
	s.AdditionalProperties = jsonschema.TrueSchema
	return s
}

// closed refuses unknown keys, as commands do, and refers to the payload's schema.
func (r reflector) closed(t reflect.Type, payloadRef string) *jsonschema.Schema {
	return r.reflect(t, func() *jsonschema.Schema { return &jsonschema.Schema{Ref: payloadRef} })
}

// input is closed and bounded, with the payload's schema inside it if it needs that.
func (r reflector) input(t reflect.Type) *jsonschema.Schema {
	payloadRef := "#/$defs/" + payloadType.Name()
	s := r.closed(t, payloadRef)
	hasPayload := false
	for _, object := range objects(s) {
		for key, property := range object.Properties.FromOldest() {
			bound(key, property, slices.Contains(object.Required, key))
			hasPayload = hasPayload || property.Ref == payloadRef
		}
	}
	if hasPayload {
		payload := r.payload()
		maps.Copy(payload.Definitions, s.Definitions)
		s.Definitions, payload.Definitions, payload.Version = payload.Definitions, nil, ""
		s.Definitions[payloadType.Name()] = payload
	}
	return s
}

// bound says of a string in an input what package input holds it to. Cursors
// and asOf are Belfry's own tokens, and may be longer than an id.
func bound(key string, s *jsonschema.Schema, required bool) {
	if s.Items != nil {
		s, required = s.Items, true
	}
	if s.Type != "string" || s.Enum != nil || s.Format != "" {
		return
	}
	if required {
		s.MinLength = new(uint64(1))
	}
	if key != "cursor" && key != "asOf" && s.MaxLength == nil {
		s.MaxLength = new(uint64(contract.MaxIDBytes))
	}
}

func (r reflector) reflect(t reflect.Type, payload func() *jsonschema.Schema) *jsonschema.Schema {
	r.Mapper = func(t reflect.Type) *jsonschema.Schema {
		switch t {
		case reflect.TypeFor[json.RawMessage](): // by default it would allow anything
			return payload()
		case reflect.TypeFor[map[string]any]():
			return anyObject()
		}
		return nil
	}
	s := r.ReflectFromType(t)
	s.Title = t.Name()
	for _, object := range objects(s) {
		if object.Properties.Len() == 0 {
			object.Properties = nil
		}
	}
	return s
}

// objects returns s and the types that it defines.
func objects(s *jsonschema.Schema) []*jsonschema.Schema {
	return append(slices.Collect(maps.Values(s.Definitions)), s)
}
