package teams

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// A workflow posts 25 cards in five minutes. It accepts more, and then drops them.
const (
	defaultPosts = 25
	window       = 5*time.Minute + 20*time.Second // with room for the time that a request takes
)

// pacer remembers the posts of the last window, by workflow.
type pacer struct {
	most int

	mu      sync.Mutex
	posts   map[string][]time.Time // oldest first
	sweptAt time.Time
}

// take counts a post, or else says how long it has to wait.
func (p *pacer) take(workflow string, now time.Time) (wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isOld := func(at time.Time) bool { return now.Sub(at) >= window }
	if isOld(p.sweptAt) {
		maps.DeleteFunc(p.posts, func(_ string, posts []time.Time) bool { return len(posts) == 0 || isOld(posts[len(posts)-1]) })
		p.sweptAt = now
	}
	posts := slices.DeleteFunc(p.posts[workflow], isOld)
	if len(posts) < p.most {
		posts = append(posts, now)
	} else {
		wait = posts[0].Add(window).Sub(now)
	}
	p.posts[workflow] = posts
	return wait
}

// giveBack forgets a post that the workflow refused.
func (p *pacer) giveBack(workflow string, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.posts[workflow], at.Equal); i >= 0 {
		p.posts[workflow] = slices.Delete(p.posts[workflow], i, i+1)
	}
}
