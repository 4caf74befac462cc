// Package sendgrid turns SendGrid's signed event webhook into suppressions. It is
// written from SendGrid's documentation, and has not met the service.
package sendgrid

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/channel/internal/feedback"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Config configures the handler.
type Config struct {
	// PublicKey is the webhook's verification key, in base64 as SendGrid shows it. It is required.
	PublicKey string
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
	der, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(config.PublicKey))
	parsed, _ := x509.ParsePKIXPublicKey(der)
	key, ok := parsed.(*ecdsa.PublicKey)
	if !ok {
		return nil, errors.New("sendgrid: Config.PublicKey must be the webhook's verification key, in base64")
	}
	proveAndRead := func(r *http.Request, body []byte) ([]feedback.Report, error) {
		if err := verify(key, r.Header, body); err != nil {
			return nil, err
		}
		return read(body)
	}
	return feedback.Handler{
		Provider: "sendgrid", Module: module, DB: db, TenantID: config.TenantID, AllTenants: config.AllTenants, Log: config.Logger, Read: proveAndRead,
	}, nil
}

func verify(key *ecdsa.PublicKey, header http.Header, body []byte) error {
	timestamp := header.Get("X-Twilio-Email-Event-Webhook-Timestamp")
	signature, _ := base64.StdEncoding.DecodeString(header.Get("X-Twilio-Email-Event-Webhook-Signature"))
	if sum := sha256.Sum256(append([]byte(timestamp), body...)); !ecdsa.VerifyASN1(key, sum[:], signature) {
		return feedback.ErrUnproven
	}
	if seconds, _ := strconv.ParseInt(timestamp, 10, 64); !feedback.Recent(time.Unix(seconds, 0)) {
		return fmt.Errorf("%w: it is too old", feedback.ErrUnproven)
	}
	return nil
}

func read(body []byte) (reports []feedback.Report, _ error) {
	// Each sender's own arguments stand beside SendGrid's fields, with any name and type.
	var events []map[string]any
	if json.Unmarshal(body, &events) != nil {
		return nil, feedback.ErrMalformed
	}
	for _, event := range events {
		field := func(name string) string {
			text, _ := event[name].(string)
			return text
		}
		report := feedback.Report{Address: field("email"), Reference: field(reference.Key)}
		switch {
		case field("event") == "spamreport":
			report.Kind = contract.FeedbackComplained
		case field("event") == "bounce" && field("type") == "bounce" && feedback.MayBeDead(field("status")),
			field("event") == "dropped" && field("reason") == "Invalid":
			report.Kind = contract.FeedbackBounced
		default:
			continue
		}
		reports = append(reports, report)
	}
	return reports, nil
}
