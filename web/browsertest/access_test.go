//go:build browser

package browsertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/contract"
)

const incomplete = "Some of this cannot be shown just now. It will be back shortly."

func TestTheInboxSaysWhenAccessCannotBeChecked(t *testing.T) {
	s := newSite(t)
	s.fill(2)
	s.records.Break("0")
	s.records.Break("1")
	b := browse(t, s.page("bob", inline))
	b.shows(".blank", incomplete)
	b.inspect("incomplete")

	s.Log(contract.Envelope{
		EventType: "account.signed_in", SourceType: "account", SourceID: "bob", Payload: []byte(`{"recipients": [{"userId": "bob"}]}`),
	})
	s.Drain()
	b.shows(".title, .notice", "A new device signed in", incomplete)
	b.click("Mark all as read")
	s.awaitCounts(contract.Counts{Unread: 2, Unseen: 2})

	s.records.Reset()
	b.shows(".title, .notice", "A new device signed in", "Item 1", "Item 0", "")
}

// A stand-in gives twelve empty pages, and then one item on each of two.
func TestTheInboxFollowsTheCursorPastEmptyPages(t *testing.T) {
	s := newSite(t)
	list := func(r *http.Request) contract.NotificationList {
		var in contract.ListNotificationsInput
		_ = json.NewDecoder(r.Body).Decode(&in)
		page, _ := strconv.Atoi(in.Cursor)
		out := contract.NotificationList{Items: []contract.Notification{}}
		if page >= 12 {
			out.Items = []contract.Notification{{ID: in.Cursor, SourceID: in.Cursor, Title: "Page " + in.Cursor, CreatedAt: s.Now()}}
		}
		if page < 13 {
			out.NextCursor = fmt.Sprint(page + 1)
		}
		return out
	}
	s.mux.HandleFunc("/stand-in/v1/listNotifications", func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(list(r)) })
	s.mux.HandleFunc("/stand-in/v1/listNotificationGroups", func(w http.ResponseWriter, r *http.Request) {
		page := list(r)
		out := contract.NotificationGroupList{Items: []contract.NotificationGroup{}, NextCursor: page.NextCursor}
		for _, item := range page.Items {
			out.Items = append(out.Items, contract.NotificationGroup{Latest: item, Count: 1})
		}
		_ = json.NewEncoder(w).Encode(out)
	})
	b := browse(t, "about:blank")
	for _, attribute := range []string{"", "ungrouped"} {
		b.do(chromedp.Navigate(s.page("bob", `<belfry-inbox inline `+attribute+` api="/stand-in"></belfry-inbox>`)))
		b.shows(".title", "Page 12")
		b.click("Show more")
		b.shows(".title, .more", "Page 12", "Page 13")
	}
}
