package commands

import "github.com/belfry/belfry/contract"

// Table lists every command. The module's methods, the HTTP routes, the
// schemas, OpenAPI and the CLI all come from it.
var Table = []Command{
	row("logNotificationEvent", contract.ScopeIngest, direct, (*Handlers).logNotificationEvent,
		"stores an event for dispatch, or finds that it is a duplicate"),
	row("logNotificationEvents", contract.ScopeIngest, direct, (*Handlers).logNotificationEvents,
		"stores a batch of events, all or none"),
	row("cancelNotificationEvents", contract.ScopeIngest, inTx, (*Handlers).cancelNotificationEvents,
		"stops what has not gone out for a source"),
	row("retractNotifications", contract.ScopeIngest, inTx, (*Handlers).retractNotifications,
		"takes back what was said of a record, from everybody or from one user"),
	row("addNotificationSubscriptions", contract.ScopeIngest, direct, (*Handlers).addNotificationSubscriptions,
		"makes users follow sources, and lifts no mute"),
	row("listNotificationSubscribers", contract.ScopeIngest, direct, (*Handlers).listNotificationSubscribers,
		"lists who follows a source"),

	row("createNotificationSubscription", contract.ScopeSubscriptionSelf, direct, (*Handlers).createNotificationSubscription,
		"makes the caller follow a source"),
	row("getNotificationSubscription", contract.ScopeSubscriptionSelf, direct, (*Handlers).getNotificationSubscription,
		"says whether the caller follows a source, and whether they have muted it"),
	row("deleteNotificationSubscription", contract.ScopeSubscriptionSelf, inTx, (*Handlers).deleteNotificationSubscription,
		"makes the caller stop following a source"),
	row("listNotificationSubscriptions", contract.ScopeSubscriptionSelf, direct, (*Handlers).listNotificationSubscriptions,
		"lists what the caller follows or has muted"),
	row("muteNotificationSource", contract.ScopeSubscriptionSelf, inTx, (*Handlers).muteNotificationSource,
		"mutes a source for the caller, or lifts the mute"),

	row("listNotifications", contract.ScopeInboxSelf, direct, (*Handlers).listNotifications,
		"lists the caller's inbox, newest first"),
	row("listNotificationGroups", contract.ScopeInboxSelf, direct, (*Handlers).listNotificationGroups,
		"lists the caller's inbox with one entry for each source"),
	row("countNotifications", contract.ScopeInboxSelf, direct, (*Handlers).countNotifications,
		"counts the caller's unread and unseen items"),
	row("markNotifications", contract.ScopeInboxSelf, direct, (*Handlers).markNotifications,
		"marks some of the caller's items"),
	row("markAllNotifications", contract.ScopeInboxSelf, direct, (*Handlers).markAllNotifications,
		"marks all that a list could have shown, and nothing that came later"),
	row("snoozeNotification", contract.ScopeInboxSelf, direct, (*Handlers).snoozeNotification,
		"hides one of the caller's items until a given time"),

	row("getNotificationPreferences", contract.ScopePreferenceSelf, direct, (*Handlers).getNotificationPreferences,
		"returns all that the caller's settings page shows"),
	row("setNotificationPreferences", contract.ScopePreferenceSelf, inTx, (*Handlers).setNotificationPreferences,
		"changes the caller's preferences, and keeps what it leaves out"),

	row("getNotificationEvent", contract.ScopeOperate, direct, (*Handlers).getNotificationEvent,
		"explains what became of an event, for each recipient and channel"),
	row("listNotificationEvents", contract.ScopeOperate, direct, (*Handlers).listNotificationEvents,
		"searches the tenant's events, newest first"),
	row("replayNotificationFailures", contract.ScopeOperate, inTx, (*Handlers).replayNotificationFailures,
		"queues failed events and messages again"),
	row("getNotificationStats", contract.ScopeOperate, direct, (*Handlers).getNotificationStats,
		"returns the tenant's backlog, and its traffic over time"),
	row("getNotificationCatalog", contract.ScopeOperate, direct, (*Handlers).getNotificationCatalog,
		"describes the host's categories and event types"),
	row("previewNotification", contract.ScopeOperate, direct, (*Handlers).previewNotification,
		"renders an event type as the inbox and each channel would show it"),
}
