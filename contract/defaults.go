package contract

// DefaultChoice is a tenant's default for one category on one channel.
type DefaultChoice struct {
	// A category's key, or "*". Off for "*" is off for every category that has no lock of its own.
	Category string `json:"category"`
	Channel  string `json:"channel"`
	Enabled  bool   `json:"enabled"`
	// Whether it holds whatever users choose. Their choices return when it is unlocked.
	Locked bool `json:"locked,omitzero"`
}

// SetDefaultsInput changes the defaults of the caller's tenant. What it leaves out stays.
type SetDefaultsInput struct {
	// Choices to forget, with their locks, so that the catalog's default applies again. They go before choices.
	Reset   []Cell          `json:"reset,omitzero"`
	Choices []DefaultChoice `json:"choices,omitzero"`
	Digests []Digest        `json:"digests,omitzero"`
	// An IANA name, for users who have chosen none, and for guests and destinations.
	TimeZone string `json:"timeZone,omitzero" jsonschema:"example=Europe/Zurich"`
	// The language of the result's names. Over HTTP it defaults to Accept-Language.
	Locale string `json:"locale,omitzero"`
}

// GetDefaultsInput asks for the defaults of the caller's tenant.
type GetDefaultsInput struct {
	// The language of the result's names. Over HTTP it defaults to Accept-Language.
	Locale string `json:"locale,omitzero"`
}

// Defaults is what a tenant has set, and what follows from it.
type Defaults struct {
	// What the tenant has set, as setNotificationDefaults takes it.
	Choices  []DefaultChoice `json:"choices"`
	Digests  []Digest        `json:"digests"`
	TimeZone string          `json:"timeZone,omitzero"`
	// Every channel that a category offers, with the tenant's switch for it.
	Channels []ChannelSwitch `json:"channels"`
	// What a user who has chosen nothing gets.
	Categories []CategoryPreference `json:"categories"`
}
