package commands_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestExportNotificationUser(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, ids []string) ([]string, error) {
			if source.ID == "secret" {
				return nil, nil
			}
			return ids, nil
		}
	})

	t.Run("returns choices, caused events and received events, page by page", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("project", "7", "bob")
		testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"})
		h.Log(testhost.Raw(`{"actor":{"id":"bob"},"data":{"title":"caused"}}`))
		h.Notify("cy", "another's")
		h.Notify("bob", "received")

		in := contract.ExportUserInput{UserID: "bob", Page: contract.Page{Limit: 1}}
		first := testhost.Call(h, h.System(), h.ExportNotificationUser, in)
		testhost.Equal(t, first.Preferences.TimeZone, "Asia/Tokyo")
		testhost.Equal(t, first.Subscriptions, h.Subscriptions("bob"))
		testhost.Equal(t, first.Items[0].Title, "received")
		testhost.Equal(t, first.Items[0].Recipient.Deliveries[0].Status, contract.DeliverySent)

		in.Cursor = first.NextCursor
		second := testhost.Call(h, h.System(), h.ExportNotificationUser, in)
		testhost.Equal(t, []any{second.Items[0].Title, second.Items[0].Caused, second.NextCursor}, []any{"caused", true, ""})
	})

	t.Run("leaves out the text of what the user may not read", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "secret")
		item := testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob"}).Items[0]
		testhost.Equal(t, []any{item.Title, item.SourceID, item.EventType, item.Recipient.Code}, []any{"", "", "", contract.CodeNoAccess})
	})

	t.Run("takes as many statements for a thousand items as for one", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", testhost.Numbered("news", 1000)...)
		h.Notify("cy", "one")
		var statements statementLog
		traced := testdb.Pool(t, h.DB.URL, func(c *pgxpool.Config) { c.ConnConfig.Tracer = &statements })
		cost := func(userID string, items int) int {
			statements = nil
			export, err := h.ExportNotificationUser(h.System(), traced, contract.ExportUserInput{UserID: userID})
			h.Check(err)
			testhost.Equal(t, len(export.Items), items)
			return len(statements)
		}
		testhost.Equal(t, cost("bob", 1000), cost("cy", 1))
	})

	t.Run("refuses bad input", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "one", "two")
		bobs := testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob", Page: contract.Page{Limit: 1}}).NextCursor
		testhost.Refuses(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{}, contract.CodeMissingRequiredField, "userId")
		testhost.Refuses(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "cy", Page: contract.Page{Cursor: bobs}}, contract.CodeInvalidField, "cursor")
	})
}
