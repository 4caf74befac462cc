package contract

// AllCategories stands for every category in a [Choice]: the switch for a whole channel.
const AllCategories = "*"

// Choice turns one channel on or off for one category.
type Choice struct {
	// A category's key, or "*". Off for "*" silences the channel; on hands it back to the other choices.
	Category string `json:"category"`
	Channel  string `json:"channel"`
	Enabled  bool   `json:"enabled"`
}

// Cell names one choice: a category's key, or "*", and a channel.
type Cell struct {
	Category string `json:"category"`
	Channel  string `json:"channel"`
}

// SettingSource says whose setting is in force.
type SettingSource string

// The sources of a setting.
const (
	FromUser    SettingSource = "user"
	FromTenant  SettingSource = "tenant"
	FromCatalog SettingSource = "catalog"
)

// Frequency is how often a category's messages leave. The inbox never waits.
type Frequency string

// FrequencyDefault follows the tenant's digest, or else the catalog's timing.
const (
	FrequencyDefault   Frequency = "default"
	FrequencyImmediate Frequency = "immediate"
	FrequencyHourly    Frequency = "hourly"
	FrequencyDaily     Frequency = "daily"
	FrequencyWeekly    Frequency = "weekly"
)

// Digest is a schedule for one category.
type Digest struct {
	Category string `json:"category"`
	// One outside channel. Without it, the schedule is for all but immediate channels, such as push and SMS.
	Channel   string    `json:"channel,omitzero"`
	Frequency Frequency `json:"frequency" jsonschema:"enum=default,enum=immediate,enum=hourly,enum=daily,enum=weekly"`
	// The time of day of a daily or weekly digest, in the user's zone: "09:00" unless set.
	At string `json:"at,omitzero" jsonschema:"example=07:30"`
	// The day of a weekly digest: "monday" unless set.
	Weekday string `json:"weekday,omitzero" jsonschema:"example=friday"`
}

// QuietHours is the part of each day, in the user's zone, when messages wait.
type QuietHours struct {
	From string `json:"from,omitzero" jsonschema:"example=22:00"`
	To   string `json:"to,omitzero" jsonschema:"example=07:00"`
}

// SetPreferencesInput changes the caller's preferences. What it leaves out stays.
type SetPreferencesInput struct {
	// Choices to forget, so that the tenant's default or the catalog's applies again. They go before choices.
	Reset   []Cell   `json:"reset,omitzero"`
	Choices []Choice `json:"choices,omitzero"`
	Digests []Digest `json:"digests,omitzero"`
	// An IANA name.
	TimeZone string `json:"timeZone,omitzero" jsonschema:"example=Europe/Zurich"`
	// An empty object ends quiet hours. With one end alone, the other stays.
	QuietHours *QuietHours `json:"quietHours,omitzero"`
	// Turns quiet hours off, or on with the hours that they last had: at first, 22:00 to 07:00.
	QuietHoursEnabled *bool `json:"quietHoursEnabled,omitzero"`
	// Messages wait until this RFC 3339 time. An empty string ends the pause.
	PausedUntil *string `json:"pausedUntil,omitzero" jsonschema:"example=2030-01-01T09:00:00Z"`
	// The language of the result's names. Over HTTP it defaults to Accept-Language.
	Locale string `json:"locale,omitzero"`
}

// GetPreferencesInput asks for the caller's preferences.
type GetPreferencesInput struct {
	// The language of the result's names. Over HTTP it defaults to Accept-Language.
	Locale string `json:"locale,omitzero"`
}

// Preferences is all that a settings page shows.
type Preferences struct {
	// Every channel that a category offers, with the user's switch for it.
	Channels   []ChannelSwitch      `json:"channels"`
	Categories []CategoryPreference `json:"categories"`
	// The channels on which their address has bounced or complained. Only getNotificationPreferences looks.
	SuppressedChannels []string `json:"suppressedChannels,omitzero"`
	// What to call the tenant, if it has a name and has set defaults. Only getNotificationPreferences looks.
	TenantName string `json:"tenantName,omitzero"`
	// Absent until the user sets one; tenantTimeZone applies meanwhile, or else UTC.
	TimeZone       string      `json:"timeZone,omitzero"`
	TenantTimeZone string      `json:"tenantTimeZone,omitzero"`
	QuietHours     *QuietHours `json:"quietHours,omitzero"`
	// The end of the user's latest pause, in RFC 3339. It may have passed.
	PausedUntil string `json:"pausedUntil,omitzero"`
}

// ChannelSwitch is a user's switch for a whole channel.
type ChannelSwitch struct {
	Channel string `json:"channel"`
	Enabled bool   `json:"enabled"`
	// Whether digests skip the channel unless they name it.
	Immediate bool `json:"immediate,omitzero"`
}

// CategoryPreference is one row of a settings page.
type CategoryPreference struct {
	Key         string `json:"key"`
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	// A required category cannot be turned off or made to wait.
	Required bool                `json:"required"`
	Channels []ChannelPreference `json:"channels"`
	// The schedule in force on the channels that have none of their own, and whose it is.
	Digest       Digest        `json:"digest"`
	DigestSource SettingSource `json:"digestSource" jsonschema:"enum=user,enum=tenant,enum=catalog"`
}

// ChannelPreference is one cell of a settings page.
type ChannelPreference struct {
	Channel string `json:"channel"`
	// What is locked, or else the user's choice, or else the tenant's default, or else the catalog's.
	Enabled bool `json:"enabled"`
	// Whether messages go out, once the switch for the whole channel is counted.
	Effective bool `json:"effective"`
	// Whether the user cannot change it.
	Locked bool `json:"locked"`
	// Who decides whether messages go out.
	Source SettingSource `json:"source" jsonschema:"enum=user,enum=tenant,enum=catalog"`
	// Present if the schedule in force is one that names this channel.
	Digest *Digest `json:"digest,omitzero"`
}
