package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/belfry/belfry/catalog"
)

// wordedEvent goes to the inbox, with three reasons, five languages, two actions, a time and a Markdown body.
const wordedEvent = "task.reviewed"

// belfryWorded is Belfry with that event. The other variants have the plain one.
const belfryWorded = "belfry, worded"

func wordedType() catalog.EventType {
	text := func(changed, assigned, mentioned, asked, due, approve, decline string) catalog.Text {
		title := func(verb string) string {
			return "{{.Actor.Name}} " + verb + " {{.Data.title}}, " + due + " {{datetime .Data.due}}"
		}
		return catalog.Text{
			Title:    title(changed),
			ByReason: map[string]catalog.Text{"assigned": {Title: title(assigned)}, "mentioned": {Title: title(mentioned)}, "reviewer": {Title: title(asked)}},
			Actions:  []catalog.Action{{Key: "approve", Label: approve}, {Key: "decline", Label: decline}},
		}
	}
	english := text("changed", "assigned you", "mentioned you in", "asks you to review", "due", "Approve", "Decline")
	for i, a := range english.Actions {
		english.Actions[i].URL = "/tasks/{{pathescape .SourceID}}/" + a.Key
	}
	return catalog.EventType{
		Key: wordedEvent, Title: english.Title, ByReason: english.ByReason, Actions: english.Actions,
		Body: "{{markdown .Data.note}}", Markdown: true, URL: "/tasks/{{pathescape .SourceID}}",
		Translations: map[string]catalog.Text{
			"de": text("änderte", "übertrug dir", "erwähnte dich in", "bittet um Prüfung von", "fällig am", "Freigeben", "Ablehnen"),
			"es": text("cambió", "te encargó", "te mencionó en", "te pide revisar", "vence el", "Aprobar", "Rechazar"),
			"fr": text("a modifié", "vous a assigné", "vous a mentionné dans", "vous demande de relire", "pour le", "Approuver", "Refuser"),
			"pt": text("alterou", "atribuiu a você", "mencionou você em", "pede que você revise", "vence em", "Aprovar", "Recusar"),
		},
	}
}

// markdownNote is 2 KB of words in a random order, so that it compresses no better than prose.
func markdownNote() string {
	words := strings.Fields(`the button is hidden behind keyboard when a phone rotates and focus moves to password field we could scroll it into
		view or shrink header but Safari reports wrong height until next frame please check on older tablets before **release** see
		[notes](https://example.com/notes) for *details* about resize observer layout viewport margin padding overflow ` + "`autofocus`")
	random := rand.New(rand.NewPCG(1, 1))
	var note strings.Builder
	for i := 1; note.Len() < 2048; i++ {
		note.WriteString(words[random.IntN(len(words))] + " ")
		if i%30 == 0 {
			note.WriteString([]string{"\n\n", "\n- ", "\n\n> "}[random.IntN(3)])
		}
	}
	return note.String()
}

// drainWorded is [drainBacklog] for that event. It fails if the body is stored for each language.
func drainWorded(ctx context.Context, s *site, n int) (figures, error) {
	events, note := newEvents(wordedEvent, n, everyday.sources), markdownNote()
	for _, e := range events {
		e.Payload.Data["note"], e.Payload.Data["due"] = note, "2031-01-07T14:00:00Z"
	}
	out, err := drainEvents(ctx, s, events, n)
	if err != nil {
		return nil, err
	}
	out["bytes/event"], err = value[float64](ctx, s.db, "SELECT avg(octet_length(texts))::float FROM belfry.event_content")
	if out["bytes/event"] > float64(3*len(note)) {
		return nil, fmt.Errorf("a body of %d bytes is stored in %.0f", len(note), out["bytes/event"])
	}
	return out, err
}
