package commands

import (
	"context"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
)

type languagesKey struct{}

// WithAcceptLanguage sets the languages of a reader whose input names none.
func WithAcceptLanguage(ctx context.Context, header string) context.Context {
	return context.WithValue(ctx, languagesKey{}, header)
}

func (h *Handlers) readerLocale(ctx context.Context, tag string) (locale.Locale, error) {
	if err := input.Optional("locale", tag); err != nil {
		return locale.Locale{}, err
	}
	if tag == "" {
		tag, _ = ctx.Value(languagesKey{}).(string)
	} else if _, err := language.Parse(tag); err != nil {
		return locale.Locale{}, contract.Errorf(contract.CodeInvalidField, "locale", `%q is not a language tag, such as "de-CH"`, tag)
	}
	return locale.Of(tag, h.Catalog.Language), nil
}

// defaultReader gets the catalog's own language, UTC, and the links that all tenants share.
func (h *Handlers) defaultReader() content.Reader {
	return h.Composer.InboxReader(locale.Of("", h.Catalog.Language), "")
}

// readerOf reads the caller's time zone only if one of events tells a time.
func (p inboxPage) readerOf(ctx context.Context, c caller, events map[int64]*content.Event) (content.Reader, error) {
	if len(events) == 0 {
		return content.Reader{}, nil
	}
	var settings load.Settings
	for _, event := range events {
		if event.Texts.HasTime() {
			settings.Add(c.tenant, c.user)
			break
		}
	}
	err := settings.Load(ctx, c.Queries)
	return p.composer().InboxReader(p.locale, settings.Of(c.tenant, c.user).Zone()), err
}
