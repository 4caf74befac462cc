package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// world is an awkward state of the database. In each, the commands are called
// by user 0 of tenant 0, who follows source 0 and every other that has an event.
type world struct {
	name string
	// events is the larger of its two sizes.
	events int
	// shape returns the tenants, and each one's events and sources, for so many events in all.
	shape        func(events int) (tenants, each, sources int)
	noStatistics bool
}

var worlds = []world{
	{name: "a few busy sources and many quiet ones", events: 200_000, shape: func(events int) (int, int, int) { return 1, events, events / 10 }},
	{name: "many events on one source", events: 200_000, shape: func(events int) (int, int, int) { return 1, events, 1 }},
	{name: "many tenants", events: 10_000, shape: func(events int) (int, int, int) { return events / 10, 10, 2 }},
	{name: "no statistics", events: 10_000, shape: func(events int) (int, int, int) { return 1, events, events }, noStatistics: true},
}

// skewedEvents returns events of 50 actors, of which half are about the first eighth of the sources.
func skewedEvents(eventType string, n, sources int) []event {
	random := rand.New(rand.NewPCG(1, 2))
	events := make([]event, n)
	for i := range events {
		events[i] = newEvent(eventType, int(float64(sources)*math.Pow(random.Float64(), 3)))
		events[i].Payload.Actor.ID = "actor-" + strconv.Itoa(random.IntN(50))
	}
	return events
}

// worldSetup logs no warnings, since some events fail on purpose.
var worldSetup = setup{multiTenant: true, withPhones: true, adapter: discard, logger: logFrom(slog.LevelError)}

func tenantID(n int) string { return "tenant-" + strconv.Itoa(n) }

// commandsCase shows every figure as progress, and keeps for the table the world in which each command came nearest to its bound.
func commandsCase(ctx context.Context, b *bench) error {
	type finding struct {
		world   string
		changes []change
	}
	worst := make(map[string]finding)
	var commands []host.Command
	for _, w := range worlds {
		events := b.size(w.events)
		var small, large timings
		var err error
		if small, err = w.measure(ctx, b, events/growth); err == nil {
			large, err = w.measure(ctx, b, events)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		b.reportChange(fmt.Sprintf("dispatch of %s → %s events: %s", count(events/growth), count(events), w.name),
			[]change{{before: small.dispatch, after: large.dispatch}}, inProportion, goal{})

		commands = large.commands
		for _, name := range slices.Sorted(maps.Keys(large.took[throughGo])) {
			var changes []change
			for _, transport := range transports {
				changes = append(changes, change{transport, small.took[transport][name], large.took[transport][name]})
			}
			b.progress("%s, %s: %v", w.name, name, changes)
			if allowed := allowanceOf(name); allowed.used(changes) > allowed.used(worst[name].changes) {
				worst[name] = finding{w.name, changes}
			}
		}
	}
	for _, command := range commands {
		if _, called := worst[command.Name]; !called {
			return fmt.Errorf("probes has no input for %s", command.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(worst)) {
		found := worst[name]
		b.add(row{measure: name + ": " + found.world, belfry: describe(found.changes), must: allowanceOf(name).judge(found.changes)})
	}
	return nil
}

// allowance is how long a command may take on the larger data: so many times as
// long as on the smaller, and some seconds of noise.
type allowance struct{ times, noise float64 }

func allowanceOf(probeName string) allowance {
	if slices.Contains(workIsTheData, probeName) {
		return allowance{times: inProportion.bound}
	}
	return allowance{times: 2, noise: 100e-6} // the quickest calls take no longer than a thread takes to wake
}

// used returns the largest share of the allowance that one of changes took.
func (a allowance) used(changes []change) (share float64) {
	for _, c := range changes {
		share = max(share, c.after/(a.times*c.before+a.noise))
	}
	return share
}

func (a allowance) judge(changes []change) verdict {
	target := "≤ " + factor(a.times)
	if a.noise > 0 {
		target += " + " + seconds(a.noise)
	}
	return verdict{target, outcome(a.used(changes) <= 1)}
}

// timings is the seconds that one world took at one size.
type timings struct {
	commands []host.Command
	dispatch float64
	took     map[string]figures // by transport, and then by command
}

func (w world) measure(ctx context.Context, b *bench, events int) (t timings, err error) {
	db, err := newDatabase(ctx)
	if err != nil {
		return t, err
	}
	defer db.drop(ctx)
	if t, err = w.build(ctx, db, events); err != nil {
		return t, err
	}
	t.took = make(map[string]figures)
	for _, transport := range transports {
		if t.took[transport], err = probeCopy(as(ctx, tenantID(0), userID(0)), db, transport, 3*b.runs); err != nil {
			return t, err
		}
	}
	return t, nil
}

// build fills the database through Belfry itself. Each inbox item also has an email
// that waits, and tenant 0 has a crowded source, a quiet one and some events that failed.
func (w world) build(ctx context.Context, db *database, events int) (t timings, err error) {
	s, err := db.open(ctx, belfryVariant, worldSetup)
	if err != nil {
		return t, err
	}
	defer s.close()
	settle := db.settle
	if w.noStatistics {
		settle = func(ctx context.Context) error { return db.forEach(ctx, withoutAutovacuum) }
	}

	tenants, each, sources := w.shape(events)
	first := as(ctx, tenantID(0), "")
	err = cmp.Or(settle(ctx), db.exec(ctx, seedFollowers(tenantID(0), audience{firstSource: crowdedSource, sources: 1, each: each / 10, users: each / 10})),
		db.exec(ctx, seedFollowers(tenantID(0), audience{firstSource: quietSource, sources: 1, each: 1, users: 1})),
		s.emitAll(first, []event{newEvent(assignedEvent, quietSource)}))
	for i := 0; i < tenants && err == nil; i++ {
		err = cmp.Or(db.exec(ctx, seedFollowers(tenantID(i), audience{sources: sources, each: 1, users: 1})),
			s.emitAll(as(ctx, tenantID(i), ""), skewedEvents(laterEvent, each, sources)))
	}
	if err := cmp.Or(err, s.emitAll(first, []event{newEvent(laterEvent, crowdedSource)}), settle(ctx)); err != nil {
		return t, err
	}
	if t.dispatch, err = s.drain(ctx, events+each/10+1); err != nil {
		return t, err
	}
	t.commands = s.module().Commands()
	return t, cmp.Or(s.checkInboxes(ctx), s.emitAll(first, newEvents("task.unknown", each/100+1, sources)), s.module().Drain(ctx), settle(ctx))
}

// probeCopy times the commands on a copy of the database, since the last of them destroy it.
func probeCopy(ctx context.Context, original *database, transport string, repeats int) (figures, error) {
	db, err := original.clone(ctx)
	if err != nil {
		return nil, err
	}
	defer db.drop(ctx)
	s, err := db.open(ctx, belfryVariant, worldSetup)
	if err != nil {
		return nil, err
	}
	defer s.close()
	server := serve(s)
	defer server.Close()

	inbox, err := s.module().ListNotifications(ctx, s.pool, contract.ListNotificationsInput{})
	crowded, crowdedErr := s.module().ListNotificationEvents(ctx, s.pool, contract.ListEventsInput{SourceType: sourceType, SourceID: strconv.Itoa(crowdedSource)})
	if err := cmp.Or(err, crowdedErr, expect("events on the crowded source", len(crowded.Items), 1)); err != nil {
		return nil, err
	}

	archived, err := s.module().MarkNotifications(ctx, s.pool, contract.MarkInput{IDs: []string{inbox.Items[1].ID}, As: contract.MarkArchived})
	if err != nil {
		return nil, err
	}

	commands, medians := s.module().Commands(), make(figures)
	for _, p := range append(consoleProbes(), probes(inbox, crowded.Items[0].ID, archived.Undo)...) {
		if !slices.ContainsFunc(commands, func(c host.Command) bool { return c.Name == p.command }) {
			continue
		}
		if medians[p.name()], err = p.time(ctx, caller{s, server, transport}, repeats); err != nil {
			return nil, err
		}
	}
	return medians, nil
}
