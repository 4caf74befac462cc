package deliver

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/telemetry"
)

// send makes one attempt. An adapter that panics or hangs costs just that.
func (l *lane) send(ctx context.Context, m *message) outcome {
	if l.Adapter == nil {
		o := m.failed(contract.CodeChannelNotFound, channel.Permanent(errors.New("no adapter is configured under this channel's name")))
		l.report(ctx, o)
		return o
	}
	out := l.compose(m)
	attempt, span := l.Telemetry.Resume(ctx, m.members[0].TraceParent, "belfry send", trace.WithSpanKind(trace.SpanKindClient))
	started := time.Now()
	done := make(chan error, 1)
	hostcall.Go(host.WithPrincipal(attempt, host.Principal{TenantID: m.TenantID}), cmp.Or(l.Limits.Timeout, defaultTimeout),
		func(ctx context.Context) error { return plain(l.Adapter.Send(ctx, out)) }, func(err error) { done <- err })
	err := <-done
	l.Telemetry.SendTook(ctx, l.name, time.Since(started))

	var o outcome
	switch {
	case err == nil:
		o = m.sent()
	case ctx.Err() != nil: // a shutdown is not the channel's fault
		o = m.waits(0)
	case channel.IsPermanent(err):
		o = m.failed(contract.CodeSendRejected, err)
	default:
		o = m.failed(contract.CodeSendFailed, err)
	}
	if m.toUser() { // servers like to quote it
		o.text = strings.ReplaceAll(o.text, out.Address, "[address]")
	}
	telemetry.End(span, o.code)
	l.report(ctx, o)
	return o
}

// plain copies an adapter's error with its marks. The error's methods are the
// adapter's code too, and panic if it is a nil pointer.
func plain(err error) error {
	if err == nil {
		return nil
	}
	text := errors.New(err.Error())
	if channel.IsPermanent(err) {
		return channel.Permanent(text)
	}
	return channel.RetryAfter(text, channel.RetryWait(err))
}

func (l *lane) report(ctx context.Context, o outcome) {
	l.Telemetry.Attempted(ctx, l.name, o.status, o.code)
	if o.code != "" {
		l.Telemetry.Log.WarnContext(ctx, "a message was not sent",
			"tenant", o.TenantID, "message", o.ID.String(), "channel", l.name, "status", o.status, "code", o.code, "attempts", o.attempts)
	}
}

func (l *lane) compose(m *message) channel.Message {
	out := channel.Message{
		ID: m.ID.String(), TenantID: m.TenantID, Channel: l.name, UserID: m.UserID, Name: m.contact.Name,
		Address: cmp.Or(m.Address, m.contact.Addresses[l.name]), Locale: cmp.Or(m.contact.Locale, l.Catalog.Language.String()),
		Items: make([]channel.Item, len(m.members)),
	}
	slices.SortFunc(m.members, func(a, b *member) int {
		return cmp.Or(a.HappenedAt.Compare(b.HappenedAt), cmp.Compare(a.EventID, b.EventID))
	})
	locale := content.LocaleOf(m.contact.Locale, l.Catalog.Language)
	var optional []string
	for i, member := range m.members {
		text := content.Pick(member.texts, locale)
		out.Items[i] = channel.Item{
			EventID: strconv.FormatInt(member.EventID, 10), EventType: member.EventType,
			SourceType: member.SourceType, SourceID: member.SourceID, SourceName: text.SourceName,
			Title: text.Title, Body: text.Body, URL: Absolute(l.BaseURL, text.URL), Reason: member.reason, CreatedAt: member.HappenedAt,
		}
		if category := member.category; category != nil {
			out.Items[i].Category = category.Key
			if !policy.Locked(category, l.name) && !slices.Contains(optional, category.Key) {
				optional = append(optional, category.Key)
			}
		}
	}
	if len(optional) > 0 && l.BaseURL != nil && len(l.Signer.Secrets) > 0 {
		signed := l.Signer.Sign(token.Unsubscribe{TenantID: m.TenantID, UserID: m.UserID, Channel: l.name, Categories: optional})
		out.UnsubscribeURL = strings.TrimSuffix(l.BaseURL.String(), "/") + token.UnsubscribePath + signed
	}
	return out
}

// Absolute resolves a stored link against base, which may be nil. It returns
// "" for a link that would lead nowhere from outside the application.
func Absolute(base *url.URL, link string) string {
	u, err := url.Parse(link)
	if err != nil || link == "" {
		return ""
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	if u.Scheme == "" || u.Host == "" {
		return ""
	}
	return u.String()
}
