package policy_test

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/testkit/testseed"
)

// naiveAudience decides for one user at a time. says holds, for each source, who has muted it (true) or follows it (false).
func naiveAudience(users []string, a policy.Audience, says []map[string]bool) (all []policy.Candidate) {
	for _, user := range slices.Sorted(slices.Values(users)) {
		hint := slices.IndexFunc(a.Hints, func(r contract.Recipient) bool { return r.UserID == user })
		nearest := slices.IndexFunc(says, func(source map[string]bool) bool { _, ok := source[user]; return ok })
		c := policy.Candidate{UserID: user, Reason: policy.Reason{Hinted: hint >= 0}}
		switch {
		case c.Reason.Hinted:
			c.Reason.Name = cmp.Or(a.Hints[hint].Reason, "direct")
		case nearest == 0:
			c.Reason.Name = "following"
		case nearest > 0:
			c.Reason.Name = "following_parent"
		default:
			continue
		}
		switch {
		case user == a.Silent:
			c.Withheld = contract.CodeIsActor
		case slices.Contains(a.RetractedFrom, user):
			c.Withheld = contract.CodeRetracted
		case !c.Reason.Hinted && says[nearest][user]:
			c.Withheld = contract.CodeMuted
		}
		all = append(all, c)
	}
	return all
}

// followersAfter reads as the dispatcher does: the first limit users of each source.
func followersAfter(says []map[string]bool, after string, limit int) []policy.Followers {
	lists := make([]policy.Followers, len(says))
	for i, source := range says {
		for _, user := range slices.Sorted(maps.Keys(source)) {
			if f := &lists[i]; user > after && len(f.UserIDs) < limit {
				f.UserIDs, f.Muted = append(f.UserIDs, user), append(f.Muted, source[user])
			}
		}
	}
	return lists
}

func TestTheAudienceIsTheSameAtAnyChunkSize(t *testing.T) {
	t.Parallel()
	users := []string{"ada", "adam", "bob", "Bob", "cy", "dee", "10", "9", "é", "😀"}
	user := rapid.SampledFrom(users)
	hint := rapid.Custom(func(t *rapid.T) contract.Recipient {
		return contract.Recipient{UserID: user.Draw(t, "user"), Reason: rapid.SampledFrom([]string{"", "assigned", "cc"}).Draw(t, "reason")}
	})
	testseed.Check(t, func(t *rapid.T) {
		says := rapid.SliceOfN(rapid.MapOf(user, rapid.Bool()), 0, 4).Draw(t, "says")
		a := policy.Audience{
			Silent:        rapid.OneOf(rapid.Just(""), user).Draw(t, "actor"),
			Hints:         rapid.SliceOfN(hint, 0, 20).Draw(t, "hints"),
			RetractedFrom: rapid.SliceOfN(user, 0, 2).Draw(t, "retracted"),
		}
		want := naiveAudience(users, a, says)
		for chunk := 1; chunk <= len(users)+1; chunk++ {
			var got []policy.Candidate
			for after := ""; ; after = got[len(got)-1].UserID {
				a.Followers = followersAfter(says, after, chunk+1)
				next, more := a.Next(after, chunk)
				got = append(got, next...)
				if len(next) > chunk || more != (len(got) < len(want)) {
					t.Fatalf("a chunk of %d after %q is %v, with more = %t; want all of %v", chunk, after, next, more, want)
				}
				if !more {
					break
				}
			}
			if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Fatalf("in chunks of %d, got %v, want %v", chunk, got, want)
			}
		}
	})
}

func TestGuarded(t *testing.T) {
	t.Parallel()
	task, project, org := contract.Source{Type: "task"}, contract.Source{Type: "project"}, contract.Source{Type: "org"}
	for _, c := range []struct {
		audience catalog.Audience
		sources  []contract.Source
		want     contract.Source
	}{
		{catalog.SourceReaders, []contract.Source{task, project}, task},
		{catalog.ParentReaders, []contract.Source{task, project, org}, project},
		{catalog.ParentReaders, []contract.Source{task}, task},
	} {
		if got, checked := policy.SourceToCheck(c.audience, c.sources); got != c.want || !checked {
			t.Errorf("audience %d of %v asks about %v (%t), want %v", c.audience, c.sources, got, checked, c.want)
		}
	}
	if _, checked := policy.SourceToCheck(catalog.HintedOnly, []contract.Source{task}); checked {
		t.Error("HintedOnly asks Access")
	}
}
