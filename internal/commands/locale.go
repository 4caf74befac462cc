package commands

import (
	"context"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
)

type languagesKey struct{}

// WithAcceptLanguage sets the languages of a reader whose input names none.
func WithAcceptLanguage(ctx context.Context, header string) context.Context {
	return context.WithValue(ctx, languagesKey{}, header)
}

func (h *Handlers) readerLocale(ctx context.Context, tag string) (content.Locale, error) {
	if err := input.Optional("locale", tag); err != nil {
		return nil, err
	}
	if tag == "" {
		tag, _ = ctx.Value(languagesKey{}).(string)
	} else if _, err := language.Parse(tag); err != nil {
		return nil, contract.Errorf(contract.CodeInvalidField, "locale", `%q is not a language tag, such as "de-CH"`, tag)
	}
	return content.LocaleOf(tag, h.Catalog.Language), nil
}
