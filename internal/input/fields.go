package input

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belfry/belfry/contract"
)

// Optional checks an id or a type that may be empty.
func Optional(field, id string) error {
	switch {
	case len(id) > contract.MaxIDBytes:
		return contract.Errorf(contract.CodeLimitExceeded, field, "is %d bytes long; the limit is %d", len(id), contract.MaxIDBytes)
	case strings.ContainsRune(id, 0):
		return contract.Errorf(contract.CodeInvalidField, field, "contains a NUL character")
	case !utf8.ValidString(id):
		return contract.Errorf(contract.CodeInvalidField, field, "is not valid UTF-8")
	}
	return nil
}

// Required checks an id or a type that must not be blank.
func Required(field, id string) error {
	return present(contract.CodeMissingRequiredField, field, id)
}

// Source checks the fields sourceType and sourceId.
func Source(sourceType, sourceID string) error {
	return cmp.Or(
		present(contract.CodeMissingEntityReference, "sourceType", sourceType),
		present(contract.CodeMissingEntityReference, "sourceId", sourceID),
	)
}

func present(code contract.Code, field, id string) error {
	if strings.TrimSpace(id) == "" {
		return contract.Errorf(code, field, "is required")
	}
	return Optional(field, id)
}

// Count checks the length of a list.
func Count(field string, n, limit int) error {
	if n > limit {
		return contract.Errorf(contract.CodeLimitExceeded, field, "has %d items; the limit is %d", n, limit)
	}
	return nil
}

// Time checks a time that may be zero.
func Time(field string, t time.Time) error {
	if year := t.UTC().Year(); !t.IsZero() && (year < 1970 || year > 9998) {
		return contract.Errorf(contract.CodeInvalidField, field, "must be between the years 1970 and 9998")
	}
	return nil
}

// Item places a refusal inside one item of a list, as in "events[3].sourceId".
// It passes nil through.
func Item(list string, index int, err error) error {
	refusal, ok := errors.AsType[*contract.Error](err)
	if !ok {
		return err
	}
	field := strings.TrimSuffix(fmt.Sprintf("%s[%d].%s", list, index, refusal.Field), ".")
	return &contract.Error{Code: refusal.Code, Field: field, Message: refusal.Message}
}
