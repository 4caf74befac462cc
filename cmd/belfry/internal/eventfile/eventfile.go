// Package eventfile reads events from JSON, JSON arrays and JSON Lines, one at a
// time, and knows the line of each.
package eventfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

// maxEventBytes stops an unclosed bracket from drawing a whole file into memory.
// It leaves the contract's own limits to refuse an event that is merely too large.
const maxEventBytes = 8 * contract.MaxPayloadBytes

var errTooLong = contract.Errorf(contract.CodeLimitExceeded, "", "the event is longer than %d bytes", maxEventBytes)

// Event is an envelope and the line that it starts on.
type Event struct {
	contract.Envelope
	Line int
}

// LineError is what is wrong at one line.
type LineError struct {
	Line int
	Err  error
}

// Error gives the line and the cause.
func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *LineError) Unwrap() error { return e.Err }

// Read yields the events in UTF-8 text that holds any sequence of objects and
// arrays of objects. It ends after its first error, which is a [*LineError].
func Read(text io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r := &reader{lines: lines{text: text, line: 1}}
		r.decoder = jsontext.NewDecoder(&r.lines)
		for {
			event, err := r.next()
			if errors.Is(err, io.EOF) || !yield(event, err) || err != nil {
				return
			}
		}
	}
}

type reader struct {
	lines   lines
	decoder *jsontext.Decoder
}

func (r *reader) next() (Event, error) {
	for {
		kind, inArray := r.decoder.PeekKind(), r.decoder.StackDepth() > 0
		unread := r.decoder.UnreadBuffer()
		start := r.decoder.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, ", \t\r\n")))
		line := r.lines.at(start)
		if kind == '[' && !inArray || kind == ']' {
			if _, err := r.decoder.ReadToken(); err != nil {
				return Event{}, r.malformed(line, err)
			}
			continue
		}
		value, err := r.decoder.ReadValue()
		if err != nil {
			return Event{}, r.malformed(line, err)
		}

		event := Event{Line: line}
		err = json.Unmarshal(value, &event.Envelope, json.RejectUnknownMembers(true))
		if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
			line = r.lines.at(start + misfit.ByteOffset)
		}
		if err != nil {
			return Event{}, &LineError{line, input.Refusal(contract.CodeInvalidField, "", err)}
		}
		return event, nil
	}
}

// malformed blames the line on which the event starts, since a line that was cut
// short is only noticed on the next.
func (r *reader) malformed(line int, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return &LineError{line, err}
	}
	message := "is not valid JSON: " + syntax.Err.Error()
	if noticed := r.lines.at(syntax.ByteOffset); noticed > line {
		message += fmt.Sprintf(", at line %d", noticed)
	}
	return &LineError{line, contract.Errorf(contract.CodeInvalidField, "", "%s", message)}
}

// lines notes the line breaks that the decoder has read ahead.
type lines struct {
	text   io.Reader
	read   int64
	breaks []int64 // offsets, none before asked
	asked  int64
	line   int // the line of asked
}

func (l *lines) Read(p []byte) (int, error) {
	if l.read-l.asked > maxEventBytes {
		return 0, errTooLong
	}
	n, err := l.text.Read(p)
	for i, c := range p[:n] {
		if c == '\n' {
			l.breaks = append(l.breaks, l.read+int64(i))
		}
	}
	l.read += int64(n)
	return n, err
}

// at returns the line of offset, and forgets what lies before it.
func (l *lines) at(offset int64) int {
	for len(l.breaks) > 0 && l.breaks[0] < offset {
		l.breaks, l.line = l.breaks[1:], l.line+1
	}
	l.asked = offset
	return l.line
}
