// Package ses turns the bounces and complaints that Amazon SES publishes to SNS into
// suppressions. It is written from Amazon's documentation, and has not met the service.
package ses

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel/internal/feedback"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Config configures the handler.
type Config struct {
	// TopicARNs lists your topics. It is required: SNS signs anybody's messages.
	TopicARNs []string
	// Transport fetches certificates from SNS and confirms subscriptions. It is
	// [http.DefaultTransport] unless set.
	Transport http.RoundTripper
	// TenantID names the tenant whose own account this is. Feedback for any other is ignored.
	TenantID string
	// AllTenants says that the account is yours, and sends for every tenant. With MultiTenant, set this or TenantID.
	AllTenants bool
	// Logger is [slog.Default] unless set.
	Logger *slog.Logger
}

// Module is a *belfry.Module.
type Module = feedback.Module

// New returns the handler for an HTTPS subscription, which it confirms by itself.
// Mount it outside your own authentication.
func New(module Module, db host.DB, config Config) (http.Handler, error) {
	sns, ok := newSNS(config)
	if !ok {
		return nil, errors.New(`ses: Config.TopicARNs must list topics, such as "arn:aws:sns:eu-west-1:123456789012:mail"`)
	}
	proveAndRead := func(r *http.Request, body []byte) ([]feedback.Report, error) {
		message, err := sns.receive(r.Context(), body)
		if err != nil {
			return nil, err
		}
		return read(message), nil
	}
	return feedback.Handler{
		Provider: "ses", Module: module, DB: db, TenantID: config.TenantID, AllTenants: config.AllTenants, Log: config.Logger, Read: proveAndRead,
	}, nil
}

type recipient struct{ EmailAddress, Status string }

// notice is the same from an identity's notifications and from a configuration set.
type notice struct {
	Mail struct {
		Headers []struct{ Name, Value string }
	}
	Bounce struct {
		BounceType, BounceSubType string
		BouncedRecipients         []recipient
	}
	Complaint struct {
		ComplaintFeedbackType, ComplaintSubType string
		ComplainedRecipients                    []recipient
	}
}

// deadSubTypes leaves out the account's own lists, which may hold an address for another tenant's reason.
var deadSubTypes = []string{"General", "NoEmail", "Suppressed"}

func read(message string) (reports []feedback.Report) {
	var n notice
	if json.Unmarshal([]byte(message), &n) != nil {
		return nil // SES tries a new topic with plain text
	}
	var carried string
	for _, header := range n.Mail.Headers {
		if strings.EqualFold(header.Name, reference.Header) {
			carried = header.Value
		}
	}
	for _, r := range n.Bounce.BouncedRecipients {
		if n.Bounce.BounceType == "Permanent" && slices.Contains(deadSubTypes, n.Bounce.BounceSubType) && feedback.MayBeDead(r.Status) {
			reports = append(reports, feedback.Report{Kind: contract.FeedbackBounced, Address: bare(r.EmailAddress), Reference: carried})
		}
	}
	for _, r := range n.Complaint.ComplainedRecipients {
		if n.Complaint.ComplaintFeedbackType != "not-spam" && n.Complaint.ComplaintSubType == "" {
			reports = append(reports, feedback.Report{Kind: contract.FeedbackComplained, Address: bare(r.EmailAddress), Reference: carried})
		}
	}
	return reports
}

// bare drops the name that a receiving server may have left on an address.
func bare(address string) string {
	return strings.TrimSuffix(address[strings.LastIndexByte(address, '<')+1:], ">")
}
