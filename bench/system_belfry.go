package main

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

// belfrySystem is Belfry as an application uses it, with nothing tuned.
type belfrySystem struct {
	module  *belfry.Module
	emitter *emitter.Emitter
}

func newBelfry(pool *pgxpool.Pool, s setup) (*belfrySystem, error) {
	config := belfry.Config{
		Catalog:     catalog.Catalog{{Key: "tasks", Events: append(eventTypes(inboxEvent), wordedType())}},
		Access:      belfry.EveryoneMayRead,
		MultiTenant: s.multiTenant,
		Logger:      s.logger,
	}
	for _, key := range s.moreTypes {
		config.Catalog[0].Events = append(config.Catalog[0].Events, catalog.EventType{Key: key, Title: "{{.EventType}} on {{.SourceID}}"})
	}
	if s.checkAccess {
		config.Access = func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
			return readers(ctx, pool, source.ID, userIDs)
		}
	}
	sources := map[string]catalog.SourceType{groupType: {
		Members: func(ctx context.Context, groupID, cursor string) ([]string, string, error) {
			return members(ctx, pool, groupID, cursor)
		},
	}}
	if s.batchAccess {
		sources[sourceType] = catalog.SourceType{Readers: func(ctx context.Context, sourceIDs, userIDs []string) ([]catalog.Reader, error) {
			return readersOfBatch(ctx, pool, sourceIDs, userIDs)
		}}
	}
	config.Parts = []catalog.Part{{Sources: sources}}
	if s.accessTakes > 0 {
		config.Access = func(ctx context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			return userIDs, sleep(ctx, s.accessTakes)
		}
	}
	if s.adapter != nil {
		both := []string{catalog.Inbox, "email"}
		config.Catalog = append(config.Catalog,
			catalog.Category{Key: mailCategory, Channels: both, Events: eventTypes(mailEvent)},
			catalog.Category{Key: "assignments", Channels: both, Events: eventTypes(assignedEvent)},
			catalog.Category{Key: "escalations", Channels: both, Events: eventTypes(urgentEvent), Required: true},
			catalog.Category{Key: "mentions", Channels: both, Events: eventTypes(delayedEvent), Timing: map[string]catalog.Timing{"email": {Delay: shortDelay}}},
			catalog.Category{Key: laterCategory, Channels: both, Events: eventTypes(laterEvent), Timing: map[string]catalog.Timing{"email": {Delay: time.Hour}}},
		)
		config.Channels = map[string]channel.Adapter{"email": s.adapter}
		if s.withPhones {
			config.Channels["phones"] = belfrytest.Devices(s.adapter)
		}
		config.Limits = map[string]channel.Limits{"email": {Concurrency: s.concurrency, PerSecond: s.perSecond}}
		config.BaseURL, config.Secret = "https://app.example.com/notifications", []byte(rand.Text())
		config.Directory = func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
			return contacts(ctx, pool, userIDs)
		}
	}
	module, err := belfry.New(pool, config)
	return &belfrySystem{module: module, emitter: emitter.New(module, emitter.Config{})}, err
}

func eventTypes(key string) []catalog.EventType {
	return []catalog.EventType{{Key: key, Title: "{{.Actor.Name}} changed {{.Data.title}}", Body: "{{.Data.note}}", URL: "/tasks/{{.SourceID}}"}}
}

// module returns Belfry itself, of a site that was opened as [belfryVariant].
func (s *site) module() *belfry.Module { return s.system.(*belfrySystem).module }

// runWithoutSending runs all of Belfry's executors but the one that sends, until a query gives true.
func (s *site) runWithoutSending(ctx context.Context, done string) error {
	executors := slices.DeleteFunc(s.module().Executors(), func(e host.Executor) bool { return e.Name == "deliver-notifications" })
	return during(ctx, func(ctx context.Context) error { return host.Run(ctx, executors...) }, func(ctx context.Context) error {
		return until(ctx, 20*time.Millisecond, func() (bool, error) { return value[bool](ctx, s.db, done) })
	})
}

func (s *belfrySystem) emit(ctx context.Context, tx pgx.Tx, e event) (string, error) {
	result, err := s.emitter.EmitNotificationEvent(ctx, tx, emitter.Event{Type: e.Type, SourceType: sourceType, SourceID: e.SourceID, Payload: e.Payload})
	return result.Event.ID, err
}

func (s *belfrySystem) emitMany(ctx context.Context, tx pgx.Tx, events []event) error {
	principal, _ := host.PrincipalFrom(ctx)
	_, err := s.module.LogNotificationEvents(as(ctx, principal.TenantID, ""), tx, contract.LogEventsInput{Events: envelopes(events)})
	return err
}

func (s *belfrySystem) run(ctx context.Context) error { return s.module.Run(ctx) }

func (*belfrySystem) idle(ctx context.Context, db *database) (bool, error) {
	return value[bool](ctx, db, queueIsDone)
}

func (*belfrySystem) events() string { return loggedEvents }
