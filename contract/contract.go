// Package contract holds what crosses Belfry's boundary: the input and result
// of every command, the error codes, the scopes and the limits. The JSON
// Schemas in [Schemas] are generated from these types and their comments.
package contract

import "embed"

// Schemas holds the published JSON Schemas, below "schemas/".
//
//go:embed schemas
var Schemas embed.FS

// OpenAPI describes the HTTP routes, in OpenAPI 3.1.
//
//go:embed openapi.json
var OpenAPI string

// The scopes that a principal can hold. Each command needs exactly one.
const (
	// ScopeIngest is for the application itself: it logs events and manages anyone's subscriptions.
	ScopeIngest = "ingest"
	// ScopeSubscriptionSelf lets a user follow and mute sources.
	ScopeSubscriptionSelf = "subscriptionSelf"
	// ScopeInboxSelf lets a user read and mark their own inbox.
	ScopeInboxSelf = "inboxSelf"
	// ScopePreferenceSelf lets a user read and change their own preferences.
	ScopePreferenceSelf = "preferenceSelf"
	// ScopeTenantAdmin lets a customer's administrator set the defaults of their tenant's users. It sees no event.
	ScopeTenantAdmin = "tenantAdmin"
	// ScopeOperate lets an operator see and replay everything in a tenant.
	ScopeOperate = "operate"
)

// UserScopes returns the scopes that a signed-in user should hold.
func UserScopes() []string {
	return []string{ScopeSubscriptionSelf, ScopeInboxSelf, ScopePreferenceSelf}
}

// Input past one of these limits is refused with [CodeLimitExceeded].
const (
	// MaxPayloadBytes bounds one payload, as it is sent.
	MaxPayloadBytes = 1 << 20
	// MaxNesting bounds the depth of objects and arrays in a payload.
	MaxNesting = 64
	// MaxRecipients bounds the hinted recipients of one event.
	MaxRecipients = 10_000
	// MaxGroups bounds the groups of one event.
	MaxGroups = 100
	// MaxGuests bounds the guests of one event.
	MaxGuests = 1_000
	// MaxParents bounds the parents of one event.
	MaxParents = 32
	// MaxDestinations bounds the destinations of one event.
	MaxDestinations = 100
	// MaxIDBytes bounds each id, type, reason and address.
	MaxIDBytes = 255
	// MaxBatchRows bounds the events, subscriptions or ids of one call.
	MaxBatchRows = 10_000
	// MaxBatchBytes bounds the payloads of one call, taken together.
	MaxBatchBytes = 64 << 20
	// MaxBodyBytes bounds the body of an HTTP request.
	MaxBodyBytes = 1 << 20
	// MaxIngestBodyBytes takes its place for the commands of [ScopeIngest].
	MaxIngestBodyBytes = 80 << 20
	// MaxSubscriptions bounds the sources that a user can follow or mute by
	// themselves. The application can still subscribe them to more.
	MaxSubscriptions = 100_000
	// MaxStreams bounds the streams that one user has open on one process.
	MaxStreams = 100
	// MaxPageSize bounds a list's limit.
	MaxPageSize = 1_000
)

// DefaultPageSize is the limit of a list that names none.
const DefaultPageSize = 50

// Page asks for one part of a list.
type Page struct {
	// The most items to return: 50 unless set, 1,000 at most.
	Limit int `json:"limit,omitzero" jsonschema:"minimum=0,maximum=1000"`
	// The nextCursor of the page before. Leave it out for the first page.
	Cursor string `json:"cursor,omitzero"`
}

// Empty is the input or result of a command that has none.
type Empty struct{}

// Me is whom the host takes a request to be from. It is the answer of GET /v1/me.
type Me struct {
	UserID   string `json:"userId"`
	TenantID string `json:"tenantId"`
}
