package content

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
)

// A step is about the work of one function call in a template. Counting steps,
// unlike a timer, gives an event the same outcome on every machine.
const (
	// An event may take maxSteps, and stepsPerVersion more for each language and reason.
	maxSteps        = 100_000
	stepsPerVersion = 10_000
	// maxDepth bounds nested {{template}} calls. An error takes quadratic time to leave them.
	maxDepth = 200

	bytesPerStep   = 128
	stepsPerNumber = 3
	stepsPerMember = 4
)

var (
	errTooMuchWork = errors.New("it takes too many steps for this payload; look for a range inside a range")
	errTooDeep     = errors.New("it nests template calls too deeply")
)

// budget is the work that is left for one event's templates.
type budget struct{ steps, depth int }

func newBudget(versions int) budget {
	return budget{steps: maxSteps + versions*stepsPerVersion}
}

func (b *budget) spend(steps int) error {
	if b.steps -= steps; b.steps < 0 {
		return errTooMuchWork
	}
	return nil
}

// read pays for a function that goes through the whole of each value.
func (b *budget) read(values ...any) error {
	for _, v := range values {
		if err := b.spend(stepsToRead(v)); err != nil {
			return err
		}
	}
	return nil
}

// nest notes that a template call begins (+1) or ends (-1).
func (b *budget) nest(levels int) error {
	if b.depth += levels; b.depth > maxDepth {
		return errTooDeep
	}
	return b.spend(1)
}

func stepsToRead(v any) (steps int) {
	switch v := v.(type) {
	case string:
		return len(v) / bytesPerStep
	case int, int64, float64:
		return stepsPerNumber
	case decimal:
		return stepsPerNumber + len(v) // parsing a long one is slow
	case zero:
		return stepsPerNumber + cap(v)
	case Data:
		return stepsToRead(map[string]any(v))
	case *Fields:
		return stepsToRead(v.Data)
	case map[string]any:
		for name, member := range v {
			steps += stepsPerMember + len(name)/bytesPerStep + stepsToRead(member)
		}
	case []any:
		for _, element := range v {
			steps += 1 + stepsToRead(element)
		}
	}
	return steps
}

// stepsToRange is the cost of starting a range, which sorts an object's keys.
func stepsToRange(v any) int {
	if value := reflect.ValueOf(v); value.Kind() == reflect.Map {
		return value.Len() * stepsPerMember
	}
	return 0
}

// stepsToFormat is what a printf format adds to the cost of its arguments: it
// can pad them, and repeat them as %[1]s.
func stepsToFormat(format string, args []any) int {
	const maxWidth = 1e6 // fmt's own limit
	steps, repeat := len(format)/bytesPerStep, stepsToRead(args)
	_, verbs, _ := strings.Cut(format, "%")
	for verb := range strings.SplitSeq(verbs, "%") {
		flags := strings.TrimSuffix(verb, strings.TrimLeft(verb, "+-# .*[]0123456789"))
		if steps++; strings.Contains(flags, "[") {
			steps += repeat
		}
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits) // too large gives the largest
			steps += min(width, maxWidth) / bytesPerStep
		}
	}
	return steps
}
