package erasure

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// value is any JSON, with numbers kept as they were written. A nil one is null.
type value struct {
	held any // object, []*value, string or jsontext.Value
}

type object map[string]*value

func (v *value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '{':
		return hold[object](v, dec)
	case '[':
		return hold[[]*value](v, dec)
	case '"':
		return hold[string](v, dec)
	default:
		return hold[jsontext.Value](v, dec)
	}
}

func hold[T any](v *value, dec *jsontext.Decoder) error {
	var held T
	err := json.UnmarshalDecode(dec, &held)
	v.held = held
	return err
}

func (v *value) MarshalJSONTo(enc *jsontext.Encoder) error { return json.MarshalEncode(enc, v.held) }

// as returns the zero value if v holds something else.
func as[T any](v *value) (held T) {
	if v != nil {
		held, _ = v.held.(T)
	}
	return held
}

func (v *value) object() object { return as[object](v) }

func (v *value) items() []*value { return as[[]*value](v) }

func (o object) text(key string) string { return as[string](o[key]) }
