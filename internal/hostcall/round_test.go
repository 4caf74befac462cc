package hostcall_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/hostcall"
)

func task(id string) contract.Source { return contract.Source{Type: "task", ID: id} }

// resolve returns how long each question took to be handled, by the fake clock of a synctest bubble.
func resolve(t *testing.T, round *hostcall.Round, questions ...*hostcall.Question) []time.Duration {
	t.Helper()
	start, took := time.Now(), slices.Repeat([]time.Duration{-1}, len(questions))
	var slow hostcall.SlowPath
	hostcall.Resolve(t.Context(), round, questions, &slow, func(answered []*hostcall.Question) {
		for _, q := range answered {
			i := slices.Index(questions, q)
			if took[i] >= 0 {
				t.Errorf("question %d was handled twice", i)
			}
			took[i] = time.Since(start)
		}
	})
	slow.Wait()
	if slices.Contains(took, -1) {
		t.Fatalf("a question was never handled: %v", took)
	}
	return took
}

func TestTheHostIsAskedOnceForEachSourceAndTenant(t *testing.T) {
	t.Parallel()
	calls := make(chan string, 10)
	note := func(ctx context.Context, about string, userIDs []string) {
		principal, _ := host.PrincipalFrom(ctx)
		calls <- fmt.Sprint(principal.TenantID, " ", about, " ", userIDs)
	}
	readers := []string{"cy", "ada"}
	round := (&hostcall.Host{
		Access: func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
			note(ctx, source.ID, userIDs)
			return readers, nil
		},
		Directory: func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
			note(ctx, "contacts", userIDs)
			return map[string]channel.Contact{"ada": {Name: "Ada"}}, nil
		},
	}).NewRound()
	round.Readers("acme", task("1"), "bob", "ada")
	round.Contact("acme", "bob")
	access, contacts := round.Readers("acme", task("1"), "cy", "bob"), round.Contact("acme", "ada")
	var unasked *hostcall.Question
	resolve(t, round, access, contacts, round.Readers("other", task("1"), "bob"), unasked)

	got := []string{<-calls, <-calls, <-calls}
	if slices.Sort(got); len(calls) > 0 || !slices.Equal(got, []string{"acme 1 [ada bob cy]", "acme contacts [ada bob]", "other 1 [bob]"}) {
		t.Errorf("the host was asked %q, and %d more", got, len(calls))
	}
	if !access.Allows("ada") || access.Allows("bob") || !access.Allows("cy") || !unasked.Allows("bob") || contacts.Contact("ada").Name != "Ada" {
		t.Error("the answers are not the host's")
	}
	if readers[0] != "cy" {
		t.Error("the host's own slice was sorted")
	}
}

func TestATroubledCallHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name    string
		trouble func() error
		want    string
		after   time.Duration
	}{
		{"an error", func() error { return errors.New("is down") }, "is down", 0},
		{"a panic", func() error { panic("is broken") }, "panic: is broken", 0},
		{"Goexit", func() error { runtime.Goexit(); return nil }, "called runtime.Goexit", 0},
		{"a slow answer", func() error { time.Sleep(3 * time.Second); return nil }, "<nil>", 3 * time.Second},
		{"a hang that ignores its context", func() error { time.Sleep(time.Hour); return nil }, "gave no answer in 10s", 10 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				round := (&hostcall.Host{Access: func(_ context.Context, source contract.Source, userIDs []string) ([]string, error) {
					if source.ID == "sound" {
						return userIDs, nil
					}
					return userIDs, c.trouble()
				}}).NewRound()
				var questions []*hostcall.Question
				for i := range 20 { // more than may run at once
					questions = append(questions, round.Readers("", task(strconv.Itoa(i)), "bob"))
				}
				sound := round.Readers("", task("sound"), "bob")
				took := resolve(t, round, append(questions, sound)...)
				if got := fmt.Sprint(questions[0].Err()); got != c.want || took[0].Truncate(time.Second) != c.after {
					t.Errorf("the troubled call gave %s after %v, want %s after %v", got, took[0], c.want, c.after)
				}
				if sound.Err() != nil || !sound.Allows("bob") || took[20] > 1200*time.Millisecond {
					t.Errorf("the sound call gave %v after %v", sound.Err(), took[20])
				}
				time.Sleep(2 * time.Hour) // the bubble must outlive the calls that hang
			})
		})
	}
}

func TestAPromptHostIsAskedSixteenQuestionsAtATime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var running, most int
		count := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			running += change
			most = max(most, running)
		}
		round := (&hostcall.Host{Access: func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			count(+1)
			defer count(-1)
			time.Sleep(30 * time.Millisecond)
			return userIDs, nil
		}}).NewRound()
		var questions []*hostcall.Question
		for i := range 400 {
			questions = append(questions, round.Readers("", task(strconv.Itoa(i)), "bob"))
		}
		if took := resolve(t, round, questions...); most != 16 || took[0] > 100*time.Millisecond {
			t.Errorf("%d calls ran at once, and the first answer waited %v", most, took[0])
		}
	})
}

func TestAMissingDirectoryIsAnError(t *testing.T) {
	t.Parallel()
	round := new(hostcall.Host).NewRound()
	q := round.Contact("", "bob")
	if resolve(t, round, q); fmt.Sprint(q.Err()) != "is not configured" {
		t.Fatalf("got %v", q.Err())
	}
}

func TestASlowHostIsAskedEverythingButNotAllAtOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var running, most int
		count := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			running += change
			most = max(most, running)
		}
		slow := &hostcall.Host{Access: func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			count(+1)
			defer count(-1)
			time.Sleep(500 * time.Millisecond)
			return userIDs, nil
		}}
		var rounds sync.WaitGroup
		for tenant, within := range []time.Duration{0, 0, 0, 5 * time.Second} {
			rounds.Go(func() {
				round := slow.NewRound()
				round.Within = within
				var questions []*hostcall.Question
				for i := range 500 { // far more than one deadline's worth
					questions = append(questions, round.Readers(strconv.Itoa(tenant), task(strconv.Itoa(i)), "bob"))
				}
				resolve(t, round, questions...)
				if last := questions[499]; within == 0 && !last.Allows("bob") || within > 0 && !errors.Is(last.Err(), hostcall.ErrNotAsked) {
					t.Errorf("within %v, the last question gave %v", within, last.Err())
				}
			})
		}
		if rounds.Wait(); most != 32 {
			t.Errorf("%d calls ran at once, want 32", most)
		}
	})
}

func TestANewRoundDoesNotQueueBehindManySlowOnes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const takes = 50 * time.Millisecond
		slow := &hostcall.Host{Access: func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			time.Sleep(takes)
			return userIDs, nil
		}}
		ask := func(sources int) []time.Duration {
			round := slow.NewRound()
			var questions []*hostcall.Question
			for i := range sources {
				questions = append(questions, round.Readers("", task(strconv.Itoa(i)), "bob"))
			}
			return resolve(t, round, questions...)
		}
		var digests sync.WaitGroup
		for range 200 {
			digests.Go(func() { ask(20) })
		}
		time.Sleep(3 * time.Second)
		if took := ask(1)[0]; took > 2*takes {
			t.Errorf("the answer took %v, want one call's wait and its own", took)
		}
		digests.Wait()
	})
}
