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
// data or could not compare a [decimal], and adds those that catalogs need.
func functions(tag language.Tag) template.FuncMap {
	return template.FuncMap{
		"_printed": func(action string, v any) (any, error) {
			if absent(v) {
				return nil, fmt.Errorf("%s prints data that is absent or null", action)
			}
			return v, nil
		},
		"_ranged": func(action string, v any) (any, error) {
			if _, ok := v.(int64); ok { // a large one would hold the dispatcher for ever
				return nil, fmt.Errorf("%s ranges over a number from the data, not a list", action)
			}
			return v, nil
		},
		"_tested": tested,
		"_object": object,
		"len":     length,
		"index":   index,
		"not":     func(v any) bool { truth, _ := template.IsTrue(tested(v)); return !truth },

		"print":      strict(fmt.Sprint),
		"println":    strict(fmt.Sprintln),
		"html":       strict(template.HTMLEscaper),
		"js":         strict(template.JSEscaper),
		"urlquery":   strict(template.URLQueryEscaper),
		"pathescape": strict(func(args ...any) string { return url.PathEscape(fmt.Sprint(args...)) }),
		"printf": func(format string, args ...any) (string, error) {
			for i, arg := range args {
				if n, ok := arg.(int64); ok {
					args[i] = decimal(strconv.FormatInt(n, 10)) // so that %.2f takes 5 as it takes 5.5
				}
			}
			return strict(func(args ...any) string { return fmt.Sprintf(format, args...) })(args...)
		},

		"eq": func(a any, others ...any) bool {
			return slices.ContainsFunc(others, func(b any) bool { return equal(a, b) })
		},
		"ne": func(a, b any) bool { return !equal(a, b) },
		"lt": ordered(-1), "le": ordered(-1, 0), "gt": ordered(1), "ge": ordered(1, 0),

		"default": func(fallback, v any) any {
			if v == nil || v == "" {
				return fallback
			}
			return v
		},
		"plural": func(count any, forms ...string) (string, error) { return pluralize(tag, count, forms) },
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

// tested makes 0.0 as false as 0.
func tested(v any) any {
	if d, ok := v.(decimal); ok && equal(d, 0) {
		return 0
	}
	return v
}

func strict(format func(...any) string) func(...any) (string, error) {
	return func(args ...any) (string, error) {
		if slices.ContainsFunc(args, absent) {
			return "", errAbsent
		}
		return format(args...), nil
	}
}

func equal(a, b any) bool {
	if x, y := numeric(a), numeric(b); x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return reflect.DeepEqual(a, b)
}

// ordered returns a comparison that holds for these signs. Nothing holds of absent data.
func ordered(signs ...int) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		if a == nil || b == nil {
			return false, nil
		}
		if x, y := numeric(a), numeric(b); x != nil && y != nil {
			return slices.Contains(signs, x.Cmp(y)), nil
		}
		x, xIsText := a.(string)
		y, yIsText := b.(string)
		if !xIsText || !yIsText {
			return false, errors.New("only two numbers or two strings can be compared")
		}
		return slices.Contains(signs, strings.Compare(x, y)), nil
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
