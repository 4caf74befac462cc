// Package emitter is how a sibling module speaks to Belfry. Every call joins
// the caller's transaction, so it commits or rolls back with the business
// change.
//
// An Emitter holds the ingest scope by construction: it works under an end
// user's context, or under none. It takes the tenant from the context's
// principal.
package emitter

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/input"
)

// Commands is what an [Emitter] calls. Both *belfry.Ingest and *belfry.Module have it.
type Commands interface {
	LogNotificationEvent(context.Context, host.DB, contract.Envelope) (contract.LogResult, error)
	LogNotificationEvents(context.Context, host.DB, contract.LogEventsInput) (contract.LogEventsResult, error)
	ReplaceNotificationEvent(context.Context, host.DB, contract.Envelope) (contract.LogResult, error)
	RemoveNotificationSubscriptions(context.Context, host.DB, contract.RemoveSubscriptionsInput) (contract.Empty, error)
	AddNotificationSubscriptions(context.Context, host.DB, contract.AddSubscriptionsInput) (contract.AddSubscriptionsResult, error)
	CancelNotificationEvents(context.Context, host.DB, contract.CancelInput) (contract.CancelResult, error)
	RetractNotifications(context.Context, host.DB, contract.RetractInput) (contract.RetractResult, error)
}

// Event is something that happened to a record.
type Event struct {
	// Type is the key of an event type in the catalog.
	Type                 string
	SourceType, SourceID string
	Payload              contract.NotificationEventPayload
	// Destinations are added to those that [Config.Route] finds.
	Destinations []contract.Destination
	// NotBefore makes the event a reminder, which [Emitter.Cancel] can stop until then.
	NotBefore time.Time
	// ExpiresAt is when it is too late to send a message.
	ExpiresAt time.Time
}

// Route finds the shared places, such as a project's chat channel, that should
// get an event. It is given the caller's transaction, so it can read the
// caller's own tables.
type Route func(ctx context.Context, tx pgx.Tx, event Event) ([]contract.Destination, error)

// Config configures an [Emitter]. The zero value works.
type Config struct {
	// Route is optional.
	Route Route
}

// Emitter emits events. It is safe for concurrent use.
type Emitter struct {
	commands Commands
	route    Route
}

// New returns an Emitter over the notification module.
func New(commands Commands, config Config) *Emitter {
	return &Emitter{commands: commands, route: config.Route}
}

// EmitNotificationEvent resolves the event's destinations and logs it in tx. A
// new event costs one statement. Neither a duplicate nor a [*contract.Error]
// harms tx.
func (e *Emitter) EmitNotificationEvent(ctx context.Context, tx pgx.Tx, event Event) (contract.LogResult, error) {
	envelope, err := e.envelope(ctx, tx, event)
	if err != nil {
		return contract.LogResult{}, err
	}
	return e.commands.LogNotificationEvent(asIngest(ctx), tx, envelope)
}

// EmitNotificationEvents is [Emitter.EmitNotificationEvent] for up to 10,000 events, all or none.
// They cost one statement, or a savepoint and several statements if their payloads are over 4 MiB.
func (e *Emitter) EmitNotificationEvents(ctx context.Context, tx pgx.Tx, events []Event) ([]contract.LogResult, error) {
	if err := input.Count("events", len(events), contract.MaxBatchRows); err != nil {
		return nil, err
	}
	envelopes := make([]contract.Envelope, len(events))
	for i, event := range events {
		var err error
		if envelopes[i], err = e.envelope(ctx, tx, event); err != nil {
			return nil, input.Item("events", i, err)
		}
	}
	logged, err := e.commands.LogNotificationEvents(asIngest(ctx), tx, contract.LogEventsInput{Events: envelopes})
	return logged.Results, err
}

// Replace retracts the source's earlier events that have this event's Payload.Tag, and emits
// this one. That is how a reminder moves. It always leaves one live event, and does
// nothing if the live one has the same payload and times.
func (e *Emitter) Replace(ctx context.Context, tx pgx.Tx, event Event) (contract.LogResult, error) {
	envelope, err := e.envelope(ctx, tx, event)
	if err != nil {
		return contract.LogResult{}, err
	}
	return e.commands.ReplaceNotificationEvent(asIngest(ctx), tx, envelope)
}

func (e *Emitter) envelope(ctx context.Context, tx pgx.Tx, event Event) (contract.Envelope, error) {
	payload, err := input.EncodePayload(event.Payload)
	if err != nil {
		return contract.Envelope{}, err
	}
	var destinations []contract.Destination
	destinations = append(destinations, event.Destinations...)
	if e.route != nil {
		// Route is likely to put these into SQL of its own, where a NUL would abort tx.
		if err := cmp.Or(input.Required("eventType", event.Type), input.Source(event.SourceType, event.SourceID)); err != nil {
			return contract.Envelope{}, err
		}
		routed, err := e.route(ctx, tx, event)
		if err != nil {
			return contract.Envelope{}, fmt.Errorf("route %s: %w", event.Type, err)
		}
		destinations = append(destinations, routed...)
	}
	return contract.Envelope{
		EventType:    event.Type,
		SourceType:   event.SourceType,
		SourceID:     event.SourceID,
		Payload:      payload,
		Destinations: destinations,
		NotBefore:    event.NotBefore,
		ExpiresAt:    event.ExpiresAt,
	}, nil
}

// Follow subscribes users to a source. It never lifts a mute.
func (e *Emitter) Follow(ctx context.Context, tx pgx.Tx, source contract.Source, userIDs ...string) error {
	_, err := e.commands.AddNotificationSubscriptions(asIngest(ctx), tx, contract.AddSubscriptionsInput{Subscriptions: keys(source, userIDs)})
	return err
}

// Unfollow ends users' follows of a source. It lifts no mute, and their inboxes stay as they are.
func (e *Emitter) Unfollow(ctx context.Context, tx pgx.Tx, source contract.Source, userIDs ...string) error {
	_, err := e.commands.RemoveNotificationSubscriptions(asIngest(ctx), tx, contract.RemoveSubscriptionsInput{Subscriptions: keys(source, userIDs)})
	return err
}

func keys(source contract.Source, userIDs []string) []contract.SubscriptionKey {
	keys := make([]contract.SubscriptionKey, len(userIDs))
	for i, id := range userIDs {
		keys[i] = contract.SubscriptionKey{UserID: id, SourceType: source.Type, SourceID: source.ID}
	}
	return keys
}

// Cancel stops what has not gone out for a source, such as a reminder that is
// no longer needed. Inbox items stay.
func (e *Emitter) Cancel(ctx context.Context, tx pgx.Tx, in contract.CancelInput) (contract.CancelResult, error) {
	return e.commands.CancelNotificationEvents(asIngest(ctx), tx, in)
}

// Retract takes back everything emitted so far about a record, from everybody
// or from one user, or just one tag or type of it. To announce the deletion or the removal, retract first and
// emit afterwards.
func (e *Emitter) Retract(ctx context.Context, tx pgx.Tx, in contract.RetractInput) (contract.RetractResult, error) {
	return e.commands.RetractNotifications(asIngest(ctx), tx, in)
}

func asIngest(ctx context.Context) context.Context {
	principal, _ := host.PrincipalFrom(ctx)
	principal.Scopes = []string{contract.ScopeIngest}
	return host.WithPrincipal(ctx, principal)
}
