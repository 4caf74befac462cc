package commands_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationSubscriptions(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	shared.Follow("task", "2", "bob")
	shared.Follow("task", "1", "ada")
	shared.Follow("project", "9", "bob")
	shared.Mute("task", "10", "bob")

	t.Run("lists what the caller follows or has muted, by type and then id", func(t *testing.T) {
		var got []string
		for _, s := range shared.In(t).Subscriptions("bob") {
			got = append(got, fmt.Sprintf("%s %s follows=%t muted=%t", s.SourceType, s.SourceID, !s.SubscribedAt.IsZero(), s.Muted))
		}
		testhost.Equal(t, got, []string{"project 9 follows=true muted=false", "task 10 follows=false muted=true", "task 2 follows=true muted=false"})
	})

	t.Run("pages across source types", func(t *testing.T) {
		h := shared.In(t)
		in := contract.ListSubscriptionsInput{Page: contract.Page{Limit: 1}}
		for _, want := range h.Subscriptions("bob") {
			page := testhost.Call(h, h.As("bob"), h.ListNotificationSubscriptions, in)
			testhost.Equal(t, page.Items, []contract.Subscription{want})
			in.Cursor = page.NextCursor
		}
		testhost.Equal(t, in.Cursor, "")
	})

	t.Run("names the sources that the caller may read, and no others", func(t *testing.T) {
		var tasks testhost.Records
		h := testhost.New(t, tasks.AsPart("task"))
		for _, id := range []string{"lost", "open"} {
			h.Follow("task", id, "bob")
		}
		tasks.Deny("bob", "lost")
		list := h.Subscriptions("bob")
		testhost.Equal(t, []string{list[0].Name, list[0].URL, list[1].Name, list[1].URL}, []string{"", "", "Record open", "/records/open"})
		tasks.Break("open")
		broken := testhost.Call(h, h.As("bob"), h.ListNotificationSubscriptions, contract.ListSubscriptionsInput{})
		testhost.Equal(t, []any{len(broken.Items), broken.Items[1].Name, broken.Incomplete}, []any{2, "", true})
	})

	t.Run("puts a record's link below its tenant's application", func(t *testing.T) {
		var tasks testhost.Records
		h := testhost.New(t, tasks.AsPart("task"), func(c *belfry.Config) {
			c.MultiTenant, c.AppURL = true, "https://example.com/app"
			c.Tenant = func(_ context.Context, id string) (belfry.Tenant, error) {
				return map[string]belfry.Tenant{"acme": {AppURL: "https://example.com/acme"}}[id], nil
			}
		})
		tasks.Deny("bob", "lost")
		for id, want := range map[string]string{"acme": "https://example.com/acme/records/open", "zeta": "https://example.com/app/records/open"} {
			tenant := h.Tenant(id)
			tenant.Follow("task", "lost", "bob")
			tenant.Follow("task", "open", "bob")
			list := tenant.Subscriptions("bob")
			testhost.Equal(t, []string{list[0].URL, list[1].URL}, []string{"", want})
		}
	})
}
