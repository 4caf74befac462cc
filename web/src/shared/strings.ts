/** A text with {placeholders}, or one for each plural form of {count}. */
type Text = string | ({ other: string } & Partial<Record<Intl.LDMLPluralRule, string>>);

/** Every text of the components. */
export const english = {
  loading: "Loading…",
  loadFailed: "This could not be loaded.",
  changeFailed: "That did not work. Please try again.",
  signedOut: "Sign in to see your notifications.",
  reconnecting: "Reconnecting… This may be out of date.",
  retry: "Try again",
  showMore: "Show more",

  notifications: "Notifications",
  bell: "Notifications, {count} unread",
  bellFailed: "Notifications, not connected",
  close: "Close",
  back: "Back to notifications",
  all: "All",
  unread: "Unread",
  snoozed: "Snoozed",
  archived: "Archived",
  "empty.all": "No notifications yet",
  "empty.unread": "You are all caught up",
  "empty.snoozed": "Nothing is snoozed",
  "empty.archived": "Nothing is archived",
  "hint.all": "Updates on what you follow will appear here.",
  "hint.unread": "There is nothing left to read.",
  "hint.snoozed": "What you snooze waits here until it returns.",
  "hint.archived": "What you archive is kept here.",
  markAllRead: "Mark all as read",
  markRead: "Mark as read",
  markUnread: "Mark as unread",
  archive: "Archive",
  unarchive: "Move to inbox",
  details: "Snooze, mute and why you got this",
  updates: { one: "{count} update", other: "{count} updates" },
  snooze: "Snooze",
  unsnooze: "Bring back now",
  snoozedUntil: "Returns {time}",
  forAnHour: "For an hour",
  untilTomorrow: "Until tomorrow",
  untilNextWeek: "Until next week",
  why: "Why you got this",
  reason: "It was sent to you: {reason}.",
  "reason.direct": "It was sent to you directly.",
  "reason.following": "You follow {source}.",
  "reason.following_parent": "You follow something that {source} belongs to.",
  "reason.assigned": "You were assigned.",
  "reason.mentioned": "You were mentioned.",

  source: "{type} {id}",
  follow: "Follow",
  following: "Following",
  mute: "Mute",
  muted: "Muted",
  muteHint: "While it is muted, you hear only of what is addressed to you.",

  preferences: "Preferences",
  saved: "Saved",
  channels: "What reaches you",
  channelsHint: "Choose where each kind of notification goes.",
  noCategories: "There is nothing to choose yet.",
  everything: "All notifications",
  choice: "{category}: {channel}",
  required: "Required",
  digest: "Send",
  digestOf: "When to send {category}",
  digestDay: "Day of the digest of {category}",
  digestTime: "Time of the digest of {category}",
  "frequency.default": "On the app’s schedule",
  "frequency.immediate": "At once",
  "frequency.hourly": "Hourly digest",
  "frequency.daily": "Daily digest",
  "frequency.weekly": "Weekly digest",
  schedule: "When it reaches you",
  scheduleHint: "Messages wait during these times. Your inbox does not.",
  quietHours: "Quiet hours",
  from: "From",
  to: "To",
  sameTimes: "Quiet hours must end at another time than they start.",
  timeZone: "Time zone",
  pause: "Pause",
  pausedUntil: "Paused until {time}",
  resume: "Resume",
  subscriptions: "What you follow",
  noSubscriptions: "You do not follow anything yet.",
} satisfies Record<string, Text>;

/** The keys above, and those for a host's own reasons, channels and source types. */
export type Key = keyof typeof english | `${"reason" | "channel" | "source"}.${string}`;
export type Strings = Partial<Record<Key, Text>>;
export type Values = Record<string, string | number>;

export function fill(text: Text, values: Values, locale?: string): string {
  const form = typeof text === "string" ? text : (text[new Intl.PluralRules(locale).select(Number(values.count))] ?? text.other);
  return form.replace(/\{(\w+)\}/g, (whole, name) => values[name]?.toLocaleString(locale) ?? whole);
}
