package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// world is an awkward state of the database. In each, the commands are called
// by user 0 of tenant 0, who follows source 0 and every other that has an event.
type world struct {
	name string
	// shape returns the tenants, and each one's events and sources, for so many events in all.
	shape        func(events int) (tenants, each, sources int)
	noStatistics bool
}

func everySource(events int) (tenants, each, sources int) { return 1, events, events }

var worlds = []world{
	{name: "many events on one source", shape: func(events int) (int, int, int) { return 1, events, 1 }},
	{name: "one user in every audience", shape: everySource},
	{name: "many tenants", shape: func(events int) (int, int, int) { return events / 10, 10, 2 }},
	{name: "no statistics", shape: everySource, noStatistics: true},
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
	events := b.size(10_000)
	var commands []host.Command
	for _, w := range worlds {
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
		for _, command := range commands {
			if _, called := large.took[throughGo][command.Name]; !called {
				continue
			}
			var changes []change
			for _, transport := range transports {
				changes = append(changes, change{transport, small.took[transport][command.Name], large.took[transport][command.Name]})
			}
			b.progress("%s, %s: %v", w.name, command.Name, changes)
			if allowed := allowanceOf(command.Name); allowed.used(changes) > allowed.used(worst[command.Name].changes) {
				worst[command.Name] = finding{w.name, changes}
			}
		}
	}
	for _, command := range commands {
		found, called := worst[command.Name]
		if !called {
			return fmt.Errorf("probes has no input for %s", command.Name)
		}
		b.add(row{measure: command.Name + ": " + found.world, belfry: describe(found.changes), must: allowanceOf(command.Name).judge(found.changes)})
	}
	return nil
}

// allowance is how long a command may take on the larger data: so many times as
// long as on the smaller, and some seconds of noise.
type allowance struct{ times, noise float64 }

func allowanceOf(command string) allowance {
	if slices.Contains(workIsTheData, command) {
		return allowance{times: inProportion.bound}
	}
	return allowance{times: 3, noise: 100e-6} // the quickest calls take no longer than a thread takes to wake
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
// that waits, and tenant 0 has a crowded source and some events that failed.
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
	err = cmp.Or(settle(ctx), db.exec(ctx, seedFollowers(tenantID(0), audience{firstSource: crowdedSource, sources: 1, each: each, users: each})))
	for i := 0; i < tenants && err == nil; i++ {
		err = cmp.Or(db.exec(ctx, seedFollowers(tenantID(i), audience{sources: sources, each: 1, users: 1})),
			s.emitAll(as(ctx, tenantID(i), ""), newEvents(laterEvent, each, sources)))
	}
	first := as(ctx, tenantID(0), "")
	if err := cmp.Or(err, s.emitAll(first, []event{newEvent(laterEvent, crowdedSource)}), settle(ctx)); err != nil {
		return t, err
	}
	if t.dispatch, err = s.drain(ctx, events+each); err != nil {
		return t, err
	}
	t.commands = s.module().Commands()
	return t, cmp.Or(s.checkInboxes(ctx), s.emitAll(first, newEvents("task.unknown", each/10, sources)), s.module().Drain(ctx), settle(ctx))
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
	for _, p := range probes(inbox, crowded.Items[0].ID, archived.Undo) {
		if !slices.ContainsFunc(commands, func(c host.Command) bool { return c.Name == p.command }) {
			continue
		}
		if medians[p.command], err = p.time(ctx, caller{s, server, transport}, repeats); err != nil {
			return nil, err
		}
	}
	return medians, nil
}
