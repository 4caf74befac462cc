package main

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// print writes a result to standard output: as JSON if that was asked for, or else as text.
func (s *session) print(result any, text string) error {
	if s.json {
		return writeJSON(s.stdout, result)
	}
	_, err := fmt.Fprintln(s.stdout, text)
	return err
}

// note writes to standard error what is no part of the result.
func (s *session) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if s.json {
		_ = writeJSON(s.stderr, map[string]string{"note": text}) // a lost note is no reason to stop
		return
	}
	fmt.Fprintln(s.stderr, printable(text))
}

func (s *session) logger() *slog.Logger {
	if s.json {
		return slog.New(slog.NewJSONHandler(s.stderr, nil))
	}
	return slog.New(slog.NewTextHandler(s.stderr, nil))
}

// writeJSON writes one line. A payload keeps its bytes, so it still matches its hash.
func writeJSON(w io.Writer, v any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true)), v, json.Deterministic(true))
}

// indent lays out JSON that is known to be valid.
func indent(text []byte) string {
	value := jsontext.Value(bytes.Clone(text))
	_ = value.Indent(jsontext.WithIndent("  "))
	return string(value)
}

// table is rows of cells, which may hold users' text.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// String lines up the columns.
func (t table) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = w.Flush() // cannot fail: it writes to memory
	return strings.TrimSuffix(text.String(), "\n")
}

// printable keeps users' text from steering the terminal, or posing as another row.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}

// count gives "1 event" and "2 events".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
