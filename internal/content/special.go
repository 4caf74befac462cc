package content

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/markup"
)

// special is a value that is stored as it is, and put into words for each reader: a time, or Markdown.
// Its kind is also the name of the function that makes it.
type special struct {
	kind  markup.Kind
	value string
}

// The errors do not quote the value, which may be a secret.
var (
	errNoTime    = errors.New(`the value is no time; it must be in RFC 3339, such as "2031-01-07T14:00:00Z", or for a date "2031-01-07"`)
	errOnlyPrint = errors.New("what date, time, datetime and markdown return can only be printed")
)

// FailureCode returns the code of an error from [Templates.Render].
func FailureCode(err error) contract.Code {
	if errors.Is(err, errNoTime) {
		return contract.CodeInvalidTime
	}
	return contract.CodeTemplateFailed
}

// specialFunction returns a function for templates. What it makes of something absent is absent.
func specialFunction(kind markup.Kind, b *budget) func(any) (any, error) {
	return func(v any) (any, error) {
		if err := b.read(v); err != nil || absent(v) {
			return nil, err
		}
		text, isText := v.(string)
		switch {
		case isTime(kind) && !fitsTime(kind, text):
			return nil, errNoTime
		case isSpecial(v):
			return nil, errOnlyPrint
		case !isText:
			text = fmt.Sprint(v)
		case text == "":
			return "", nil
		}
		return special{kind, text}, nil
	}
}

func isSpecial(v any) bool {
	_, is := v.(special)
	return is
}

// fitsTime refuses a bare date to the one function that would have nothing to print.
func fitsTime(kind markup.Kind, text string) bool {
	_, isDay, err := parseTime(text)
	return err == nil && (!isDay || kind != timeNode)
}

func parseTime(text string) (at time.Time, isDay bool, err error) {
	if isDay = len(text) == len(time.DateOnly); isDay {
		at, err = time.Parse(time.DateOnly, text)
	} else {
		at, err = time.Parse(time.RFC3339, strings.ToUpper(text))
	}
	return at, isDay, err
}
