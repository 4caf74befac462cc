package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

// figures is what one run measured, by name. Times are in seconds.
type figures map[string]float64

func (f figures) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, name+" "+number(f[name]))
	}
	return strings.Join(parts, ", ")
}

// results is the runs of each variant.
type results map[string][]figures

// medians returns the median of one figure for each variant that has it.
func (r results) medians(name string) byVariant {
	out := make(byVariant)
	for variant, runs := range r {
		var values []float64
		for _, run := range runs {
			if value, ok := run[name]; ok {
				values = append(values, value)
			}
		}
		if len(values) > 0 {
			out[variant] = median(values)
		}
	}
	return out
}

// inRunsOf makes one run of each so many rounds, with their median of one figure.
func (r results) inRunsOf(rounds int, name string) results {
	out := make(results)
	for variant, all := range r {
		for run := range slices.Chunk(all, rounds) {
			out[variant] = append(out[variant], figures{name: results{variant: run}.medians(name)[variant]})
		}
	}
	return out
}

// p99Samples is the least that a p99 is taken from, so that 30 samples lie beyond it.
const p99Samples = 3000

// eachRunForP99 is how many samples each run must add to the pool of all runs.
func (b *bench) eachRunForP99() int { return (b.size(p99Samples) + b.runs - 1) / b.runs }

// compare is [bench.interleave] for those of the variants that -only allows.
func (b *bench) compare(label string, variants []string, run func(variant string) (figures, error)) (results, error) {
	return b.interleave(label, b.allowed(variants), run)
}

func (b *bench) allowed(variants []string) []string {
	return slices.DeleteFunc(slices.Clone(variants), func(v string) bool { return !b.wants(v) })
}

// interleave runs each variant in turn, -runs times over.
func (b *bench) interleave(label string, variants []string, run func(variant string) (figures, error)) (results, error) {
	out := make(results)
	for i := range b.runs {
		for _, variant := range rotated(variants, i) {
			measured, err := run(variant)
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", label, variant, err)
			}
			b.progress("%s, %s, run %d: %v", label, variant, i+1, measured)
			out[variant] = append(out[variant], measured)
		}
	}
	return out, nil
}

// withRuns is for a measurement that needs more runs than the others, or can afford fewer.
func (b *bench) withRuns(runs int) *bench {
	other := *b
	other.runs = runs
	return &other
}

// rotated lets another go first in each round.
func rotated[T any](list []T, round int) []T {
	first := round % max(len(list), 1)
	return slices.Concat(list[first:], list[:first])
}

func median(values []float64) float64 { return quantile(values, 0.5) }

// quantile interpolates between the two nearest values.
func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	whole, part := math.Modf(q * float64(len(sorted)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return low + part*(high-low)
}

// timed returns how many seconds call took.
func timed(call func() error) (float64, error) {
	started := time.Now()
	err := call()
	return time.Since(started).Seconds(), err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// patience outlasts one of Belfry's leases, so that a lost one shows as a slow figure and not as a failure.
const patience = 40 * time.Second

// until asks done now and then. No figure depends on how soon it notices.
func until(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep(ctx, every); err != nil {
			return err
		}
	}
}

// meanwhile calls step at intervals while wait runs.
func meanwhile(ctx context.Context, every time.Duration, step, wait func() error) error {
	waited := make(chan error, 1)
	go func() { waited <- wait() }()
	var failure error
	for {
		if failure == nil && ctx.Err() == nil {
			failure = step()
		}
		select {
		case err := <-waited:
			return cmp.Or(failure, err)
		case <-time.After(every):
		}
	}
}

// memory is the bytes that the Go runtime holds from the operating system: heap, stacks and its own.
func memory() float64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// settledMemory is [memory] without the garbage.
func settledMemory() float64 {
	debug.FreeOSMemory()
	return memory()
}

// peakMemory returns the most [memory] that the whole process held during call.
func peakMemory(ctx context.Context, call func() error) (float64, error) {
	peak := settledMemory()
	err := meanwhile(ctx, 10*time.Millisecond, func() error {
		peak = max(peak, memory())
		return nil
	}, call)
	return peak, err
}

// expect is the check of a count.
func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s: got %d, want %d", what, got, want)
	}
	return nil
}
