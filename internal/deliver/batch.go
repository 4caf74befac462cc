package deliver

import (
	"context"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// deliverBatch asks the host about a batch's messages, and starts the sends of those whose answers
// come promptly. The rest follow on the slow path, where they keep no other message from being claimed.
func (w *worker) deliverBatch(ctx, drainCtx context.Context, b *batch) {
	defer w.senders.stopExpecting(b.messages...)
	loadedAt := time.Now()
	if err := b.loadEvents(ctx, w); err != nil {
		w.retryAll(ctx, b.messages, err)
		return
	}
	// Access is asked last, so that its answers are the freshest.
	w.ask(ctx, b, b.messages, w.askTenantAndDirectory, func(messages []*message) {
		w.ask(ctx, b, messages, b.askAccess, func(messages []*message) {
			answered := &batch{lease: b.lease, messages: messages, events: b.events}
			var err error
			if time.Since(loadedAt) > hostcall.Patience { // somebody may have been erased meanwhile
				err = answered.loadEvents(ctx, w)
			}
			if err == nil {
				err = w.check(ctx, answered)
			}
			if err != nil {
				w.retryAll(ctx, messages, err)
				return
			}
			w.startSends(ctx, drainCtx, answered)
		})
	})
}

func (b *batch) loadEvents(ctx context.Context, w *worker) (err error) {
	var events load.Events
	for _, m := range b.messages {
		events.Add(m.TenantID, m.EventIDs...)
	}
	b.events, err = events.WithSecrets().Contents(ctx, queue.Quick(w.Pool))
	return err
}

// ask puts one kind of question to the host, and passes on messages as they have their answers.
func (w *worker) ask(ctx context.Context, b *batch, messages []*message, question func(*message, *hostcall.Round), next func([]*message)) {
	round := w.Host.NewRound()
	for _, m := range messages {
		question(m, round)
	}
	hostcall.Resolve(ctx, round, messages, b.slow, func(answered []*message) {
		if ctx.Err() == nil {
			next(answered)
			return
		}
		for _, m := range answered {
			w.finish(ctx, m.putBack())
		}
	})
}

func (w *worker) askTenantAndDirectory(m *message, round *hostcall.Round) {
	m.tenant = round.Site(m.TenantID, w.Composer.Site)
	if m.toUser() {
		m.directory = round.Contact(m.TenantID, m.UserID)
	}
}

func (b *batch) askAccess(m *message, round *hostcall.Round) {
	if !m.toUser() || m.directory.Err() != nil || m.tenant.Err() != nil {
		return
	}
	m.access = make(map[int64]*hostcall.Question, len(m.EventIDs))
	for _, id := range m.EventIDs {
		if event := b.events[id]; event != nil {
			if source, checked := policy.SourceToCheck(event.Audience, event.Sources); checked && m.Attempts > 1 {
				m.access[id] = round.ReadersAlone(m.TenantID, source, m.UserID)
			} else if checked {
				m.access[id] = round.Readers(m.TenantID, source, m.UserID)
			}
		}
	}
}

// retryAll is for messages that the database has failed on. Their traces then say why.
func (w *worker) retryAll(ctx context.Context, messages []*message, err error) {
	w.failed(ctx, err)
	for _, m := range messages {
		w.finish(ctx, m.retries(contract.CodeInternal, err))
	}
}

// finish hands a message's outcome to the recorder.
func (w *worker) finish(ctx context.Context, o *outcome) {
	if o.probe && o.status != contract.DeliverySent && o.code != contract.CodeSendFailed {
		w.repeatProbe(ctx, o.TenantID)
	}
	w.senders.finished(o)
	w.recorder.add(o)
	status := o.status
	if status == statusEmpty {
		status = contract.DeliverySuppressed
	}
	if o.code != "" {
		w.Telemetry.Log.WarnContext(ctx, "a message was not sent",
			"tenant", o.TenantID, "message", o.ID.String(), "channel", w.name, "status", status, "code", o.code, "attempts", o.attempts)
	}
	if status != contract.DeliveryPending || o.code != "" {
		w.Telemetry.Attempted(ctx, w.name, status, o.code)
	}
}
