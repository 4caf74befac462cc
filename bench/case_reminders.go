package main

import "context"

// remindersCase drains the same backlogs in two databases, of which one also holds reminders.
func remindersCase(ctx context.Context, b *bench) error {
	const without, with = "without", "with"
	reminders, n := b.size(1_000_000), b.size(10_000)
	sites := make(map[string]*site)
	for name, waiting := range map[string]int{without: 0, with: reminders} {
		db, err := newLargeDatabase(ctx, seedFollowers("", everyday), seedQueue("", waiting, everyday.sources, new("30 days")))
		if err != nil {
			return err
		}
		defer db.drop(ctx)
		if sites[name], err = db.open(ctx, belfryVariant, setup{}); err != nil {
			return err
		}
		defer sites[name].close()
	}

	emitted := make(map[string]int)
	// Telling a tenth from noise takes more runs.
	measured, err := b.withRuns(2*b.runs+1).interleave(count(reminders)+" reminders", []string{without, with}, func(name string) (figures, error) {
		emitted[name] += n
		return drainBacklog(ctx, sites[name], n, emitted[name])
	})
	if err != nil {
		return err
	}
	took := measured.medians("seconds")
	b.reportChange("drain of "+count(n)+" events, without → with "+count(reminders)+" waiting reminders",
		[]change{{before: took[without], after: took[with]}}, atMost(1.1), goal{})
	return nil
}
