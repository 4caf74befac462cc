package main

import (
	"bytes"
	"maps"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
)

type object = map[string]any

// components returns every type that a command takes or gives, by name. A type
// that both do is described as open, which holds for both.
func components() (jsonschema.Definitions, error) {
	r, err := newReflector()
	if err != nil {
		return nil, err
	}
	all := make(jsonschema.Definitions)
	add := func(s *jsonschema.Schema) {
		maps.Copy(all, s.Definitions)
		s.Version, s.Definitions = "", nil
		all[s.Title], s.Title = s, ""
	}
	for _, c := range commands.Table {
		add(r.input(c.Input))
	}
	for _, c := range commands.Table {
		add(r.open(c.Output))
	}
	add(r.open(reflect.TypeFor[contract.Problem]()))
	add(r.open(reflect.TypeFor[contract.Me]()))
	return all, nil
}

func openAPI(out files) error {
	schemas, err := components()
	if err != nil {
		return err
	}
	content := func(mediaType, name string) object {
		return object{mediaType: object{"schema": object{"$ref": "#/$defs/" + name}}}
	}
	refusal := object{"$ref": "#/components/responses/Refusal"}
	paths := object{"/v1/stream": object{"get": object{
		"operationId": "streamNotifications", "tags": []string{contract.ScopeInboxSelf},
		"summary":  "Sends the caller's Counts as server-sent events, on connecting and on every change.",
		"security": []object{{"bearer": []string{contract.ScopeInboxSelf}}},
		"responses": object{
			"200":     object{"description": "The stream.", "content": object{"text/event-stream": object{"schema": object{"type": "string"}}}},
			"default": refusal,
		},
	}}}
	paths["/v1/me"] = object{"get": object{
		"operationId": "getMe", "summary": "Says whom the host takes the caller for.", "security": []object{{"bearer": []string{}}},
		"responses": object{"200": object{"description": "The caller.", "content": content("application/json", "Me")}, "default": refusal},
	}}
	for _, c := range commands.Table {
		paths["/v1/"+c.Name] = object{"post": object{
			"operationId": c.Name, "tags": []string{c.Scope}, "summary": exported(c.Summary) + ".",
			"security":    []object{{"bearer": []string{c.Scope}}},
			"requestBody": object{"required": true, "content": content("application/json", c.Input.Name())},
			"responses": object{
				"200":     object{"description": "The result.", "content": content("application/json", c.Output.Name())},
				"default": refusal,
			},
		}}
	}

	const path = "contract/openapi.json"
	err = out.addJSON(path, object{
		"openapi": "3.1.0",
		"info":    object{"title": "Belfry", "version": "1", "license": object{"name": "MIT", "identifier": "MIT"}},
		"servers": []object{{"url": ".", "description": "Wherever the host mounts the handler."}},
		"paths":   paths,
		"components": object{
			"schemas":   schemas,
			"responses": object{"Refusal": object{"description": "An error, as RFC 9457 has it.", "content": content("application/problem+json", "Problem")}},
			"securitySchemes": object{"bearer": object{
				"type": "http", "scheme": "bearer",
				"description": "A standalone server takes a JWT. A Go host authenticates in its own way, perhaps with cookies.",
			}},
		},
	})
	out[path] = bytes.ReplaceAll(out[path], []byte(`"#/$defs/`), []byte(`"#/components/schemas/`))
	return err
}
