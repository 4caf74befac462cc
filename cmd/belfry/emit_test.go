package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/belfry/belfry/contract"
)

func assigned(id string) string {
	return fmt.Sprintf(`{"eventType":"task.assigned","sourceType":"task","sourceId":%q,`+
		`"payload":{"actor":{"id":"ada","name":"Ada"},"recipients":[{"userId":"bob"}],"data":{"title":"Café"}}}`, id)
}

func TestEmitReadsFilesAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	one, two := assigned("é"), assigned("2")
	lines := one + "\n" + two + "\n"
	contains(t, sh.pipe(lines).ok("emit"), "Logged 2 events")

	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(one + "\r\n" + two + "\r\n")
		must(t, err)
		return text
	}
	for name, text := range map[string]string{
		"a byte-order mark":    "\uFEFF" + lines,
		"UTF-16 from Windows":  utf16(unicode.LittleEndian),
		"big-endian UTF-16":    utf16(unicode.BigEndian),
		"CRLF and blank lines": "\r\n" + one + "\r\n\r\n  \r\n" + two + "\r\n\r\n",
		"no final newline":     one + "\n" + two,
		"an indented array":    indent([]byte("[" + one + "," + two + "]")),
		"indented objects":     indent([]byte(one)) + indent([]byte(two)),
	} {
		// A duplicate has the same id and the same payload hash.
		if got := decode[tally](t, sh.ok("emit", "--json", sh.file("events", text))); got != (tally{Duplicates: 2}) {
			t.Errorf("%s: %+v, want two duplicates", name, got)
		}
	}
	sh.pipe(two+"\n"+strings.ReplaceAll(one, "é", "\xe9")).fails(exitRefused, "line 2: INVALID_FIELD: is not valid JSON: invalid UTF-8", "emit")
	sh.fails(exitFailed, "missing.jsonl", "emit", "missing.jsonl")
}

func TestEmitStopsAtABadLineAndResumes(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	lines := make([]string, batchRows+10)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"eventType":"t","sourceType":"task","sourceId":"%d","payload":{}}`, i)
	}
	mended := strings.Join(lines, "\n")
	const bad = batchRows + 4
	lines[bad-1], lines[bad+1] = assigned(""), "{"

	out := sh.pipe(strings.Join(lines, "\n")).run("emit", "--json")
	progress, problem, _ := strings.Cut(out.stderr, "\n")
	contains(t, progress, "Line 1000: Logged 1000 events")
	if got := decode[failure](t, problem); out.code != exitRefused || got.Line != bad || got.Code != contract.CodeMissingEntityReference || got.Field != "sourceId" {
		t.Errorf("exit code %d and %+v, want a refusal of sourceId on line %d", out.code, got, bad)
	}
	if got := decode[tally](t, out.stdout); got != (tally{Logged: bad - 1}) {
		t.Errorf("the first run: %+v, want all before the bad line", got)
	}
	if got := decode[tally](t, sh.pipe(mended).ok("emit", "--json")); got != (tally{Logged: 7, Duplicates: bad - 1}) {
		t.Errorf("the second run: %+v, want the last seven", got)
	}
}

func TestEmitHeedsTheFile(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	sh.configure(string(starter))
	out := sh.pipe(assigned("1") + strings.Replace(assigned("2"), "assigned", "asigned", 1)).run("emit")
	contains(t, out.stdout+out.stderr, "Logged 2 events", "until they are added: task.asigned")
	sh.fails(exitUsage, "--tenant needs multiTenant", "emit", "--tenant", "acme")
	sh.configure(string(starter) + "multiTenant: true\n")
	sh.fails(exitUsage, "--tenant is required", "emit")
}
