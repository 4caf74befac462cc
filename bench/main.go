// Command bench measures Belfry beside River and bare SQL, on the server that
// DATABASE_URL names, and prints one Markdown table. Run it with "make bench".
// The method of each case is in docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"
)

// caseTimeout ends a case that waits for rows that never come.
const caseTimeout = 4 * time.Minute

type benchCase struct {
	name, summary string
	// compares is set if the case also runs variants other than Belfry.
	compares bool
	run      func(context.Context, *bench) error
}

var cases = []benchCase{
	{"emit", "the time that one emit adds to a transaction", true, emitCase},
	{"bulk", "emitting 1,000 events a call", true, bulkCase},
	{"drain", "a backlog of events with 10 followers each: plain, richly worded, and with checks of access", true, drainCase},
	{"tenants", "the same backlog, in a tenant that has set defaults", false, tenantsCase},
	{"fanout", "one event with 100,000 and with 1,000,000 followers", true, fanOutCase},
	{"group", "one event to a group of 1,000,000", true, groupCase},
	{"latency", "from the commit to the inbox", true, latencyCase},
	{"idle", "queries when there is nothing to do", true, idleCase},
	{"inbox", "reading and marking, at 100,000 and at 10 million rows", false, inboxCase},
	{"access", "the inbox's check of access, and a user who has lost 50,000 items", false, accessCase},
	{"pipeline", "from events to an adapter that does nothing", true, pipelineCase},
	{"smtp", "from events to mail that a relay 5 ms away has accepted", true, smtpCase},
	{"webpush", "from events to pushes that a service on loopback has accepted", true, webPushCase},
	{"concurrency", "an adapter that takes 100 ms", false, concurrencyCase},
	{"digests", "100,000 daily digests that fall due together", false, digestsCase},
	{"reminders", "fresh events beside a million waiting reminders", false, remindersCase},
	{"fairness", "one tenant's event beside another's backlog of a million", false, fairnessCase},
	{"urgent", "a required message, and a small tenant's, behind backlogs of mail", false, urgentCase},
	{"retract", "cancelling and retracting 500,000 items in the caller's transaction", false, retractCase},
	{"erase", "erasing users in a tenant of a million events", false, eraseCase},
	{"outage", "3,000 messages through a three-hour outage", false, outageCase},
	{"upgrade", "migrating 10 million inbox rows while release 1 emits", false, upgradeCase},
	{"storage", "the bytes kept for each recipient", false, storageCase},
	{"commands", "every command, on awkward data at two sizes", false, commandsCase},
	{"inputs", "awkward inputs at two sizes", false, inputsCase},
	{"streams", "10,000 open streams", false, streamsCase},
	{"counts", "the database's time for 1,000 open streams", false, countsCase},
}

// bench is the flags, and the results so far.
type bench struct {
	runs       int
	quick      bool
	only       string
	eventsFile string
	river      riverTuning // what is set here replaces each case's own

	current string // the case that is running
	rows    []row
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	run := runCases
	if os.Getenv(childRoleVariable) != "" {
		run = runChild
	}
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func runCases(ctx context.Context) error {
	var b bench
	names := flag.String("case", "", "run only these cases, separated by commas")
	list := flag.Bool("list", false, "list the cases")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.IntVar(&b.runs, "runs", 3, "how many runs each median is of")
	flag.BoolVar(&b.quick, "quick", false, "use a tenth of each size, for a fast look")
	flag.StringVar(&b.only, "only", "", "run only this `variant`: "+strings.Join(variantNames, ", "))
	flag.StringVar(&b.eventsFile, "events", "", "a JSON Lines `file` of envelopes for the inputs case")
	b.river.addFlags()
	flag.Parse()

	if *list {
		for _, c := range cases {
			fmt.Printf("%-12s %s\n", c.name, c.summary)
		}
		return nil
	}
	chosen, err := b.choose(*names)
	if err != nil {
		return err
	}
	machine, err := describeMachine(ctx)
	if err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	for _, c := range chosen {
		if ctx.Err() == nil {
			err = errors.Join(err, b.runCase(ctx, c))
		}
	}
	b.print(machine)
	return errors.Join(err, ctx.Err())
}

// choose checks the flags, and returns the cases that they ask for.
func (b *bench) choose(names string) ([]benchCase, error) {
	switch {
	case flag.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; separate cases with commas", flag.Arg(0))
	case b.runs < 1:
		return nil, errors.New("-runs must be at least 1")
	case b.only != "" && !slices.Contains(variantNames, b.only):
		return nil, fmt.Errorf("-only must be one of %s", strings.Join(variantNames, ", "))
	}
	var chosen []benchCase
	for name := range strings.SplitSeq(names, ",") {
		before := len(chosen)
		for _, c := range cases {
			if names == "" || c.name == name {
				chosen = append(chosen, c)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no case %q; -list names them", name)
		}
	}
	return slices.DeleteFunc(chosen, func(c benchCase) bool { return !c.compares && !b.wants(belfryVariant) }), nil
}

// runCase files a failure in the table too, so that the other cases still count.
func (b *bench) runCase(ctx context.Context, c benchCase) error {
	ctx, cancel := context.WithTimeout(ctx, caseTimeout*time.Duration(max(b.runs/3, 1)))
	defer cancel()
	b.current = c.name
	b.progress("%s", c.summary)
	started := time.Now()
	if err := c.run(ctx, b); err != nil {
		b.progress("failed: %v", err)
		b.add(row{measure: "the case did not finish", must: verdict{"no error", missed}})
		return fmt.Errorf("%s: %w", c.name, err)
	}
	b.progress("done in %.0f s", time.Since(started).Seconds())
	return nil
}

func (b *bench) progress(format string, args ...any) {
	log.Printf("%s: %s", b.current, fmt.Sprintf(format, args...))
}

func logFrom(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// size is n, or a tenth of it with -quick.
func (b *bench) size(n int) int {
	if b.quick {
		return max(n/10, 1)
	}
	return n
}

// wants also takes a form of a variant, such as "river, joined".
func (b *bench) wants(variant string) bool {
	return b.only == "" || strings.HasPrefix(variant, b.only)
}
