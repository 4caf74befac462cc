package erasure_test

import (
	"testing"

	"github.com/belfry/belfry/internal/erasure"
)

func TestTextErasesWholeWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ id, alias, text, want string }{
		{"bob", "Bob Lee", "@bob, Bob Lee's bobsleigh", "@erased-user, erased-user's bobsleigh"},
		{"bob", "", "/users/bob?by=to%20bob", "/users/erased-user?by=to%20erased-user"},
		{"u1", "田中", "田中さんとu12", "erased-userさんとu12"},
		{"u1", "René", "René, Renée", "erased-user, Renée"},
		{"7", "+41791234567", "7 calls from +41791234567", "7 calls from erased-user"},
		{"user", "", "erased-user met user", "erased-user met erased-user"},
	} {
		if got := erasure.NewPerson(c.id, c.alias).Text(c.text); got != c.want {
			t.Errorf("without %q and %q, %q is %q, want %q", c.id, c.alias, c.text, got, c.want)
		}
	}
}
