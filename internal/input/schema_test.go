package input_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/belfry/belfry/contract"
)

// Seal validates a payload's shape, not its content. That is sound only while
// the schema has no rule, such as a pattern or an enum, that tells one string from another.
func TestThePayloadSchemaJudgesShapeAlone(t *testing.T) {
	t.Parallel()
	blind := []string{
		"$schema", "$defs", "$ref", "title", "description", "examples",
		"type", "properties", "required", "items", "maxItems", "minLength", "maxLength",
	}
	text, err := contract.Schemas.ReadFile("schemas/notification-event-payload.schema.json")
	var root any
	if err == nil {
		err = json.Unmarshal(text, &root)
	}
	if err != nil {
		t.Fatal(err)
	}
	var walk func(schema any)
	walk = func(schema any) {
		for keyword, value := range schema.(map[string]any) {
			switch {
			case keyword == "items":
				walk(value)
			case keyword == "properties" || keyword == "$defs":
				for _, inner := range value.(map[string]any) {
					walk(inner)
				}
			case keyword == "additionalProperties" && value == true:
			case keyword != "$id" && !slices.Contains(blind, keyword):
				t.Errorf("the schema uses %q, which checking a shape would miss", keyword)
			}
		}
	}
	walk(root)
}
