package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// row is one line of the table.
type row struct {
	caseName, measure   string
	belfry, river, bare string
	toRiver, toBare     string
	must, aim           verdict
}

// verdict is a target in words, and whether it is met. The outcome is empty if a figure is missing.
type verdict struct{ target, outcome string }

const met, missed = "yes", "**no**"

// byVariant is one figure for each variant that ran.
type byVariant map[string]float64

func belfryAlone(value float64) byVariant { return byVariant{belfryVariant: value} }

// goal bounds Belfry's figure: outright, or as a multiple of another variant's.
// The zero value is no goal.
type goal struct {
	bound   float64
	atLeast bool
	of      string
}

func atMost(bound float64) goal  { return goal{bound: bound} }
func atLeast(bound float64) goal { return goal{bound: bound, atLeast: true} }

func (g goal) times(variant string) goal {
	g.of = variant
	return g
}

// judge gives the verdict on values, whose unit also spells an outright bound.
func (g goal) judge(values byVariant, u unit) verdict {
	if g == (goal{}) {
		return verdict{}
	}
	value, known := values[belfryVariant]
	bound := u(g.bound)
	if g.of != "" {
		value, known = values.ratioTo(g.of)
		bound = factor(g.bound) + " " + variantTitles[g.of]
	}
	v, ok := verdict{target: "≤ " + bound}, value <= g.bound
	if g.atLeast {
		v, ok = verdict{target: "≥ " + bound}, value >= g.bound
	}
	if known {
		v.outcome = outcome(ok)
	}
	return v
}

func outcome(ok bool) string {
	if ok {
		return met
	}
	return missed
}

func (v byVariant) ratioTo(variant string) (ratio float64, known bool) {
	ours, ran := v[belfryVariant]
	theirs, alsoRan := v[variant]
	return ours / theirs, ran && alsoRan
}

// report adds a row. The first goal is the target, and the second the aim beyond it.
func (b *bench) report(measure string, u unit, values byVariant, goals ...goal) {
	if len(values) == 0 {
		return
	}
	cell := func(variant string) string {
		if value, ran := values[variant]; ran {
			return u(value)
		}
		return ""
	}
	ratio := func(variant string) string {
		if value, known := values.ratioTo(variant); known {
			return factor(value)
		}
		return ""
	}
	goals = append(goals, goal{}, goal{})
	b.add(row{
		measure: measure, belfry: cell(belfryVariant), river: cell(riverVariant), bare: cell(bareVariant),
		toRiver: ratio(riverVariant), toBare: ratio(bareVariant), must: goals[0].judge(values, u), aim: goals[1].judge(values, u),
	})
}

// reportRuns is [bench.report] for the medians of one figure, with the range of each ratio over the runs.
func (b *bench) reportRuns(measure string, u unit, runs results, name string, goals ...goal) {
	b.report(measure, u, runs.medians(name), goals...)
	b.addRanges(runs, name)
}

// addRanges completes the ratios of the row that has just been added.
func (b *bench) addRanges(runs results, name string) {
	if len(b.rows) > 0 {
		r := &b.rows[len(b.rows)-1]
		r.toRiver += runs.ratioRange(name, riverVariant)
		r.toBare += runs.ratioRange(name, bareVariant)
	}
}

// ratioRange spells the least and the greatest ratio of Belfry's figure to a variant's in the same round.
func (r results) ratioRange(name, variant string) string {
	var ratios []float64
	for i := range min(len(r[belfryVariant]), len(r[variant])) {
		ratios = append(ratios, r[belfryVariant][i][name]/r[variant][i][name])
	}
	if len(ratios) < 2 {
		return ""
	}
	return fmt.Sprintf(" (%.2f to %.2f)", slices.Min(ratios), slices.Max(ratios))
}

// change is one time of Belfry's under two conditions.
type change struct {
	label         string
	before, after float64
}

func (c change) ratio() float64 { return c.after / c.before }

func (c change) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s → %s (%s)", c.label, seconds(c.before), seconds(c.after), factor(c.ratio())))
}

// reportChange adds a row whose goals bound the worst ratio of after to before.
func (b *bench) reportChange(measure string, changes []change, must, aim goal) {
	worst := belfryAlone(worstRatio(changes))
	b.add(row{measure: measure, belfry: describe(changes), must: must.judge(worst, factor), aim: aim.judge(worst, factor)})
}

func describe(changes []change) string {
	var texts []string
	for _, c := range changes {
		texts = append(texts, c.String())
	}
	return strings.Join(texts, "; ")
}

func worstRatio(changes []change) (worst float64) {
	for _, c := range changes {
		worst = max(worst, c.ratio())
	}
	return worst
}

func (b *bench) add(r row) {
	r.caseName = b.current
	b.rows = append(b.rows, r)
}

func (b *bench) print(machine string) {
	line := func(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
	if b.quick {
		fmt.Print("**A quick run, at a tenth of each size. The targets are for the full sizes.**\n\n")
	}
	line("case", "measure", "Belfry", "River", "bare SQL", "÷ River", "÷ bare SQL", "target", "met", "aim", "met")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|---|---|---|---|")
	for _, r := range b.rows {
		line(r.caseName, r.measure, r.belfry, r.river, r.bare, r.toRiver, r.toBare, r.must.target, r.must.outcome, r.aim.target, r.aim.outcome)
	}
	fmt.Printf("\n%s Runs for each median: %d. Brackets hold the range of a ratio over the runs.\n", machine, b.runs)
	if b.river != (riverTuning{}) {
		fmt.Printf("\nFlags changed River's tuning: %+v.\n", b.river)
	}
}

// describeMachine also finds out whether the server can run the benchmark.
func describeMachine(ctx context.Context) (string, error) {
	server, err := describeServer(ctx)
	processors, cpuErr := cpu.InfoWithContext(ctx)
	ram, ramErr := mem.VirtualMemoryWithContext(ctx)
	if err := cmp.Or(err, cpuErr, ramErr); err != nil {
		return "", err
	}
	var model, riverVersion string
	for _, p := range processors {
		model = p.ModelName
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range build.Deps {
			if dependency.Path == "github.com/riverqueue/river" {
				riverVersion = dependency.Version
			}
		}
	}
	return fmt.Sprintf("%d cores of %s, %s of memory, %s/%s. %s, River %s, %s.",
		runtime.NumCPU(), model, byteSize(float64(ram.Total)), runtime.GOOS, runtime.GOARCH, runtime.Version(), riverVersion, server), nil
}

// unit spells a figure.
type unit func(float64) string

var english = message.NewPrinter(language.English)

// number keeps at least three digits.
func number(v float64) string {
	if v == math.Trunc(v) {
		return english.Sprintf("%.0f", v)
	}
	decimals := max(2-int(math.Floor(math.Log10(math.Abs(v)))), 0)
	return english.Sprintf(fmt.Sprintf("%%.%df", decimals), v)
}

func count(n int) string         { return number(float64(n)) }
func perSecond(v float64) string { return number(v) + "/s" }
func factor(v float64) string    { return fmt.Sprintf("%.2f×", v) }
func seconds(v float64) string   { return scaled(v*1e6, "µs", "ms", "s") }
func byteSize(v float64) string  { return scaled(v, "B", "KB", "MB", "GB") }

// scaled picks among units that are each a thousand of the one before.
func scaled(v float64, units ...string) string {
	for len(units) > 1 && math.Abs(v) >= 1000 {
		v, units = v/1000, units[1:]
	}
	return number(v) + " " + units[0]
}
