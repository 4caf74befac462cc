package main

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

// belfryDefaults is Belfry in a tenant that has a default, a digest and a time zone.
const belfryDefaults = "belfry, defaults"

// tenantDefaults changes nothing about who gets the drain's events.
var tenantDefaults = contract.SetDefaultsInput{
	Choices:  []contract.DefaultChoice{{Category: "tasks", Channel: catalog.Inbox, Enabled: true}},
	Digests:  []contract.Digest{{Category: "tasks", Frequency: contract.FrequencyDaily}},
	TimeZone: "Europe/Zurich",
}

func tenantsCase(ctx context.Context, b *bench) error {
	db, err := newDatabase(ctx, seedFollowers("", everyday))
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	n := b.size(20_000)
	measured, err := b.interleave("tenant defaults", []string{belfryVariant, belfryDefaults}, func(variant string) (figures, error) {
		return db.trial(ctx, belfryVariant, setup{}, func(s *site) (figures, error) {
			if variant == belfryDefaults {
				_, err := s.module().SetNotificationDefaults(as(ctx, "", ""), s.pool, tenantDefaults)
				if err := cmp.Or(err, s.module().Drain(ctx)); err != nil {
					return nil, err
				}
			}
			return drainBacklog(ctx, s, n, n)
		})
	})
	if err != nil {
		return err
	}
	rates := measured.medians("events/s")
	b.report("events drained with tenant defaults, of "+count(n), perSecond, belfryAlone(rates[belfryDefaults]))
	b.report("that rate, beside the rate with no defaults", factor, belfryAlone(rates[belfryDefaults]/rates[belfryVariant]), atLeast(0.9))
	return nil
}
