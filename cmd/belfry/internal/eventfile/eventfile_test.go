package eventfile_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/belfry/belfry/cmd/belfry/internal/eventfile"
)

func TestRead(t *testing.T) {
	t.Parallel()
	const a, b = `{"sourceId":"a"}`, `{"sourceId":"b"}`
	for name, c := range map[string]struct{ text, want string }{
		"nothing":                {"\r\n", ""},
		"an empty array":         {"[]", ""},
		"lines":                  {"\n" + a + "\r\n\r\n" + b, "a@2 b@4"},
		"an array":               {"[\n" + a + "\n,\n" + b + "\n]\n", "a@2 b@4"},
		"arrays end to end":      {"[" + a + "]\n[" + b + "]", "a@1 b@2"},
		"a line cut short":       {a + "\n{\"sourceId\":\"x\"\n" + b, "a@1 line 2: INVALID_FIELD: is not valid JSON: invalid character '{' after object value (expecting ',' or '}'), at line 3"},
		"a file cut short":       {a + "\n{\"sour", "a@1 line 2: INVALID_FIELD: is not valid JSON: unexpected EOF"},
		"an array cut short":     {"[" + a + ",\n" + b, "a@1 b@2 line 2: INVALID_FIELD: is not valid JSON: unexpected EOF"},
		"a stray bracket":        {a + "\n]", "a@1 line 2: INVALID_FIELD: is not valid JSON: invalid character ']' at start of value"},
		"a misspelt key":         {"[" + a + ",\n{\n\"payload\": {\n},\n\"sourceID\": 1}]", "a@1 line 5: INVALID_FIELD: sourceID: is not a known field"},
		"a number for an id":     {"\n\n{\"sourceId\": 42}", "line 3: INVALID_FIELD: sourceId: must be a string"},
		"an array in an array":   {"[\n[" + a + "]]", "line 2: INVALID_FIELD: must be an object"},
		"a key that is repeated": {`{"sourceId":"a","sourceId":"b"}`, "line 1: INVALID_FIELD: is not valid JSON: duplicate object member name"},
	} {
		for _, text := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
			if got := readAll(text); got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
			}
		}
	}
}

func TestAnEventWithNoEnd(t *testing.T) {
	t.Parallel()
	got := readAll(strings.NewReader("\n{\"payload\":\"" + strings.Repeat("x", 20<<20)))
	if !strings.HasPrefix(got, "line 2: ") || !strings.Contains(got, "LIMIT_EXCEEDED") {
		t.Errorf("got %.200s", got)
	}
}

func readAll(text io.Reader) string {
	var got []string
	for event, err := range eventfile.Read(text) {
		if err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, fmt.Sprintf("%s@%d", event.SourceID, event.Line))
		}
	}
	return strings.Join(got, " ")
}
