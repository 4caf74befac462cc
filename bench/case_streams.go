package main

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"sync/atomic"
	"time"
)

// streamsCase serves the streams from one module and dispatches with another, so
// that the queries of the streams can be told apart. The clients are a child process.
func streamsCase(ctx context.Context, b *bench) error {
	users := b.size(10_000)
	c := streams{
		teams: audience{sources: users / 10, each: 10, users: users},
		crowd: audience{firstSource: crowdedSource, sources: 1, each: 10 * users, users: 10 * users},
		want:  make([]int, users),
	}
	db, err := newDatabase(ctx, seedFollowers("", c.teams), seedFollowers("", c.crowd))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if c.dispatcher, err = db.open(ctx, belfryVariant, setup{}); err != nil {
		return err
	}
	defer c.dispatcher.close()
	front, err := db.open(ctx, belfryVariant, setup{tap: c.tap})
	if err != nil {
		return err
	}
	defer front.close()
	server := serve(front)
	defer server.Close()
	if err := db.settle(ctx); err != nil {
		return err
	}

	before := settledMemory()
	var stop func()
	if c.watchers, stop, err = startWatchers(ctx, watchersOrder{server.URL, users}); err != nil {
		return err
	}
	defer stop()
	if _, err := c.watchers.await(ctx, c.want); err != nil {
		return err
	}
	b.report("memory for each of "+count(users)+" open streams", byteSize, belfryAlone((settledMemory()-before)/float64(users)), atMost(50e3))

	err = c.dispatcher.running(ctx, func(ctx context.Context) error {
		var delays []float64
		for len(delays) < b.size(p99Samples)*c.teams.each { // an event's followers hear together, so it is events that count
			more, err := c.latency(ctx, c.teams.sources)
			if err != nil {
				return err
			}
			delays = append(delays, more...)
		}
		b.report("commit to stream at 100 events a second, p50", seconds, belfryAlone(median(delays)))
		b.report("the same, p99 of "+count(len(delays)/c.teams.each)+" events", seconds, belfryAlone(quantile(delays, 0.99)), atMost(0.1))
		return c.reportQueries(ctx, b)
	})
	return cmp.Or(err, c.dispatcher.checkInboxes(ctx))
}

type streams struct {
	// Each connected user is in one team. A tenth of the crowd is connected.
	teams, crowd audience
	dispatcher   *site
	watchers     *watchers
	want         []int // the unread count of each connected user

	// Of the serving module: its round trips, and the users without a stream that it asked about.
	trips, strangers atomic.Int64
	reading          atomic.Bool
}

var userIDPattern = regexp.MustCompile(`user-\d+`)

func (c *streams) tap(sent []byte) {
	c.trips.Add(1)
	if !c.reading.Load() {
		return
	}
	for _, id := range userIDPattern.FindAll(sent, -1) {
		if user, err := userNumber(string(id)); err != nil || user >= c.teams.users {
			c.strangers.Add(1)
		}
	}
}

// latency sends one event to each of so many teams, and returns the seconds until each follower heard.
func (c *streams) latency(ctx context.Context, events int) ([]float64, error) {
	committed := make([]time.Time, events)
	if err := arrivals(ctx, events, 10*time.Millisecond, func(ctx context.Context, team int) error {
		err := c.dispatcher.commit(ctx, newEvent(inboxEvent, team), 0)
		committed[team] = time.Now()
		for i := range c.teams.each {
			c.want[c.teams.follower(team, i)]++
		}
		return err
	}); err != nil {
		return nil, err
	}
	changed, err := c.watchers.await(ctx, c.want)
	var delays []float64
	for team, at := range committed {
		for i := range c.teams.each {
			delays = append(delays, changed[c.teams.follower(team, i)].Sub(at).Seconds())
		}
	}
	return delays, err
}

// reportQueries counts the serving module's queries at rest, and then through one huge event.
func (c *streams) reportQueries(ctx context.Context, b *bench) error {
	rest := time.Duration(b.size(5)) * time.Second
	c.trips.Store(0)
	if err := sleep(ctx, rest); err != nil {
		return err
	}
	atRest := float64(c.trips.Swap(0)) / rest.Seconds()

	c.reading.Store(true)
	rows := c.crowd.each
	for user := range c.want {
		rows += c.want[user]
		c.want[user]++
	}
	took, err := timed(func() error {
		if err := cmp.Or(c.dispatcher.commit(ctx, newEvent(inboxEvent, crowdedSource), 0), c.dispatcher.await(ctx, rows)); err != nil {
			return err
		}
		_, err := c.watchers.await(ctx, c.want)
		return err
	})
	if err != nil {
		return err
	}
	b.report("round trips for those streams, at rest", perSecond, belfryAlone(atRest))
	b.report("round trips that an event with "+count(c.crowd.each)+" followers adds", number, belfryAlone(math.Round(float64(c.trips.Load())-atRest*took)))
	strangers := int(c.strangers.Load())
	b.add(row{measure: "users without a stream whom those ask about", belfry: count(strangers), must: verdict{"none", outcome(strangers == 0)}})
	return nil
}
