package content

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Data is a payload's data as templates see it. A null member is left out, so
// that null and absent behave alike at any depth. A number is an int64 if that
// keeps its spelling, and otherwise a [decimal] or a [zero].
type Data map[string]any

// UnmarshalJSONFrom reads a JSON object.
func (d *Data) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := decode(dec)
	*d, _ = value.(map[string]any)
	return err
}

func decode(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		object := make(map[string]any)
		for dec.PeekKind() != '}' {
			if token, err = dec.ReadToken(); err != nil {
				return nil, err
			}
			name := token.String()
			value, err := decode(dec)
			if err != nil {
				return nil, err
			}
			if value != nil {
				object[name] = value
			}
		}
		_, err = dec.ReadToken()
		return object, err
	case '[':
		var array []any
		for dec.PeekKind() != ']' {
			value, err := decode(dec)
			if err != nil {
				return nil, err
			}
			array = append(array, value)
		}
		_, err = dec.ReadToken()
		return array, err
	case '0':
		if n, err := strconv.ParseInt(token.String(), 10, 64); err == nil && token.String() != "-0" {
			return n, nil
		}
		if digits := strings.TrimLeft(token.String(), "-0."); digits == "" || digits[0] == 'e' || digits[0] == 'E' {
			return zero(slices.Clip([]byte(token.String()))[:0]), nil
		}
		return decimal(token.String()), nil
	case '"':
		return token.String(), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

// absent reports whether v is absent or null, or holds a null that would print as "<nil>".
func absent(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, absent)
	case Data:
		return absent(map[string]any(v))
	case map[string]any:
		return v == nil || slices.ContainsFunc(slices.Collect(maps.Values(v)), absent)
	}
	return v == nil
}

// length is the built-in len, but the length of something absent is absent.
func length(v any) (any, error) {
	if v == nil {
		return nil, nil
	}
	value := reflect.ValueOf(v)
	if kind := value.Kind(); isNumberFromData(v) || kind != reflect.String && kind != reflect.Slice && kind != reflect.Map {
		return nil, errors.New("the value has no length")
	}
	return value.Len(), nil
}

// index is the built-in index, but what is not there is absent, as after a dot.
func index(v any, keys ...any) (any, error) {
	for _, key := range keys {
		switch within, k := reflect.ValueOf(v), reflect.ValueOf(key); {
		case v == nil || key == nil:
			return nil, nil
		case within.Kind() == reflect.Map && k.Kind() == reflect.String:
			if member := within.MapIndex(reflect.ValueOf(k.String())); member.IsValid() {
				v = member.Interface()
			} else {
				v = nil
			}
		case within.Kind() == reflect.Slice && k.CanInt() && !isNumberFromData(v):
			if v = nil; k.Int() >= 0 && k.Int() < int64(within.Len()) {
				v = within.Index(int(k.Int())).Interface()
			}
		default:
			return nil, errors.New("an object is indexed by a string, and a list by a whole number")
		}
	}
	return v, nil
}

// decimal is a number as it was written.
type decimal string

// Format prints d as it was written, unless the verb asks for another notation.
func (d decimal) Format(s fmt.State, verb rune) {
	switch verb {
	case 'e', 'E', 'f', 'F', 'g', 'G':
		f, _ := strconv.ParseFloat(string(d), 64) // out of range gives ±Inf
		fmt.Fprintf(s, fmt.FormatString(s, verb), f)
	case 'd', 'x', 'X', 'o', 'b':
		if n, ok := new(big.Int).SetString(string(d), 10); ok {
			n.Format(s, verb)
		} else {
			_, _ = io.WriteString(s, string(d))
		}
	default:
		fmt.Fprintf(s, fmt.FormatString(s, verb), string(d))
	}
}

// zero is a decimal such as 0.00, which must be as false as 0 is. To a template
// an empty slice is false, so it has no length and keeps its spelling in its capacity.
type zero []byte

// Format prints z as a [decimal].
func (z zero) Format(s fmt.State, verb rune) { decimal(z[:cap(z)]).Format(s, verb) }

func isNumberFromData(v any) bool {
	switch v.(type) {
	case int64, decimal, zero:
		return true
	}
	return false
}

// numeric returns the value of a number from data or from a template, or nil.
// Going through its spelling makes the literal 0.1 equal to the data 0.1.
func numeric(v any) *big.Float {
	const bits = 256
	switch v.(type) {
	case int, int64, float64, decimal, zero:
		f, _, _ := big.ParseFloat(fmt.Sprint(v), 10, bits, big.ToNearestEven)
		return f
	}
	return nil
}
