package contract

import "fmt"

// Code says why a command was refused, why work failed, or why somebody was
// not told. Codes are stable; messages are not.
type Code string

// Why a command was refused. A refusal writes nothing and leaves the caller's
// transaction usable.
const (
	CodeMissingRequiredField   Code = "MISSING_REQUIRED_FIELD"
	CodeMissingEntityReference Code = "MISSING_ENTITY_REFERENCE"
	CodeInvalidPayload         Code = "INVALID_PAYLOAD"
	CodeInvalidField           Code = "INVALID_FIELD"
	CodeLimitExceeded          Code = "LIMIT_EXCEEDED"
	CodeUnauthenticated        Code = "UNAUTHENTICATED"
	CodeForbidden              Code = "FORBIDDEN"
	CodeInvalidTenant          Code = "INVALID_TENANT"
	CodeNotFound               Code = "NOT_FOUND"
	CodeMethodNotAllowed       Code = "METHOD_NOT_ALLOWED"
)

// Why an event or a delivery failed, or is being retried.
const (
	CodeCategoryNotFound      Code = "CATEGORY_NOT_FOUND"
	CodeTemplateFailed        Code = "TEMPLATE_FAILED"
	CodeInvalidTime           Code = "INVALID_TIME"
	CodeAccessFailed          Code = "ACCESS_FAILED"
	CodeReadersNotFound       Code = "READERS_NOT_FOUND"
	CodeMembersFailed         Code = "MEMBERS_FAILED"
	CodeDirectoryFailed       Code = "DIRECTORY_FAILED"
	CodeTenantFailed          Code = "TENANT_FAILED"
	CodeChannelNotFound       Code = "CHANNEL_NOT_FOUND"
	CodeSendFailed            Code = "SEND_FAILED"
	CodeSendRejected          Code = "SEND_REJECTED"
	CodeMessageTooLarge       Code = "MESSAGE_TOO_LARGE"
	CodeAddressGone           Code = "ADDRESS_GONE"
	CodePreferencesUnreadable Code = "PREFERENCES_UNREADABLE"
	CodeTimedOut              Code = "TIMED_OUT"
	CodeInternal              Code = "INTERNAL"
)

// Why somebody was not told.
const (
	CodeNotInAudience     Code = "NOT_IN_AUDIENCE"
	CodeIsActor           Code = "IS_ACTOR"
	CodeMuted             Code = "MUTED"
	CodeNoAccess          Code = "NO_ACCESS"
	CodeHidden            Code = "HIDDEN"
	CodeOptedOut          Code = "OPTED_OUT"
	CodeOffForTenant      Code = "OFF_FOR_TENANT"
	CodeChannelOff        Code = "CHANNEL_OFF"
	CodeNoAddress         Code = "NO_ADDRESS"
	CodeAlreadyRead       Code = "ALREADY_READ"
	CodeExpired           Code = "EXPIRED"
	CodeAddressSuppressed Code = "ADDRESS_SUPPRESSED"
	CodeCancelled         Code = "CANCELLED"
	CodeRetracted         Code = "RETRACTED"
)

// Error is a refusal. Find it with [errors.As].
type Error struct {
	Code Code `json:"code"`
	// The place in the input, such as "payload.recipients[2].userId", if one is at fault.
	Field   string `json:"field,omitzero"`
	Message string `json:"message"`
}

// Errorf returns a refusal of field, which may be empty.
func Errorf(code Code, field, format string, args ...any) error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Error gives the code, the field and the message.
func (e *Error) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("%s: %s", e.Code, e.Message)
	}
	return fmt.Sprintf("%s: %s: %s", e.Code, e.Field, e.Message)
}

// Problem is an error as HTTP carries it (RFC 9457).
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Code   Code   `json:"code"`
	// The place in the input, if one is at fault.
	Field string `json:"field,omitzero"`
}
