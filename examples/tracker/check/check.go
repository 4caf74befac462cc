// Package check has the two ways in which the tracker's modules refuse a request.
package check

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

var (
	// ErrNotFound is a record that is gone, or that the caller may not see.
	ErrNotFound = errors.New("not found")
	// ErrInvalid is wrapped by errors that a user can be shown and can put right.
	ErrInvalid = errors.New("invalid input")
)

// Text refuses a field that is blank, longer than limit, or not text.
func Text(field, text string, limit int) error {
	switch {
	case strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > limit:
		return fmt.Errorf("%w: the %s must have 1 to %d characters", ErrInvalid, field, limit)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fmt.Errorf("%w: the %s must be UTF-8 text", ErrInvalid, field)
	}
	return nil
}
