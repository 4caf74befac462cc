package commands_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestMarkAllLeavesUnreadWhatTheListCouldNotShow(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	slow := h.Begin()
	h.Emit(slow, taskChanged("emitted earlier, committed later"))
	h.Notify("bob", "shown")

	// This lock stops the dispatcher after it has written the item, and before it commits.
	gate := h.Begin()
	_, err := gate.Exec(t.Context(), "LOCK belfry.delivery IN SHARE MODE")
	h.Check(err)
	h.Log(testhost.Event("42", "written, but not committed", "bob"))
	emailing := h.Process(2, testhost.WithEmail(catalog.Timing{}))
	var dispatcher errgroup.Group
	dispatcher.Go(func() error { return emailing.Module.Drain(t.Context()) })
	h.AwaitBlocked(1)
	h.Follow("task", "43", "cy") // a later commit, so that the dispatcher's is not the newest

	list := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{})
	h.Check(cmp.Or(gate.Commit(t.Context()), dispatcher.Wait(), slow.Commit(t.Context())))
	h.Notify("bob", "emitted later")

	marked := testhost.Call(h, h.As("bob"), h.MarkAllNotifications, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkRead})
	testhost.Equal(t, []int{len(list.Items), marked.Changed}, []int{1, 1})
	testhost.Equal(t, h.TitlesOf("bob", contract.ListNotificationsInput{State: contract.StateUnread}),
		[]string{"emitted later", "written, but not committed", "emitted earlier, committed later"})
}

func TestPagingThroughUnreadItemsWhileReadingThemSkipsAndRepeatsNone(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	want := h.Notify("bob", testhost.Numbered("t", 25)...) // one batch, so they tie on their time
	slices.Reverse(want)

	var got []string
	for in := (contract.ListNotificationsInput{State: contract.StateUnread, Page: contract.Page{Limit: 4}}); len(got) <= len(want); {
		page := testhost.Call(h, h.As("bob"), h.ListNotifications, in)
		for _, item := range page.Items {
			got = append(got, item.ID)
		}
		h.Mark("bob", contract.MarkRead, got[len(got)-1], got[max(len(got)-3, 0)])
		h.Notify("bob", "arrived after "+strconv.Itoa(len(got)))
		if in.Cursor = page.NextCursor; in.Cursor == "" {
			break
		}
	}
	testhost.Equal(t, got, want)
}

func TestCountsEqualListsWhateverSeveralClientsDo(t *testing.T) {
	t.Parallel()
	h := testhost.New(t).Process(8)
	ctx := h.As("bob")
	h.Notify("bob", testhost.Numbered("t", 10)...)
	stop := h.Start()
	marks := []contract.Mark{"seen", "read", "unread", "unread", "archived", "unarchived"}
	states := []contract.InboxState{"all", "unseen", "unread", "read", "archived"}

	const clients, steps = 4, 40
	var group errgroup.Group
	for client := range uint64(clients) {
		random := rand.New(rand.NewPCG(1, client))
		step := func(title string) error {
			if _, err := h.LogNotificationEvent(h.System(), h.Pool, testhost.Event("42", title, "bob")); err != nil {
				return err
			}
			state, as := states[random.IntN(len(states))], marks[random.IntN(len(marks))]
			list, err := h.ListNotifications(ctx, h.Pool, contract.ListNotificationsInput{State: state})
			if err != nil {
				return err
			}
			if random.IntN(8) == 0 {
				_, err = h.MarkAllNotifications(ctx, h.Pool, contract.MarkAllInput{AsOf: list.AsOf, As: as, State: state})
				return err
			}
			ids := []string{}
			for _, i := range random.Perm(len(list.Items))[:len(list.Items)/3] {
				ids = append(ids, list.Items[i].ID)
			}
			_, err = h.MarkNotifications(ctx, h.Pool, contract.MarkInput{IDs: ids, As: as})
			return err
		}
		group.Go(func() (err error) {
			for i := 0; i < steps && err == nil; i++ {
				err = step(fmt.Sprint(client, i))
			}
			return err
		})
	}
	h.Check(group.Wait())
	stop()
	h.Drain()

	size := make(map[contract.InboxState]int)
	for _, state := range states {
		items := testhost.Call(h, ctx, h.ListNotifications, contract.ListNotificationsInput{State: state, Page: contract.Page{Limit: contract.MaxPageSize}}).Items
		size[state] = len(items)
		if i := slices.IndexFunc(items, func(n contract.Notification) bool { return n.Read && !n.Seen }); i >= 0 {
			t.Errorf("%+v is read but not seen", items[i])
		}
	}
	testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: size["unread"], Unseen: size["unseen"]})
	testhost.Equal(t, size["unread"]+size["read"], size["all"])
	testhost.Equal(t, size["all"]+size["archived"], 10+clients*steps)
}

func TestAnotherUsersIDsAndCursorsShowAndChangeNothing(t *testing.T) {
	t.Parallel()
	owner := testhost.New(t, testhost.MultiTenant).For(t)
	ids := owner.Notify("bob", "one", "two")
	list := testhost.Call(owner, owner.As("bob"), owner.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: 1}})

	for name, c := range map[string]struct{ tenant, user string }{
		"another user": {owner.TenantID, "cy"}, "the same user id in another tenant": {"other", "bob"},
	} {
		t.Run(name, func(t *testing.T) {
			h := owner.In(t).Tenant(c.tenant)
			ctx := h.As(c.user)
			ownID := h.Notify(c.user, "own")[0]
			before := owner.In(t).Rows()

			testhost.Refuses(h, ctx, h.MarkNotifications, contract.MarkInput{IDs: ids, As: contract.MarkRead}, contract.CodeNotFound, "ids[0]")
			testhost.Refuses(h, ctx, h.MarkAllNotifications, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkRead}, contract.CodeInvalidField, "asOf")
			next := contract.ListNotificationsInput{Page: contract.Page{Cursor: list.NextCursor}}
			testhost.Refuses(h, ctx, h.ListNotifications, next, contract.CodeInvalidField, "cursor")
			// An id in the caller's own form, but of the owner's event.
			crafted := strings.Replace(ownID, h.Inbox(c.user)[0].EventID, list.Items[0].EventID, 1)
			testhost.Equal(t, h.Mark(c.user, contract.MarkRead, crafted), 0)

			h.RequireInbox(c.user, "own")
			testhost.Equal(t, owner.In(t).Rows(), before)
		})
	}
}

func TestTheInboxSpeaksTheReadersLanguage(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.WithTypes(catalog.EventType{
		Key: "task.attached", Title: `{{plural .Data.n "one" "# file" "other" "# files"}}`, Body: "Regards",
		Translations: map[string]catalog.Text{
			"de":    {Title: `{{plural .Data.n "one" "# Datei" "other" "# Dateien"}}`, Body: "Grüße"},
			"de-CH": {Body: "Grüsse"},
			"pl":    {Title: `{{plural .Data.n "one" "# plik" "few" "# pliki" "other" "# plików"}}`},
		},
	}))
	for _, n := range []int{5, 22, 1} {
		shared.Log(testhost.Envelope("task.attached", "42", contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"n": n},
		}))
	}
	shared.Drain()

	const english, german = "1 file, 22 files, 5 files: Regards", "1 Datei, 22 Dateien, 5 Dateien: Grüße"
	for _, c := range []struct{ locale, acceptLanguage, want string }{
		{"", "", english},
		{"de-CH", "", "1 Datei, 22 Dateien, 5 Dateien: Grüsse"},
		{"de-AT", "", german},
		{"pl", "", "1 plik, 22 pliki, 5 plików: Regards"},
		{"ja", "", english},
		{"de", "pl", german},
		{"", "de-CH, de;q=0.9", "1 Datei, 22 Dateien, 5 Dateien: Grüsse"},
		{"", "ja, pl;q=0.5, de;q=0.8", german},
		{"", "en-GB, de;q=0.8", english},
		{"", ";;;", english},
	} {
		t.Run(c.locale+" "+c.acceptLanguage, func(t *testing.T) {
			h := shared.In(t)
			request := httptest.NewRequestWithContext(h.As("bob"), http.MethodPost, "/v1/listNotifications", strings.NewReader(`{"locale":"`+c.locale+`"}`))
			request.Header.Set("Accept-Language", c.acceptLanguage)
			response := httptest.NewRecorder()
			h.Handler().ServeHTTP(response, request)
			var list contract.NotificationList
			h.Check(json.Unmarshal(response.Body.Bytes(), &list))
			testhost.Equal(t, len(list.Items), 3)
			testhost.Equal(t, fmt.Sprintf("%s, %s, %s: %s", list.Items[0].Title, list.Items[1].Title, list.Items[2].Title, list.Items[0].Body), c.want)
			if c.acceptLanguage == "" {
				testhost.Equal(t, testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{Locale: c.locale}).Items, list.Items)
			}
		})
	}
}
