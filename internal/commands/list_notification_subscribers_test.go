package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationSubscribers(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Follow("task", "42", "cy", "ada", "bob")
	h.Follow("task", "43", "dee")
	h.Mute("task", "42", "bob")
	h.Mute("task", "42", "eve")
	list := func(t *testing.T, page contract.Page) (muted map[string]bool, next string) {
		t.Helper()
		h := h.In(t)
		out := testhost.Call(h, h.System(), h.ListNotificationSubscribers, contract.ListSubscribersInput{SourceType: "task", SourceID: "42", Page: page})
		muted = make(map[string]bool)
		for _, s := range out.Items {
			muted[s.UserID] = s.Muted
		}
		return muted, out.NextCursor
	}

	t.Run("lists followers with their mutes, and nobody who has only muted", func(t *testing.T) {
		got, _ := list(t, contract.Page{})
		testhost.Equal(t, got, map[string]bool{"ada": false, "bob": true, "cy": false})
	})

	t.Run("pages through followers by user id", func(t *testing.T) {
		first, next := list(t, contract.Page{Limit: 2})
		testhost.Equal(t, first, map[string]bool{"ada": false, "bob": true})
		second, next := list(t, contract.Page{Limit: 1, Cursor: next})
		testhost.Equal(t, second, map[string]bool{"cy": false})
		testhost.Equal(t, next, "")
	})

	t.Run("refuses the cursor of another source", func(t *testing.T) {
		_, next := list(t, contract.Page{Limit: 1})
		in := contract.ListSubscribersInput{SourceType: "task", SourceID: "43", Page: contract.Page{Cursor: next}}
		testhost.Refuses(h.In(t), h.System(), h.ListNotificationSubscribers, in, contract.CodeInvalidField, "cursor")
	})
}
