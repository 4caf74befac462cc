package deliver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/pace"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/telemetry"
)

const (
	defaultTimeout = 2 * time.Minute
	// checkLasts is how long a message may wait for a sender after its check. It is then put back, and checked anew.
	checkLasts = time.Second
	// noWait is less than a caller needs to cancel and commit. After any longer wait, a message gets another last look.
	noWait = 250 * time.Microsecond
	// maxLook bounds the messages of one last look.
	maxLook = 250
)

// startSends gives each checked message a sender, as the channel's limits allow.
func (w *worker) startSends(ctx, drainCtx context.Context, b *batch) {
	fresh, cancel := context.WithTimeout(ctx, checkLasts)
	defer cancel()
	waiting := w.withoutStopped(ctx, slices.Clone(b.messages))
	look, failures, started := 0, w.failures.Load(), maxLook
	for len(waiting) > 0 {
		before := time.Now()
		if !w.senders.waitForOne(fresh, waiting) {
			break
		}
		m := waiting[0]
		if m.lookedAt == 0 || m.lookedAt != look || time.Since(before) > noWait || w.failures.Load() != failures {
			// It covers about as many as are likely to start before the next.
			next := waiting[:min(len(waiting), w.senders.idle()+2*started+1, maxLook)]
			look, failures, started = look+1, w.failures.Load(), 0
			if err := w.takeLastLook(ctx, b.lease, next); err != nil {
				w.retryAll(ctx, waiting, err)
				return
			}
			for _, m := range next {
				m.lookedAt = look
			}
			waiting = w.withoutStopped(ctx, waiting)
		}
		if m.stopped != nil || !w.senders.take(m) {
			continue
		}
		if w.failures.Load() != failures { // another batch's send has failed since the look began, and may have placed a hold
			w.senders.release(m)
			continue
		}
		waiting, started = waiting[1:], started+1
		w.sends.Go(func() {
			defer w.senders.release(m)
			w.finish(ctx, w.send(drainCtx, m))
		})
	}
	for _, m := range waiting {
		w.finish(ctx, m.putBack())
	}
}

// send makes one attempt. An adapter that panics or hangs costs just that.
func (w *worker) send(ctx context.Context, m *message) *outcome {
	out, oldest := w.compose(m)
	out.Attempt = int(m.Attempts)
	attempt, span := w.Telemetry.Resume(ctx, oldest.TraceParent, "belfry send", trace.WithSpanKind(trace.SpanKindClient))
	started := time.Now()
	err := hostcall.Call(attempt, m.TenantID, cmp.Or(w.Limits.Timeout, defaultTimeout), func(ctx context.Context) error {
		return plain(w.Adapter.Send(pace.With(ctx, w.countSend), out))
	})
	w.Telemetry.SendTook(ctx, w.name, time.Since(started))

	var o *outcome
	switch {
	case err == nil:
		o = m.sent()
	case ctx.Err() != nil: // a shutdown is not the channel's fault
		o = m.interrupted()
	case channel.IsGone(err):
		o = m.gone(err)
	case channel.IsTooLarge(err):
		o = m.failed(contract.CodeMessageTooLarge, err)
	case channel.IsPermanent(err):
		o = m.failed(contract.CodeSendRejected, err)
	default:
		o = m.retries(contract.CodeSendFailed, err)
	}
	telemetry.End(span, o.code)
	if o.code != "" {
		if m.toUser() { // servers like to quote it
			o.text = strings.ReplaceAll(o.text, m.to, "[address]")
		}
		if oldest.Sensitive {
			o.text = redact(o.text, out)
		}
		if err := errors.Join(w.placeHolds(ctx, o, err), w.dropAddress(ctx, m, err)); err != nil {
			w.failed(ctx, err)
		}
	}
	return o
}

// plain copies an adapter's error with its marks. The error's methods are the
// adapter's code too, and panic if it is a nil pointer.
func plain(err error) error {
	if err == nil {
		return nil
	}
	switch text := errors.New(err.Error()); {
	case channel.SuppressKind(err) != "":
		return channel.Suppress(text, channel.SuppressKind(err))
	case channel.IsGone(err):
		return channel.Gone(text)
	case channel.IsTooLarge(err):
		return channel.TooLarge(text)
	case channel.IsPermanent(err):
		return channel.Permanent(text)
	default:
		return channel.RetryAfter(text, channel.RetryWait(err))
	}
}

func (w *worker) compose(m *message) (_ channel.Message, oldest content.Item) {
	var items []content.Item
	var optional []string
	for _, i := range m.items {
		if i.withheld != "" {
			continue
		}
		if items = append(items, i.Item); !i.locked && !i.tenantLocked && !slices.Contains(optional, i.Category) {
			optional = append(optional, i.Category)
		}
	}
	out := channel.Message{
		ID: m.ID.String(), TenantID: m.TenantID, Channel: w.name, Address: m.to, UserID: m.UserID, Name: m.contact.Name, Locale: m.contact.Locale,
		Guest: m.toGuest(), Urgent: m.Urgent, TimeToLive: m.timeToLive(), Unread: m.unread, RegisteredAt: m.registeredAt,
	}
	composer := w.Composer.On(m.tenant.Site())
	if guest := m.Address; len(optional) > 0 && !m.toDevice() {
		if !out.Guest {
			guest = ""
		}
		out.UnsubscribeURL = w.UnsubscribeLink(composer.Tenant.BaseURL, m.TenantID, m.UserID, guest, w.name, optional)
	}
	out = composer.Compose(out, m.zone, items)
	if m.toDevice() {
		tag := policy.InboxTag(m.TenantID, m.UserID)
		for i := range out.Items {
			out.Items[i].NotificationID = out.Items[i].EventID + tag
		}
	}
	return out, items[0]
}
