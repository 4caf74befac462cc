// Package postmark turns Postmark's bounce and spam complaint webhooks into
// suppressions. It is written from Postmark's documentation, and has not met the service.
package postmark

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/belfry/belfry/channel/internal/feedback"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Config configures the handler.
type Config struct {
	// Password is required, and has at least 16 characters. Postmark signs nothing,
	// so give it to the webhook as Basic authentication, with any username.
	Password string
	// TenantID names the tenant whose own account this is. Feedback for any other is ignored.
	TenantID string
	// AllTenants says that the account is yours, and sends for every tenant. With MultiTenant, set this or TenantID.
	AllTenants bool
	// Logger is [slog.Default] unless set.
	Logger *slog.Logger
}

// Module is a *belfry.Module.
type Module = feedback.Module

// New returns the webhook's handler. Mount it outside your own authentication.
func New(module Module, db host.DB, config Config) (http.Handler, error) {
	if len(config.Password) < 16 {
		return nil, errors.New("postmark: Config.Password must have at least 16 characters")
	}
	want := sha256.Sum256([]byte(config.Password))
	proveAndRead := func(r *http.Request, body []byte) ([]feedback.Report, error) {
		_, password, _ := r.BasicAuth()
		if got := sha256.Sum256([]byte(password)); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return nil, feedback.ErrUnproven
		}
		return read(body)
	}
	return feedback.Handler{
		Provider: "postmark", Module: module, DB: db, TenantID: config.TenantID, AllTenants: config.AllTenants, Log: config.Logger, Read: proveAndRead,
	}, nil
}

var kinds = map[string]contract.FeedbackKind{
	"HardBounce": contract.FeedbackBounced, "BadEmailAddress": contract.FeedbackBounced, "SpamComplaint": contract.FeedbackComplained,
}

func read(body []byte) ([]feedback.Report, error) {
	var record struct {
		Type, Email string
		Metadata    map[string]any
	}
	if json.Unmarshal(body, &record) != nil {
		return nil, feedback.ErrMalformed
	}
	kind, ok := kinds[record.Type]
	if !ok {
		return nil, nil
	}
	return []feedback.Report{{Kind: kind, Address: record.Email, Reference: referenceIn(record.Metadata)}}, nil
}

// referenceIn joins the fields over which the adapter has spread the reference.
func referenceIn(metadata map[string]any) string {
	fields := make(map[string]string)
	for name, value := range metadata { // the names were headers, whose case may change
		fields[strings.ToLower(name)], _ = value.(string)
	}
	parts := make([]string, len(fields))
	for i := range parts {
		parts[i] = fields[reference.Key+strconv.Itoa(i)]
	}
	return strings.Join(parts, "")
}
