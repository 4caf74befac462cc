// Package input checks what callers send: envelopes, JSON and single fields. It does
// no I/O. Bad input is refused here, with the field's name, before any SQL runs, because
// PostgreSQL would answer a NUL or a time out of range by aborting the caller's transaction.
package input

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// Envelope is an envelope that is fit to store. Its Payload is canonical, and its
// Destinations are distinct.
type Envelope struct {
	contract.Envelope
	Hash    [sha256.Size]byte
	Parents []contract.Source
	Tag     string
	Moved   bool
}

// HexHash is the hash as callers see it.
func (e Envelope) HexHash() string { return hex.EncodeToString(e.Hash[:]) }

// WithOccurrence returns the envelope with a number added to its occurrence, which makes it a new event.
func (e Envelope) WithOccurrence(number int64) (Envelope, error) {
	var payload struct {
		Occurrence string         `json:"occurrence"`
		Rest       jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(e.Payload, &payload); err != nil {
		return e, Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	payload.Occurrence += "#" + strconv.FormatInt(number, 10)
	e.Payload, _ = json.Marshal(payload) // cannot fail: it has just been read
	return CheckEnvelope(e.Envelope)
}

// CheckEnvelope checks in, and leaves it as it was. Every error is a [*contract.Error].
func CheckEnvelope(in contract.Envelope) (Envelope, error) {
	if err := checkFields(in); err != nil {
		return Envelope{}, err
	}
	payload, err := Canonical(in.Payload)
	if err != nil {
		return Envelope{}, err
	}
	in.Payload = payload
	ids, err := checkPayload(payload)
	if err != nil {
		return Envelope{}, err
	}
	in.Destinations = slices.Clone(in.Destinations)
	slices.SortFunc(in.Destinations, func(a, b contract.Destination) int {
		return cmp.Or(strings.Compare(a.Channel, b.Channel), strings.Compare(a.Address, b.Address))
	})
	in.Destinations = slices.Compact(in.Destinations)
	return Envelope{Envelope: in, Hash: sha256.Sum256(payload), Parents: ids.Parents, Tag: ids.Tag, Moved: ids.Moved}, nil
}

func checkFields(in contract.Envelope) error {
	err := cmp.Or(
		Required("eventType", in.EventType),
		Source(in.SourceType, in.SourceID),
		Time("notBefore", in.NotBefore),
		Time("expiresAt", in.ExpiresAt),
		Count("destinations", len(in.Destinations), contract.MaxDestinations),
	)
	if err == nil && !in.ExpiresAt.IsZero() && in.ExpiresAt.Before(in.NotBefore) {
		err = contract.Errorf(contract.CodeInvalidField, "expiresAt", "is before notBefore, so no message could be sent")
	}
	for i := 0; err == nil && i < len(in.Destinations); i++ {
		d := in.Destinations[i]
		err = Item("destinations", i, cmp.Or(Required("channel", d.Channel), Required("address", d.Address)))
	}
	return err
}

// Canonicalize returns a copy of JSON text as RFC 8785 writes it, except that
// numbers keep their spelling: the RFC would round an id above 2^53.
func Canonicalize(text []byte) ([]byte, error) {
	value := jsontext.Value(text).Clone()
	err := value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return value, err
}

// Canonical returns the canonical form of a payload that is an object within the limits.
func Canonical(payload []byte) ([]byte, error) {
	if len(payload) > contract.MaxPayloadBytes {
		return nil, contract.Errorf(contract.CodeLimitExceeded, "payload", "is %d bytes long; the limit is %d", len(payload), contract.MaxPayloadBytes)
	}
	payload = bytes.Trim(payload, " \t\r\n")
	if len(payload) == 0 || string(payload) == "null" {
		return nil, contract.Errorf(contract.CodeMissingRequiredField, "payload", "is required; send {} if there is nothing to say")
	}
	if nesting(payload) > contract.MaxNesting {
		return nil, contract.Errorf(contract.CodeLimitExceeded, "payload", "is nested more than %d deep", contract.MaxNesting)
	}
	value, err := Canonicalize(payload)
	if err != nil {
		return nil, Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	if value[0] != '{' {
		return nil, contract.Errorf(contract.CodeInvalidPayload, "payload", "must be an object")
	}
	return value, nil
}

// nesting is measured before parsing, because sorting keys costs size times depth.
func nesting(text []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}

// EncodeList is how parents and destinations are stored: as JSON, or as "" for none.
func EncodeList[T contract.Source | contract.Destination](list []T) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // cannot fail: CheckEnvelope has checked the strings
	return string(text)
}

// DecodeList reverses [EncodeList].
func DecodeList[T contract.Source | contract.Destination](text string) (list []T, err error) {
	if text != "" {
		err = json.Unmarshal([]byte(text), &list)
	}
	return list, err
}
