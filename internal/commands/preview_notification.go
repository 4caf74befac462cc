package commands

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
)

func (h *Handlers) previewNotification(ctx context.Context, c caller, in contract.PreviewInput) (out contract.Preview, err error) {
	tag := cmp.Or(in.Locale, h.Catalog.Language.String())
	readerLocale, err := h.readerLocale(ctx, tag)
	if err := cmp.Or(input.Required("eventType", in.EventType), err, input.Optional("reason", in.Reason)); err != nil {
		return out, err
	}
	if in.TimeZone != "" && locale.Zone(in.TimeZone) == nil {
		return out, contract.Errorf(contract.CodeInvalidField, "timeZone", `%.64q is not an IANA time zone, such as "Europe/Zurich"`, in.TimeZone)
	}
	kind := h.Catalog.Type(in.EventType)
	if kind == nil {
		return out, notFound("eventType")
	}
	sample, err := h.sampleOf(ctx, c, kind, in.Payload)
	if err != nil {
		return out, err
	}
	event, err := input.CheckEnvelope(sample)
	if err != nil {
		return out, err
	}
	var payload content.Payload
	if err := json.Unmarshal(event.Payload, &payload); err != nil {
		return out, err
	}
	out.Payload = event.Payload
	source := contract.Source{Type: event.SourceType, ID: event.SourceID}
	texts, failure := kind.Templates.Render(payload.Event(kind.Key, source, event.Parents))
	if failure != nil {
		out.Error = failure.Error()
		return out, nil //nolint:nilerr // that the templates fail is the answer
	}

	var settings load.Settings
	if in.TimeZone == "" && texts.HasTime() {
		settings.Add(c.tenant, "")
	}
	if err := settings.Load(ctx, c.Queries); err != nil {
		return out, err
	}
	site, _ := h.SiteOf(ctx, c.tenant)
	composer, zone := h.Composer.On(site), cmp.Or(in.TimeZone, settings.Of(c.tenant, "").Zone())
	texts.Data = kind.Templates.Exposed(string(event.Payload))
	reason := cmp.Or(in.Reason, contract.ReasonDirect)
	text := texts.For(composer.InboxReader(readerLocale, zone), reason)
	out.Title, out.Body, out.URL, out.Actions, out.Data = text.Title, text.Body, text.URL, text.Actions, []byte(texts.Data)
	item := content.Item{
		Event:    &content.Event{ID: 1, Type: kind.Key, Sources: []contract.Source{source}, HappenedAt: time.Now(), Texts: texts},
		Category: kind.CategoryFor(reason).Key, Reason: reason,
	}
	if payload.Actor != nil {
		item.Actor = *payload.Actor
	}
	for _, name := range h.Channels.Names() {
		out.Channels = append(out.Channels, previewOn(h.Channels[name].Adapter, composer.Compose(channel.Message{
			ID: "00000000-0000-0000-0000-000000000000", TenantID: c.tenant, Channel: name, Address: "preview@example.com",
			UserID: "preview", Locale: tag, UnsubscribeURL: "https://example.com/unsubscribe",
		}, zone, []content.Item{item})))
	}
	return out, nil
}

// sampleOf takes the caller's payload, or else the catalog's example, or else the type's latest event.
func (h *Handlers) sampleOf(ctx context.Context, c caller, kind *content.EventType, payload []byte) (sample contract.Envelope, err error) {
	sample = contract.Envelope{EventType: kind.Key, SourceType: "example", SourceID: "1", Payload: payload}
	if len(payload) > 0 && string(payload) != "null" {
		return sample, nil
	}
	if kind.Example == nil {
		ids, _, err := search{c, contract.ListEventsInput{EventType: kind.Key}}.page(ctx, searchStart, 1)
		if err != nil {
			return sample, err
		}
		events, err := h.showEvents(ctx, c, ids, true)
		if err != nil {
			return sample, err
		}
		for _, latest := range events {
			if !latest.Withheld {
				return contract.Envelope{EventType: kind.Key, SourceType: latest.SourceType, SourceID: latest.SourceID, Payload: latest.Payload}, nil
			}
		}
	}
	sample.Payload, err = input.EncodePayload(contract.NotificationEventPayload{Actor: &contract.Actor{ID: "someone", Name: "Someone"}, Data: kind.Example})
	return sample, err
}

func previewOn(adapter channel.Adapter, m channel.Message) contract.ChannelPreview {
	previewer, ok := adapter.(channel.Previewer)
	if !ok {
		return contract.ChannelPreview{Channel: m.Channel, Body: "This adapter offers no preview."}
	}
	contentType, body, err := previewer.Preview(m)
	if err != nil {
		return contract.ChannelPreview{Channel: m.Channel, Body: content.Clip(err.Error(), contract.MaxPayloadBytes)}
	}
	return contract.ChannelPreview{Channel: m.Channel, ContentType: contentType, Body: content.Clip(string(body), contract.MaxPayloadBytes)}
}
