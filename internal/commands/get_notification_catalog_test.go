package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestGetNotificationCatalog(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, func(c *belfry.Config) {
		c.Language = "de"
		c.Catalog = catalog.Catalog{{
			Key: "tasks", Name: "Aufgaben", Description: "Alles dazu", Required: true, Channels: []string{"inbox"}, OptIn: []string{"email"},
			Timing: map[string]catalog.Timing{"email": {Delay: time.Minute, Window: time.Hour, UnlessRead: true}},
			Events: []catalog.EventType{{
				Key: "task.changed", Title: "{{.Data.title}}", Body: "Neu", URL: "/{{.SourceID}}", Translations: map[string]catalog.Text{"fr": {}, "en": {}},
			}},
		}, {Key: "bare"}, {Key: "people", Events: []catalog.EventType{
			{Key: "deleted", Title: "x", Audience: catalog.ParentReaders, CategoryByReason: map[string]string{"mentioned": "bare", "assigned": "tasks"}},
			{Key: "due", Title: "x", Audience: catalog.HintedReaders},
			{Key: "removed", Title: "x", Audience: catalog.HintedOnly},
		}}}
	})
	got := testhost.Call(h, h.System(), h.GetNotificationCatalog, contract.Empty{})

	t.Run("describes a category, its channels and its templates as written", func(t *testing.T) {
		testhost.Equal(t, got.Categories[0], contract.CategoryInfo{
			Key: "tasks", Name: "Aufgaben", Description: "Alles dazu", Required: true,
			Channels: []contract.ChannelInfo{{Channel: "inbox"}, {Channel: "email", OptIn: true, DelaySeconds: 60, WindowSeconds: 3600, UnlessRead: true}},
			Events: []contract.EventTypeInfo{{
				Key: "task.changed", Title: "{{.Data.title}}", Body: "Neu", URL: "/{{.SourceID}}", Locales: []string{"en", "fr"}, Audience: "sourceReaders",
			}},
		})
	})

	t.Run("gives each event type's audience and its categories by reason", func(t *testing.T) {
		testhost.Equal(t, got.Categories[2].Events, []contract.EventTypeInfo{
			{Key: "deleted", Title: "x", Audience: "parentReaders", CategoryByReason: []contract.ReasonCategory{
				{Reason: "assigned", Category: "tasks"}, {Reason: "mentioned", Category: "bare"},
			}},
			{Key: "due", Title: "x", Audience: "hintedReaders"},
			{Key: "removed", Title: "x", Audience: "hintedOnly"},
		})
	})

	t.Run("fills in a category's defaults", func(t *testing.T) {
		testhost.Equal(t, got.Categories[1], contract.CategoryInfo{Key: "bare", Name: "bare", Channels: []contract.ChannelInfo{{Channel: "inbox"}}})
	})

	t.Run("names the adapters and the default language", func(t *testing.T) {
		testhost.Equal(t, got.Channels, []string{"chat", "email"})
		testhost.Equal(t, got.Language, "de")
	})
}
