package modeltest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
)

const (
	defaultSeeds = "4"
	steps        = 300
	// patience is how long anything may take before it counts as stalled.
	patience = time.Minute
)

// promise is what a failure breaks.
type promise string

const (
	atomicity  promise = "an event exists exactly when its transaction commits"
	delivery   promise = "an event reaches each inbox once, and each address under one message id"
	accounting promise = "what does not arrive has a true reason, and stuck work shows"
	privacy    promise = "nobody is told what they may not read, or what was taken back"
	callers    promise = "nothing aborts or stalls a caller's transaction"
	isolation  promise = "one tenant, user or message never delays, doubles or damages another's"
)

// checks run after every step, in this order.
var checks = []func(*run){
	(*run).collectDrains,
	(*run).checkEvents,
	(*run).checkSends,
	(*run).checkGonePhones,
	(*run).checkErasedMailboxes,
	(*run).checkTraces,
	(*run).checkProgress,
	(*run).checkOneUser,
}

func TestModel(t *testing.T) {
	t.Parallel()
	first, last := seeds(t)
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newRun(t, seed)
			for r.steps < steps {
				r.step(r.pickAction())
			}
			r.settle()
		})
	}
}

// seeds reads MODEL_SEEDS, which is a count or a range such as 10-20.
func seeds(t *testing.T) (first, last uint64) {
	t.Helper()
	from, to, isRange := strings.Cut(cmp.Or(os.Getenv("MODEL_SEEDS"), defaultSeeds), "-")
	if !isRange {
		from, to = "1", from
	}
	first, firstErr := strconv.ParseUint(from, 10, 32)
	last, lastErr := strconv.ParseUint(to, 10, 32)
	if firstErr != nil || lastErr != nil || first > last {
		t.Fatal("MODEL_SEEDS must be a count, or a range such as 10-20")
	}
	return first, last
}

// run is one history. Only the test's goroutine uses it, apart from world and service.
type run struct {
	t       *testing.T
	seed    uint64
	rand    *rand.Rand
	steps   int
	history []string

	world   *world
	service *service
	clock   clock
	hidden  map[hiding]time.Time
	// pool serves callers, users and the checks. The executors have another.
	pool                   *pgxpool.Pool
	current, narrow, older *process
	goroutines             sync.WaitGroup

	// focus is what the latest event or held send is about. Most actions aim at it, so that they collide.
	focus target
	// pinned makes all of them do so.
	pinned bool
	// cell is that of the latest choice or default.
	cell contract.Cell

	open    []*transaction
	waiting []*userCall
	// drains holds those that were running at any time in this step, and sends the calls that they made.
	drains []*drain
	sends  []*send
}

func (r *run) step(act func(*run)) {
	r.steps++
	act(r)
	for _, check := range checks {
		check(r)
	}
	r.forgetDrains()
}

func (r *run) logf(format string, args ...any) {
	r.history = append(r.history, fmt.Sprintf("%4d  ", r.world.latest())+fmt.Sprintf(format, args...))
}

func (r *run) failf(broken promise, format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("the history, with the number of each state:\n%s\n\nseed %d broke the promise that %s:\n%s\nto repeat it, set MODEL_SEEDS=%[2]d-%[2]d",
		strings.Join(r.history, "\n"), r.seed, broken, fmt.Sprintf(format, args...))
}

func (r *run) must(err error) {
	r.t.Helper()
	if err != nil {
		r.failf(isolation, "a call failed: %v", err)
	}
}

func (r *run) chance(percent int) bool { return r.rand.IntN(100) < percent }

func pick[T any](r *run, from ...T) T { return from[r.rand.IntN(len(from))] }
