package envelope

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/validate"
	"github.com/belfry/belfry/internal/wirejson"
)

// schema is the published envelope schema, which refers to the payload's.
var schema = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return contract.Schemas.Open(strings.TrimPrefix(url, "embed:///"))
	}
	return compiler.MustCompile("embed:///schemas/envelope.schema.json")
})

// checkPayload checks a canonical payload, and returns its distinct parents.
func checkPayload(in contract.Envelope) ([]contract.Source, error) {
	payload, err := outline(in.Payload)
	if err != nil {
		return nil, err
	}
	recipients, _ := payload["recipients"].([]any)
	parents, _ := payload["parents"].([]any)
	if err := cmp.Or(
		validate.Count("payload.recipients", len(recipients), contract.MaxRecipients),
		validate.Count("payload.parents", len(parents), contract.MaxParents),
	); err != nil {
		return nil, err
	}
	if err := checkSchema(in, payload); err != nil {
		return nil, err
	}

	// A schema counts characters and allows NUL. Ids are held to more than that.
	if actor := payload["actor"]; actor != nil {
		err = validate.Required("payload.actor.id", member(actor, "id"))
	}
	for i := 0; err == nil && i < len(recipients); i++ {
		err = validate.Item("payload.recipients", i, cmp.Or(
			validate.Required("userId", member(recipients[i], "userId")),
			validate.Optional("reason", member(recipients[i], "reason")),
		))
	}
	var sources []contract.Source
	for i := 0; err == nil && i < len(parents); i++ {
		source := contract.Source{Type: member(parents[i], "sourceType"), ID: member(parents[i], "sourceId")}
		err = validate.Item("payload.parents", i, validate.Source(source.Type, source.ID))
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if refusal, ok := errors.AsType[*contract.Error](err); ok && refusal.Code != contract.CodeLimitExceeded {
		refusal.Code = contract.CodeInvalidPayload
	}
	return sources, err
}

func member(object any, name string) string {
	members, _ := object.(map[string]any)
	text, _ := members[name].(string)
	return text
}

// outline decodes what the schema has rules for. The inside of data, which is
// most of a large payload, is skipped. Numbers become float64, so that the
// validator never meets one as costly as 1e9999999.
func outline(payload []byte) (map[string]any, error) {
	var known struct {
		Actor      outlined `json:"actor"`
		Recipients outlined `json:"recipients"`
		Parents    outlined `json:"parents"`
		Occurrence outlined `json:"occurrence"`
		Data       hollow   `json:"data"`
	}
	if err := json.Unmarshal(payload, &known, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, wirejson.Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	members := make(map[string]any)
	for name, m := range map[string]outlined{
		"actor": known.Actor, "recipients": known.Recipients, "parents": known.Parents,
		"occurrence": known.Occurrence, "data": known.Data.outlined,
	} {
		if m.present {
			members[name] = m.value
		}
	}
	return members, nil
}

// outlined is a member's value, with null told from absent.
type outlined struct {
	value   any
	present bool
}

func (o *outlined) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	o.present = true
	return json.UnmarshalDecode(dec, &o.value, jsontext.AllowDuplicateNames(true))
}

// hollow is a member whose value, if it is an object, is taken as empty.
type hollow struct{ outlined }

func (h *hollow) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return h.outlined.UnmarshalJSONFrom(dec)
	}
	h.outlined = outlined{value: map[string]any{}, present: true}
	return dec.SkipValue()
}

// checkSchema leaves out destinations and notBefore, whose Go types and
// checkFields already say all that the schema does.
func checkSchema(in contract.Envelope, payload map[string]any) error {
	err := schema().Validate(map[string]any{
		"eventType": in.EventType, "sourceType": in.SourceType, "sourceId": in.SourceID, "payload": payload,
	})
	broken, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	for len(broken.Causes) > 0 {
		broken = slices.MinFunc(broken.Causes, func(a, b *jsonschema.ValidationError) int {
			return strings.Compare(a.InstanceLocation, b.InstanceLocation)
		})
	}
	code := contract.CodeInvalidPayload
	if strings.HasSuffix(broken.KeywordLocation, "/maxLength") {
		code = contract.CodeLimitExceeded
	}
	return contract.Errorf(code, wirejson.Field("", jsontext.Pointer(broken.InstanceLocation)), "%s", broken.Message)
}
