package queue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
)

// maxLines is how many lines share one claim.
const maxLines = 100

// listLasts is how long busy lines are claimed from without looking for others.
const listLasts = 50 * time.Millisecond

// Lanes is some lanes of one queue. Only deliveries and messages have a Channel.
type Lanes struct {
	Queue, Channel string
	Names          []string
}

// Line is one tenant's due work in one lane. Probe says that its channel is held, and a probe is due.
type Line = db.ListDueLinesRow

// Due returns a line of each of these lanes that has work due. It costs one statement.
func Due(ctx context.Context, pool *pgxpool.Pool, lanes ...Lanes) ([]Line, error) {
	return listLines(ctx, pool, "", 1, lanes...)
}

func listLines(ctx context.Context, pool *pgxpool.Pool, fromTenant string, maxTenants int32, lanes ...Lanes) ([]Line, error) {
	list := db.ListDueLinesParams{FromTenant: fromTenant, MaxTenants: maxTenants}
	for _, l := range lanes {
		for _, name := range l.Names {
			list.Queues, list.Channels, list.Lanes = append(list.Queues, l.Queue), append(list.Channels, l.Channel), append(list.Lanes, name)
		}
	}
	ctx, cancel := Detach(ctx)
	defer cancel()
	return db.New(pool).ListDueLines(ctx, list)
}

// Turns shares claims among the lines of some lanes, so that no tenant waits for another's backlog.
type Turns struct {
	Lanes
	// Skip, if set, passes over a tenant whose work could only wait.
	Skip func(tenant string) bool

	mu         sync.Mutex
	fromTenant string // whose turn is next
	claims     int
	// busy is the lines of the last claim, if they were all there were and it was filled.
	busy     []Line
	listedAt time.Time
}

// Take gives claim the lines whose turn it is, at most room of them, and each one's share of
// that room. If claim finds nothing, the next lines have their turn. Claims run one at a time.
func (t *Turns) Take(ctx context.Context, pool *pgxpool.Pool, room int, claim func(lines []Line, share int) (claimed int, err error)) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if busy := t.busy; len(busy) > 0 && len(busy) <= room && time.Since(t.listedAt) < listLasts && !slices.ContainsFunc(busy, t.skips) {
		if found, err := t.claim(busy, room, claim); found || err != nil {
			return found, err
		}
	}
	t.busy, t.listedAt = nil, time.Now()
	t.claims++
	lines, err := t.list(ctx, pool, t.fromTenant)
	if err == nil && t.fromTenant != "" && len(lines) < maxLines { // after the last tenant comes the first
		var first []Line
		first, err = t.list(ctx, pool, "")
		lines = append(lines, slices.DeleteFunc(first, func(l Line) bool { return l.TenantID >= t.fromTenant })...)
	}
	more, listed := len(lines) >= maxLines, len(lines)
	for found := false; err == nil && len(lines) > 0; {
		var turn []Line
		for len(lines) > 0 && len(turn) < room {
			if !t.skips(lines[0]) {
				turn = append(turn, lines[0])
			}
			t.fromTenant, lines = lines[0].TenantID+"\x01", lines[1:] // the next id, since none holds a NUL
		}
		if len(lines) == 0 && !more {
			t.fromTenant = ""
		}
		if len(turn) > 0 {
			found, err = t.claim(turn, room, claim)
			if more || len(turn) < listed {
				t.busy = nil
			}
			if found {
				return true, err
			}
		}
	}
	return false, err
}

func (t *Turns) skips(l Line) bool { return t.Skip != nil && t.Skip(l.TenantID) }

func (t *Turns) claim(lines []Line, room int, claim func([]Line, int) (int, error)) (found bool, err error) {
	share := room / len(lines)
	claimed, err := claim(lines, share)
	if t.busy = nil; claimed >= max(share, 2) {
		t.busy = lines
	}
	return claimed > 0, err
}

// list orders lines by tenant. Within a tenant, each claim starts from another lane.
func (t *Turns) list(ctx context.Context, pool *pgxpool.Pool, fromTenant string) ([]Line, error) {
	lines, err := listLines(ctx, pool, fromTenant, maxLines, t.Lanes)
	first := int(uint32(t.claims)*2654435761>>16) % len(t.Names) // scattered, so that it cannot keep step with the tenants
	place := func(l Line) int { return (slices.Index(t.Names, l.Lane) + first) % len(t.Names) }
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(strings.Compare(a.TenantID, b.TenantID), place(a)-place(b)) })
	return lines[:min(len(lines), maxLines)], err
}

// Columns gives lines as the claims take them.
func Columns(lines []Line, share int) (tenants, lanes []string, shares []int32) {
	for _, l := range lines {
		tenants, lanes, shares = append(tenants, l.TenantID), append(lanes, l.Lane), append(shares, int32(share))
	}
	return tenants, lanes, shares
}
