package short_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/short"
)

func of(t *testing.T, m channel.Message) short.Note {
	t.Helper()
	n, err := short.Of(m)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestADigestIsOneSummaryInTheReadersLanguage(t *testing.T) {
	t.Parallel()
	items := []channel.Item{{Title: "Old"}, {Title: "New\nest", Body: "b", URL: "https://e.example/n", Data: map[string]any{"a": 1}}}
	for tag, want := range map[string]string{"": "2 new notifications", "sv": "2 new notifications", "de-CH": "2 neue Benachrichtigungen", "zh-TW": "2 則新通知"} {
		if n := of(t, channel.Message{Locale: tag, Items: items}); n.Title != want || n.Body != "New est" || n.URL != items[1].URL || n.Data != nil {
			t.Errorf("%q: got %+v", tag, n)
		}
	}
	if _, err := short.Of(channel.Message{}); !channel.IsPermanent(err) {
		t.Errorf("no items: got %v", err)
	}
}

func TestOnlyNotesAboutOneSourceShareAKey(t *testing.T) {
	t.Parallel()
	a, b := channel.Item{SourceType: "task", SourceID: "a"}, channel.Item{SourceType: "task", SourceID: "b"}
	first := of(t, channel.Message{ID: "1", Items: []channel.Item{a}}).Key
	if !regexp.MustCompile(`^[\w-]{32}$`).MatchString(first) || first != of(t, channel.Message{ID: "2", Items: []channel.Item{a, a}}).Key {
		t.Errorf("got %q", first)
	}
	seen := map[string]bool{first: true}
	for _, m := range []channel.Message{
		{ID: "1", Items: []channel.Item{b}},
		{ID: "1", Items: []channel.Item{a}, TenantID: "other"},
		{ID: "1", Items: []channel.Item{a}, Urgent: true},
		{ID: "2", Items: []channel.Item{b, a}},
		{ID: "3", Items: []channel.Item{{}}},
		{ID: "4", Items: []channel.Item{{}}},
	} {
		key := of(t, m).Key
		if seen[key] {
			t.Errorf("%+v shares its key", m)
		}
		seen[key] = true
	}
}

func TestFitCutsTheTextAndThenDropsWholeParts(t *testing.T) {
	t.Parallel()
	const family = "👨‍👩‍👧"
	link := "https://e.example/" + strings.Repeat("l", 982)
	whole := of(t, channel.Message{Items: []channel.Item{{
		Title: "Title", Body: strings.Repeat(family, 200), URL: link,
		Actions: []channel.Action{{Label: "Yes", URL: link}}, Data: map[string]any{"a": 1},
	}}})
	size := func(n short.Note) int {
		return len(n.Title+n.Body+n.URL) + 1000*(len(n.Actions)+len(n.Data))
	}
	for limit, parts := range map[int]int{4000: 3, 3100: 2, 2100: 1, 1100: 0, 50: 0} {
		n, err := short.Fit(whole, func(n short.Note) (short.Note, bool) { return n, size(n) <= limit })
		if err != nil || size(n) > limit || size(n) <= limit-len(family) || n.Title != "Title" || strings.ReplaceAll(n.Body, family, "") != "…" {
			t.Errorf("in %d: got %d bytes, %q, %v", limit, size(n), n.Body, err)
		}
		if (n.Data != nil) != (parts > 2) || (n.Actions != nil) != (parts > 1) || (n.URL == link) != (parts > 0) {
			t.Errorf("in %d: got %+v", limit, n)
		}
	}
	if _, err := short.Fit(whole, func(short.Note) (int, bool) { return 0, false }); !channel.IsTooLarge(err) {
		t.Errorf("got %v", err)
	}
}
