package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	webpushgo "github.com/SherClockHolmes/webpush-go"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webpush"
)

const (
	devicesEach = 2
	// pushConnections is the concurrency that docs/webpush.md advises.
	pushConnections = 64
	pushSubject     = "https://app.example.com"
)

func webPushCase(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	private, public := webpush.GenerateKey()
	pusher, err := webpush.New(webpush.Config{PrivateKey: private, Subject: pushSubject, AllowPrivate: true})
	if err != nil {
		return err
	}

	n := b.size(750)
	measured, err := b.compare(count(n)+" events", []string{belfryVariant, riverVariant}, func(variant string) (figures, error) {
		sink := startPushSink(n)
		defer sink.Close()
		with := setup{adapter: pusher, concurrency: pushConnections, toDevices: true, river: b.river.or(riverForWebPush)}
		if variant == riverVariant {
			with.adapter = webPushGo(private, public)
		}
		return db.trial(ctx, variant, with, func(s *site) (figures, error) {
			if err := cmp.Or(db.exec(ctx, sink.seedDevices(public)), s.stage(ctx, newEvents(mailEvent, n, everyday.sources))); err != nil {
				return nil, err
			}
			started := time.Now()
			if err := s.running(ctx, sink.wait); err != nil {
				return nil, err
			}
			last, err := sink.check()
			return figures{"pushes/s": float64(n*everyday.each*devicesEach) / last.Sub(started).Seconds()}, cmp.Or(err, s.checkInboxes(ctx))
		})
	})
	b.reportRuns("pushes accepted, of "+count(n)+" events to 10 users with 2 browsers each", perSecond, measured, "pushes/s",
		atLeast(2).times(riverVariant))
	return err
}

// riverForWebPush was the fastest of five tunings, with 100 to 10,000 workers, pools of 8 and 20, and cooldowns of 5 to 100 ms.
var riverForWebPush = riverTuning{Workers: 2000, Pool: 20, Cooldown: 20 * time.Millisecond, Poll: 100 * time.Millisecond}

// webPushGo returns webpush-go at its fastest: on open connections, and with no padding.
func webPushGo(private, public string) channel.AdapterFunc {
	const overhead = 103 // of a record, in bytes
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: pushConnections, MaxConnsPerHost: pushConnections}}
	return func(ctx context.Context, m channel.Message) error {
		var to webpushgo.Subscription
		item := m.Items[0]
		payload, err := json.Marshal(struct{ ID, Title, Body, URL string }{item.EventID, item.Title, item.Body, item.URL})
		if err := cmp.Or(err, json.Unmarshal([]byte(m.Address), &to)); err != nil {
			return err
		}
		reply, err := webpushgo.SendNotificationWithContext(ctx, payload, &to, &webpushgo.Options{
			HTTPClient: client, RecordSize: uint32(len(payload) + overhead), TTL: 86400,
			Subscriber: pushSubject, VAPIDPublicKey: public, VAPIDPrivateKey: private,
		})
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusCreated {
			return fmt.Errorf("the sink answered %s", reply.Status)
		}
		return nil
	}
}
