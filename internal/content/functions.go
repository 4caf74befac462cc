package content

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

var errAbsent = errors.New("an argument is absent or null")

// functions replaces the built-ins that would print "<nil>", could not test absent
// data or could not compare a [decimal], and adds those that catalogs need. Those
// whose work grows with their arguments pay for it from b. All that a template
// prints goes to output, and not to its writer, which gets only its own text.
func functions(tag language.Tag, b *budget, output func(any) error) template.FuncMap {
	return template.FuncMap{
		"_printed": func(action string, v any) (any, error) {
			if absent(v) {
				return nil, fmt.Errorf("%s prints data that is absent or null", action)
			}
			return "", output(v)
		},
		"_ranged": func(action string, v any) (any, error) {
			if isNumberFromData(v) {
				return nil, fmt.Errorf("%s ranges over a number from the data, not a list", action)
			}
			return v, b.spend(stepsToRange(v))
		},
		"_spend":  func(steps int) (bool, error) { return false, b.spend(steps) },
		"_nest":   func(levels int) (bool, error) { return false, b.nest(levels) },
		"_object": object,
		"len":     length,
		"index": func(v any, keys ...any) (any, error) {
			if err := b.read(keys...); err != nil {
				return nil, err
			}
			return index(v, keys...)
		},

		"print":      strict(b, fmt.Sprint),
		"println":    strict(b, fmt.Sprintln),
		"html":       strict(b, template.HTMLEscaper),
		"js":         strict(b, template.JSEscaper),
		"urlquery":   strict(b, template.URLQueryEscaper),
		"pathescape": strict(b, func(args ...any) string { return url.PathEscape(fmt.Sprint(args...)) }),
		"printf": func(format string, args ...any) (string, error) {
			if err := b.spend(stepsToFormat(format, args)); err != nil {
				return "", err
			}
			for i, arg := range args {
				if n, ok := arg.(int64); ok {
					args[i] = decimal(strconv.FormatInt(n, 10)) // so that %.2f takes 5 as it takes 5.5
				}
			}
			return strict(b, func(args ...any) string { return fmt.Sprintf(format, args...) })(args...)
		},

		"date": specialFunction(dateNode, b), "time": specialFunction(timeNode, b), "datetime": specialFunction(dateTimeNode, b),
		"markdown": specialFunction(markdownNode, b),

		"eq": func(x any, others ...any) (bool, error) {
			for _, y := range others {
				if same, err := equal(b, x, y); same || err != nil {
					return same, err
				}
			}
			return false, nil
		},
		"ne": func(x, y any) (bool, error) {
			same, err := equal(b, x, y)
			return !same, err
		},
		"lt": ordered(b, -1), "le": ordered(b, -1, 0), "gt": ordered(b, 1), "ge": ordered(b, 1, 0),

		"default": func(fallback, v any) any {
			if v == nil || v == "" {
				return fallback
			}
			return v
		},
		"plural": func(count any, forms ...string) (string, error) {
			steps := stepsToRead(count)
			for _, form := range forms {
				steps += stepsToRead(form) + strings.Count(form, "#")*stepsToRead(count)
			}
			if err := b.spend(steps); err != nil {
				return "", err
			}
			return pluralize(tag, count, forms)
		},
	}
}

// object returns v if it can have fields, and otherwise an object with none.
func object(v any, _ string) any {
	switch reflect.ValueOf(v).Kind() {
	case reflect.Map, reflect.Struct, reflect.Pointer:
		return v
	default:
		return Data(nil)
	}
}

func strict(b *budget, format func(...any) string) func(...any) (string, error) {
	return func(args ...any) (string, error) {
		if err := b.read(args...); err != nil {
			return "", err
		}
		if slices.ContainsFunc(args, absent) {
			return "", errAbsent
		}
		if slices.ContainsFunc(args, isSpecial) {
			return "", errOnlyPrint
		}
		text := format(args...)
		return text, b.spend(len(text) / bytesPerStep)
	}
}

func equal(b *budget, x, y any) (bool, error) {
	if s, ok := x.(string); ok {
		other, _ := y.(string)
		return x == y, b.spend(min(len(s), len(other)) / bytesPerStep)
	}
	if err := b.read(x, y); err != nil {
		return false, err
	}
	if m, n := numeric(x), numeric(y); m != nil && n != nil {
		return m.Cmp(n) == 0, nil
	}
	return reflect.DeepEqual(x, y), nil
}

// ordered returns a comparison that holds for these signs. Nothing holds of absent data.
func ordered(b *budget, signs ...int) func(x, y any) (bool, error) {
	return func(x, y any) (bool, error) {
		if err := b.read(x, y); err != nil || x == nil || y == nil {
			return false, err
		}
		if m, n := numeric(x), numeric(y); m != nil && n != nil {
			return slices.Contains(signs, m.Cmp(n)), nil
		}
		s, xIsText := x.(string)
		t, yIsText := y.(string)
		if !xIsText || !yIsText {
			return false, errors.New("only two numbers or two strings can be compared")
		}
		return slices.Contains(signs, strings.Compare(s, t)), nil
	}
}

var formNames = map[plural.Form]string{
	plural.Zero: "zero", plural.One: "one", plural.Two: "two", plural.Few: "few", plural.Many: "many", plural.Other: "other",
}

// pluralize picks from pairs of a CLDR form, or an exact "=0", and a text in
// which # stands for the count.
func pluralize(tag language.Tag, count any, pairs []string) (string, error) {
	if count == nil {
		return "", errAbsent
	}
	if numeric(count) == nil {
		return "", errors.New("the count is not a number")
	}
	spelt := fmt.Sprint(count)
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(spelt, "-"), ".")
	form := plural.Other
	if digits := []byte(whole + fraction); !strings.ContainsAny(spelt, "eE") {
		for i := range digits {
			digits[i] -= '0'
		}
		form = plural.Cardinal.MatchDigits(tag, digits, len(whole), len(fraction))
	}
	for _, name := range []string{"=" + spelt, formNames[form], "other"} {
		for pair := range slices.Chunk(pairs, 2) {
			if len(pair) == 2 && pair[0] == name {
				return strings.ReplaceAll(pair[1], "#", spelt), nil
			}
		}
	}
	return "", errors.New(`there is no text for the form "other"`)
}
