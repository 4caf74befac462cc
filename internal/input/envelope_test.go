package input_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/testkit/testseed"
)

func withPayload(payload string) contract.Envelope {
	return contract.Envelope{EventType: "task.changed", SourceType: "task", SourceID: "42", Payload: []byte(payload)}
}

func TestCanonical(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, in, want string }{
		{"drops white space", " {\t\"a\" :\r\n[ 1 , { } ] } ", `{"a":[1,{}]}`},
		{"sorts keys at every depth, and no array", `{"b":[{"z":1,"y":2},0],"a":null}`, `{"a":null,"b":[{"y":2,"z":1},0]}`},
		{"sorts keys by UTF-16 code units", `{"\uff21":1,"😀":2,"a":3,"B":4,"":5}`, `{"":5,"B":4,"a":3,"😀":2,"Ａ":1}`},
		{"keeps the spelling of numbers", `{"n":[9007199254740993,1.0,1E+2,-0,1e9999999]}`, `{"n":[9007199254740993,1.0,1E+2,-0,1e9999999]}`},
		{"escapes only what it must", `{"s":"\u003c\/\u00e9\u000A\u001F\u007f\"\\"}`, `{"s":"</é\n\u001f` + "\x7f" + `\"\\"}`},
		{"counts no bracket within a string as nesting", `{"s":"\"` + strings.Repeat("[", 100) + `"}`, `{"s":"\"` + strings.Repeat("[", 100) + `"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := input.Canonical([]byte(c.in)); err != nil || string(got) != c.want {
				t.Fatalf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestSealMakesListsDistinctAndLeavesItsInputAlone(t *testing.T) {
	t.Parallel()
	const payload = `{"parents": [{"sourceType":"b","sourceId":"1"}, {"sourceType":"a","sourceId":"1"}, {"sourceType":"b","sourceId":"1"}]}`
	destinations := []contract.Destination{{Channel: "chat", Address: "z"}, {Channel: "chat", Address: "a"}, {Channel: "chat", Address: "z"}}
	in := withPayload(payload)
	in.Destinations = slices.Clone(destinations)
	got, err := input.CheckEnvelope(in)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Parents, []contract.Source{{Type: "b", ID: "1"}, {Type: "a", ID: "1"}}) || !slices.Equal(got.Destinations, destinations[1:]) {
		t.Errorf("got the parents %v and the destinations %v", got.Parents, got.Destinations)
	}
	if string(in.Payload) != payload || !slices.Equal(in.Destinations, destinations) {
		t.Errorf("the input became %s with %v", in.Payload, in.Destinations)
	}
}

// spellings is one JSON value, as the canonical form has it and as a producer might write it.
type spellings struct{ canonical, loose string }

var texts = rapid.StringOfN(rapid.OneOf(rapid.RuneFrom([]rune("ab\"\\/\x00\n\x1f\x7f<[{é\u2028Ａ😀")), rapid.Rune()), 0, 4, -1)

func drawSpace(t *rapid.T) string {
	return rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "space")
}

func spell(t *rapid.T, text string) (s spellings) {
	short := map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}
	for _, r := range text {
		plain := string(r)
		if r < ' ' {
			plain = fmt.Sprintf(`\u%04x`, r)
		}
		plain = cmp.Or(short[r], plain)
		s.canonical += plain
		if rapid.Bool().Draw(t, "plain") {
			s.loose += plain
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			s.loose += fmt.Sprintf(`\u%04X`, unit)
		}
	}
	return spellings{`"` + s.canonical + `"`, `"` + s.loose + `"`}
}

func drawValue(t *rapid.T, depth int) spellings {
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case kind == 0 && depth > 0:
		return drawObject(t, depth-1)
	case kind == 1 && depth > 0:
		var canonical, loose []string
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			item := drawValue(t, depth-1)
			canonical, loose = append(canonical, item.canonical), append(loose, item.loose+drawSpace(t))
		}
		return spellings{"[" + strings.Join(canonical, ",") + "]", "[" + strings.Join(loose, ",") + "]"}
	case kind == 2:
		return spell(t, texts.Draw(t, "text"))
	default:
		literal := rapid.StringMatching(`null|true|false|-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,3})?([eE][+-]?[0-9]{1,4})?`).Draw(t, "literal")
		return spellings{literal, literal}
	}
}

func drawObject(t *rapid.T, depth int) spellings {
	keys := rapid.SliceOfNDistinct(texts, 0, 4, rapid.ID).Draw(t, "keys")
	slices.SortFunc(keys, func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) })
	var canonical, loose []string
	for _, key := range keys {
		name, value := spell(t, key), drawValue(t, depth)
		canonical, loose = append(canonical, name.canonical+":"+value.canonical), append(loose, drawSpace(t)+name.loose+":"+drawSpace(t)+value.loose)
	}
	return spellings{"{" + strings.Join(canonical, ",") + "}", "{" + strings.Join(rapid.Permutation(loose).Draw(t, "order"), ",") + "}"}
}

func TestEverySpellingOfAPayloadIsSealedAlike(t *testing.T) {
	t.Parallel()
	testseed.Check(t, func(t *rapid.T) {
		data := drawObject(t, 3)
		want := `{"data":` + data.canonical + `}`
		for _, spelling := range []string{data.loose, data.canonical} {
			got, err := input.CheckEnvelope(withPayload(`{ "data": ` + spelling + `}`))
			if err != nil || string(got.Payload) != want || got.Hash != sha256.Sum256([]byte(want)) {
				t.Fatalf("%s gave %s, %v; want %s", spelling, got.Payload, err, want)
			}
		}
	})
}

func FuzzSeal(f *testing.F) {
	for _, payload := range []string{
		"\v{}", `{}`, `null`, `[`, `{"a":1,"a":2}`, `{"occurrence":1e9999999}`, `{"data":{"n":-0,"s":"\u0000\ud83d\ude00","l":[null,{}]}}`,
		`{"actor":{"id":"ada","name":"Ada"},"recipients":[{"userId":"bob","reason":"cc"}],"parents":[{"sourceType":"p","sourceId":"7"}]}`,
	} {
		f.Add("task.changed", "42", []byte(payload))
	}
	f.Fuzz(func(t *testing.T, eventType, sourceID string, payload []byte) {
		got, err := input.CheckEnvelope(contract.Envelope{EventType: eventType, SourceType: "task", SourceID: sourceID, Payload: payload})
		if err != nil {
			if !errors.As(err, new(*contract.Error)) {
				t.Fatalf("%v is no refusal", err)
			}
			return
		}
		if !json.Valid(payload) {
			t.Fatalf("%q was accepted, and is not JSON", payload)
		}
		if again, err := input.CheckEnvelope(got.Envelope); err != nil || again.Hash != got.Hash {
			t.Fatalf("sealing %s again gave %s, %v", got.Payload, again.Payload, err)
		}

		// What is accepted must be fit to dispatch, and fit for PostgreSQL's text.
		var read content.Payload
		if err := jsonv2.Unmarshal(got.Payload, &read); err != nil {
			t.Fatalf("%s cannot be dispatched: %v", got.Payload, err)
		}
		stored := []string{got.EventType, got.SourceID, string(got.Payload)}
		for _, parent := range got.Parents {
			stored = append(stored, parent.Type, parent.ID)
		}
		for _, hint := range read.Recipients {
			stored = append(stored, hint.UserID, hint.Reason)
		}
		for _, text := range stored {
			if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				t.Fatalf("%q cannot be stored", text)
			}
		}
	})
}
