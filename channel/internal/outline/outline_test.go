package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

func TestText(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ got, want string }{
		{outline.Text(" a\r\nb\rc\u2028d\x00\xff\n"), "a\nb\nc\nd\uFFFD\uFFFD"},
		{outline.Line("a\r\n\r\n\tb  c"), "a b  c"},
		{outline.Cut("abc", 3), "abc"},
		{outline.Cut("abcd", 3), "ab…"},
		{outline.Cut("日本語です", 3), "日本…"},
		{outline.Cut("ae\u0301cd", 3), "a…"},
		{outline.Cut("a🇨🇭🇩🇪b", 5), "a🇨🇭…"},
		{outline.Cut("👩\u200d👩\u200d👧!", 5), "…"},
		{outline.Link("https://example.com/a?b=1&c=%20#d"), "https://example.com/a?b=1&c=%20#d"},
		{outline.Link("HTTP://example.com/ü?q=<a|b> é"), "http://example.com/%C3%BC?q=%3Ca%7Cb%3E%20%C3%A9"},
		{outline.Link("javascript://example.com/%0Aalert(1)"), ""},
		{outline.Link("https://example.com/\r\nBcc: x"), ""},
		{outline.Link("/tasks/42"), ""},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

// sketch writes an outline as one line, which fits within room bytes.
func sketch(t *testing.T, items []channel.Item, room int) string {
	t.Helper()
	line, err := outline.Fit(items, outline.Limits{Text: 1000, Items: 5, Excerpt: 4}, func(o outline.Outline) (string, bool) {
		var s string
		for _, group := range o.Groups {
			s += group.Name + "["
			for _, item := range group.Items {
				s += item.Title + item.Body + item.URL + ";"
			}
			s += fmt.Sprintf("+%d]", group.More)
		}
		s += o.Rest()
		return s, len(s) <= room
	})
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func TestFit(t *testing.T) {
	t.Parallel()
	// from makes an item for each letter, which names its source.
	from := func(sources string) (items []channel.Item) {
		for i, source := range strings.Split(sources, "") {
			items = append(items, channel.Item{SourceID: source, SourceName: source, Title: fmt.Sprint(i)})
		}
		return items
	}
	x := func(n int) string { return strings.Repeat("x", n) }
	for name, tt := range map[string]struct {
		items []channel.Item
		room  int
		want  string
	}{
		"groups by source":               {from("abab"), 99, "a[0;2;+0]b[1;3;+0]"},
		"a busy source leaves room":      {from("abcccccccc"), 99, "a[0;+0]b[1;+0]c[7;8;9;+5]… +5"},
		"the newest sources stay":        {from("abcd"), 21, "c[2;+0]d[3;+0]… +2"},
		"a digest has excerpts":          {[]channel.Item{{Title: "T", Body: "a\nbcd"}, {Title: "U"}}, 99, "[Ta b…;U;+0]"},
		"the link outlasts the text":     {[]channel.Item{{Title: "T", Body: x(900), URL: "http://h"}}, 167, "[T" + x(150) + "…http://h;+0]"},
		"a link with no room is dropped": {[]channel.Item{{Title: "T", URL: "http://" + x(900)}}, 99, "[T;+0]"},
		"a useless cut is not made":      {from("ab"), 1, "a[0;+0]b[1;+0]"},
		"a blank title is the type":      {[]channel.Item{{Title: " ", EventType: "task.done"}}, 99, "[task.done;+0]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(tt.want, sketch(t, tt.items, tt.room)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
