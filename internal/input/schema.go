package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/belfry/belfry/contract"
)

// schema is the published envelope schema, which refers to the payload's.
var schema = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return contract.Schemas.Open(strings.TrimPrefix(url, "embed:///"))
	}
	return compiler.MustCompile("embed:///schemas/envelope.schema.json")
})

// Validating costs more than all else in an emit, and a host's payloads come in
// few shapes, so the first small shapes that pass are remembered.
const maxShapes, maxShapeBytes = 1024, 1024

var (
	goodShapes sync.Map
	shapeCount atomic.Int32
)

// checkSchema validates the shape of an envelope with this canonical payload.
// The schema's only rules for content are lengths, and ids are held to stricter ones.
func checkSchema(payload []byte) error {
	shape := shapeOf(payload)
	if _, good := goodShapes.Load(shape); good {
		return nil
	}
	var instance any
	if err := json.Unmarshal([]byte(`{"eventType":"x","sourceType":"x","sourceId":"x","payload":`+shape+`}`), &instance); err != nil {
		return err
	}
	err := schema().Validate(instance)
	if broken, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		for len(broken.Causes) > 0 {
			broken = slices.MinFunc(broken.Causes, func(a, b *jsonschema.ValidationError) int {
				return strings.Compare(a.InstanceLocation, b.InstanceLocation)
			})
		}
		return contract.Errorf(contract.CodeInvalidPayload, Field("", jsontext.Pointer(broken.InstanceLocation)), "%s", broken.Message)
	}
	if err == nil && len(shape) <= maxShapeBytes && shapeCount.Load() < maxShapes {
		shapeCount.Add(1)
		goodShapes.Store(shape, struct{}{})
	}
	return err
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// shapeOf returns a valid payload with each string made "x" and each number 0,
// so that the validator never meets one as costly as 1e9999999. Below the
// members that the schema describes, objects and arrays are made empty.
func shapeOf(payload []byte) string {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(payload), jsontext.AllowDuplicateNames(true))
	return string(appendShape(make([]byte, 0, 256), dec, 1))
}

// described is how many levels the schema describes within each member of a payload.
var described = map[string]int{`"actor"`: 1, `"recipients"`: 2, `"groups"`: 2, `"guests"`: 2, `"parents"`: 2}

// appendShape ignores the decoder's errors: its input has been parsed before.
func appendShape(shape []byte, dec *jsontext.Decoder, levels int) []byte {
	kind := dec.PeekKind()
	if kind != '{' && kind != '[' || levels == 0 {
		_ = dec.SkipValue()
		return append(shape, blanks[kind]...)
	}
	_, _ = dec.ReadToken()
	shape = append(shape, byte(kind))
	end := jsontext.Kind(blanks[kind][1])
	for first := true; dec.PeekKind() != end; first = false {
		if !first {
			shape = append(shape, ',')
		}
		within := levels - 1
		if kind == '{' {
			name, _ := dec.ReadValue()
			if shape = append(append(shape, name...), ':'); dec.StackDepth() == 1 {
				within = described[string(name)]
			}
		}
		shape = appendShape(shape, dec, within)
	}
	_, _ = dec.ReadToken()
	return append(shape, byte(end))
}

var blanks = [256]string{'{': "{}", '[': "[]", '"': `"x"`, '0': "0", 'n': "null", 't': "true", 'f': "true"}
