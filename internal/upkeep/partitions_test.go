package upkeep_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// The first row of each partition has the same physical address, so only a key tells them apart.
func TestAPartitionedInboxKeepsTenantsApart(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(h *testhost.Host){
		"in a purge": func(h *testhost.Host) { h.Advance(31 * time.Minute) },
		"in a retraction": func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "news"})
		},
		"in an erasure": func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		},
		"in a mark": func(h *testhost.Host) {
			asOf := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{}).AsOf
			testhost.Call(h, h.As("bob"), h.MarkAllNotifications, contract.MarkAllInput{AsOf: asOf, As: contract.MarkArchived})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shared := testhost.New(t, keepAnHour, testhost.MultiTenant)
			testdb.Exec(t, shared.DB.URL,
				"CREATE TABLE belfry.partitioned (LIKE belfry.notification INCLUDING ALL) PARTITION BY LIST (tenant_id)",
				"CREATE TABLE belfry.notification_a PARTITION OF belfry.partitioned FOR VALUES IN ('a')",
				"CREATE TABLE belfry.notification_b PARTITION OF belfry.partitioned FOR VALUES IN ('b')",
				"DROP TABLE belfry.notification",
				"ALTER TABLE belfry.partitioned RENAME TO notification")
			h, other := shared.Tenant("a"), shared.Tenant("b")
			h.Notify("bob", "news")
			h.Advance(30 * time.Minute)
			other.Notify("bob", "news")

			remove(h)
			h.Drain()
			h.RequireInbox("bob")
			other.RequireInbox("bob", "news")
		})
	}
}
