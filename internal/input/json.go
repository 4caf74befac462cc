package input

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/belfry/belfry/contract"
)

// EncodeJSON encodes a result. It does not escape HTML, so the bytes of a stored
// payload still match its hash.
func EncodeJSON(v any) ([]byte, error) {
	return json.Marshal(v, jsontext.PreserveRawStrings(true))
}

// WriteJSON is [EncodeJSON] for a result that is too large to hold twice.
func WriteJSON(w io.Writer, v any) error {
	return json.MarshalWrite(w, v, jsontext.PreserveRawStrings(true))
}

// payloadOptions encodes Data as encoding/json would, which is what callers
// expect of their own types, but refuses bad UTF-8 instead of altering it.
var payloadOptions = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	jsontext.AllowInvalidUTF8(false),
	jsontext.EscapeForHTML(false),
	json.Deterministic(false),
	// The library knows only its own Number, and would quote this one.
	json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, n stdjson.Number) error {
		return json.MarshalEncode(enc, jsonv1.Number(n))
	})),
)

// EncodePayload encodes a payload that was built in Go.
func EncodePayload(payload contract.NotificationEventPayload) ([]byte, error) {
	data, err := json.Marshal(&payload, payloadOptions)
	if err != nil {
		return nil, Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	return data, nil
}

// tooManyError is the limit that a list has passed.
type tooManyError int64

func (e tooManyError) Error() string { return fmt.Sprintf("has more than %d items", int64(e)) }

// inputOptions stops at the first item too many, before a body of "{},{},…"
// has grown into a slice fifty times its size.
var inputOptions = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, item any) error {
		limit := int64(contract.MaxBatchRows)
		if _, ok := item.(*contract.Destination); ok { // each event of a batch has its own
			limit = contract.MaxDestinations
		}
		if kind, n := dec.StackIndex(dec.StackDepth()); kind == '[' && n >= limit {
			return tooManyError(limit)
		}
		return errors.ErrUnsupported
	}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, in *contract.MuteInput) error {
			type plain contract.MuteInput
			shadow := struct {
				*plain
				Muted *bool `json:"muted"`
			}{plain: (*plain)(in)}
			return withSwitch(dec, &shadow, "muted", &shadow.Muted, &in.Muted)
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, in *contract.Choice) error {
			type plain contract.Choice
			shadow := struct {
				*plain
				Enabled *bool `json:"enabled"`
			}{plain: (*plain)(in)}
			return withSwitch(dec, &shadow, "enabled", &shadow.Enabled, &in.Enabled)
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, in *contract.DefaultChoice) error {
			type plain contract.DefaultChoice
			shadow := struct {
				*plain
				Enabled *bool `json:"enabled"`
			}{plain: (*plain)(in)}
			return withSwitch(dec, &shadow, "enabled", &shadow.Enabled, &in.Enabled)
		}),
	)),
)

// missingError names a member that must be there.
type missingError string

func (missingError) Error() string { return "is required" }

// withSwitch decodes shadow, which holds a boolean by pointer, and refuses it if
// that is absent. Absent would otherwise read as "turn it off".
func withSwitch(dec *jsontext.Decoder, shadow any, name string, given **bool, value *bool) error {
	if err := json.UnmarshalDecode(dec, shadow); err != nil {
		return err
	}
	if *given == nil {
		return missingError(name)
	}
	*value = **given
	return nil
}

// DecodeJSON decodes a command's input. Empty input is an empty object, and a
// misspelt key is refused.
func DecodeJSON(data []byte, v any) error {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if len(data) == 0 {
		return nil
	}
	if err := json.Unmarshal(data, v, inputOptions); err != nil {
		return Refusal(contract.CodeInvalidField, "", err)
	}
	return nil
}

// Refusal describes an encoding or decoding error in the value at field. An
// error inside a payload is INVALID_PAYLOAD, whatever code is.
func Refusal(code contract.Code, field string, err error) error {
	var at jsontext.Pointer
	message := err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at, message = syntax.JSONPointer, "is not valid JSON: "+syntax.Err.Error()
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		at, message = semantic.JSONPointer, describe(semantic)
	}
	if field != "" {
		at = jsontext.Pointer("").AppendToken(field) + at
	}
	holder, inside, inPayload := strings.Cut(string(at)+"/", "/payload/")
	limit, tooMany := errors.AsType[tooManyError](err)
	switch name, missing := errors.AsType[missingError](err); {
	case missing:
		code, at, message = contract.CodeMissingRequiredField, at.AppendToken(string(name)), name.Error()
	case tooMany:
		code, at, message = contract.CodeLimitExceeded, at.Parent(), limit.Error()
	case strings.Count(inside, "/") > contract.MaxNesting: // the library met its own limit, or a cycle, first
		code, at, message = contract.CodeLimitExceeded, jsontext.Pointer(holder+"/payload"), fmt.Sprintf("is nested more than %d deep", contract.MaxNesting)
	case inPayload && !errors.Is(err, json.ErrUnknownName):
		code = contract.CodeInvalidPayload
	}
	return contract.Errorf(code, Field("", at), "%s", message)
}

func describe(err *json.SemanticError) string {
	switch {
	case errors.Is(err.Err, json.ErrUnknownName):
		return "is not a known field"
	case errors.Is(err.Err, strconv.ErrRange):
		return "is out of range"
	case err.JSONKind == 0 || err.GoType == nil:
		return "cannot be written as JSON: " + err.Error()
	case err.GoType == reflect.TypeFor[time.Time]():
		return `must be a time with a zone, such as "2030-01-01T09:00:00Z"`
	}
	switch err.GoType.Kind() {
	case reflect.String:
		return "must be a string"
	case reflect.Bool:
		return "must be true or false"
	case reflect.Int:
		return "must be a whole number"
	case reflect.Slice:
		return "must be an array"
	default:
		return "must be an object"
	}
}

// Field spells the place at, below field, as in "payload.recipients[2].userId".
// Keys are the caller's own text, so a long place is cut short.
func Field(field string, at jsontext.Pointer) string {
	const longest = 255
	var path strings.Builder
	path.WriteString(field)
	for token := range at.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 31); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	place := strings.TrimPrefix(path.String(), ".")
	if len(place) > longest {
		place = place[:longest] + "…"
	}
	return strings.ToValidUTF8(place, "\uFFFD")
}
