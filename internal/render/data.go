package render

import (
	"fmt"
	"io"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Data is a payload's data as templates see it. A null member is left out, so
// that null and absent behave alike at any depth. A number is an int64 if that
// keeps its spelling, and otherwise a [decimal].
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
		if n, err := strconv.ParseInt(token.String(), 10, 64); err == nil {
			return n, nil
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

// numeric returns the value of a number from data or from a template, or nil.
// Going through its spelling makes the literal 0.1 equal to the data 0.1.
func numeric(v any) *big.Float {
	const bits = 256
	switch v.(type) {
	case int, int64, float64, decimal:
		f, _, _ := big.ParseFloat(fmt.Sprint(v), 10, bits, big.ToNearestEven)
		return f
	}
	return nil
}
