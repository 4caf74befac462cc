package policy

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/contract"
)

// Settings is all that one user has chosen. It is stored as JSON. The zero
// value is a user who has chosen nothing, in a tenant that has set nothing.
type Settings struct {
	// Tenant is the defaults that lie beneath. It may be nil, and is stored apart.
	Tenant *Defaults `json:"-"`

	Layer
	QuietFrom   TimeOfDay `json:"quietFrom,omitzero"`
	QuietTo     TimeOfDay `json:"quietTo,omitzero"` // equal to QuietFrom for no quiet hours
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// LastQuiet is the start and end that quiet hours had when they were turned off.
	LastQuiet [2]TimeOfDay `json:"lastQuiet,omitzero"`
	// Unsubscribed is the choices that a link has turned off, and that the user has not changed since.
	Unsubscribed Grid[Unsubscription] `json:"unsubscribed,omitempty"`
}

// Defaults is what a tenant has set for its users. It is stored as JSON.
type Defaults struct {
	Layer
	// Locks marks the choices that users cannot override.
	Locks Grid[bool] `json:"locks,omitempty"`
}

// Layer is what a user and a tenant can both set.
type Layer struct {
	// Choices may have the category "*".
	Choices Grid[bool] `json:"choices,omitempty"`
	// WasReset marks the choices that have been handed back.
	WasReset Grid[bool] `json:"wasReset,omitempty"`
	// Cadences is by category, for the digests that name no channel.
	Cadences        map[string]Cadence `json:"cadences,omitempty"`
	ChannelCadences Grid[Cadence]      `json:"channelCadences,omitempty"`
	TimeZone        string             `json:"timeZone,omitzero"`
	// ZoneSince is to the zone what [Cadence.Since] is to a cadence.
	ZoneSince time.Time `json:"zoneSince,omitzero"`
}

// Grid is by category, and then by channel.
type Grid[T any] map[string]map[string]T

func (g *Grid[T]) set(category, channel string, value T) {
	if *g == nil {
		*g = make(Grid[T])
	}
	if (*g)[category] == nil {
		(*g)[category] = make(map[string]T)
	}
	(*g)[category][channel] = value
}

func (g Grid[T]) remove(category, channel string) {
	if delete(g[category], channel); len(g[category]) == 0 {
		delete(g, category)
	}
}

// Cadence is how often a category's messages leave.
type Cadence struct {
	Frequency contract.Frequency `json:"frequency"`
	At        TimeOfDay          `json:"at"`
	Weekday   time.Weekday       `json:"weekday"`
	// Since is when it last changed. What was waiting then
	// leaves at the next of its times, not at once for one that had passed.
	Since time.Time `json:"since,omitzero"`
}

// Decode reverses [Encode].
func Decode[T Settings | Defaults](stored string) (*T, error) {
	var v T
	if err := json.Unmarshal([]byte(stored), &v); err != nil {
		return nil, fmt.Errorf("read stored preferences: %w", err)
	}
	return &v, nil
}

// Encode is how settings and defaults are stored.
func Encode[T Settings | Defaults](v *T) string {
	stored, _ := json.Marshal(v) // cannot fail: Apply lets in only what the catalog names
	return string(stored)
}
