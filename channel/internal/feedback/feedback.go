// Package feedback is what the handlers of the providers' webhooks share: they
// prove and read a request, and this reports what they found.
package feedback

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Module is the part of *belfry.Module that a handler calls.
type Module interface {
	ReportNotificationFeedback(ctx context.Context, db host.DB, in contract.FeedbackInput) (contract.Empty, error)
}

// Report is a bounce or a complaint, with the reference that its message carried.
type Report struct {
	Kind               contract.FeedbackKind
	Address, Reference string
}

// A provider's Read wraps one of these to refuse a request. Any other error asks for a retry.
var (
	ErrUnproven  = errors.New("the request is not proven to come from the provider")
	ErrMalformed = errors.New("the body is not what the provider sends")
)

// maxBody is above SendGrid's batches of 768 KB, the largest of any provider.
const maxBody = 4 << 20

// Handler serves one provider's webhook.
type Handler struct {
	Provider string
	Module   Module
	DB       host.DB
	// TenantID is the one tenant that the provider's account may report for. Without it, AllTenants allows any.
	// A reference proves nothing: whoever can send through the account can write any.
	TenantID   string
	AllTenants bool
	// Log may be nil.
	Log *slog.Logger
	// Read proves a request, and returns what it says. Its error quotes nothing of the request.
	Read func(r *http.Request, body []byte) ([]Report, error)
}

// ServeHTTP answers 200 only once all is recorded, since providers retry on anything else.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "use POST", http.StatusMethodNotAllowed)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, "the body is too large, or was cut off", http.StatusRequestEntityTooLarge)
		return
	}
	log := cmp.Or(h.Log, slog.Default()).With("provider", h.Provider)
	reports, err := h.Read(r, body)
	for _, report := range reports {
		err = cmp.Or(h.record(r.Context(), log, report), err)
	}
	switch {
	case errors.Is(err, ErrUnproven):
		http.Error(w, err.Error(), http.StatusUnauthorized)
	case errors.Is(err, ErrMalformed):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case err != nil:
		log.ErrorContext(r.Context(), "feedback was not recorded", "error", err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	}
}

// record passes over what no retry can mend, such as mail that another program sent from the same account.
func (h Handler) record(ctx context.Context, log *slog.Logger, report Report) error {
	message, ok := reference.Parse(report.Reference)
	if !ok {
		log.WarnContext(ctx, "feedback names no message of Belfry's, and is ignored")
		return nil
	}
	switch {
	case h.TenantID == "" && h.AllTenants, message.TenantID == h.TenantID:
	case h.TenantID == "": // the provider tries again, so nothing is lost while the setting is mended
		return errors.New("the feedback names a tenant, and the handler has neither TenantID nor AllTenants")
	default:
		log.WarnContext(ctx, "feedback names another tenant than its handler's, and is ignored", "tenant", h.TenantID)
		return nil
	}
	ctx = host.WithPrincipal(ctx, host.Principal{TenantID: message.TenantID, Scopes: []string{contract.ScopeIngest}})
	_, err := h.Module.ReportNotificationFeedback(ctx, h.DB, contract.FeedbackInput{
		Channel: message.Channel, Address: report.Address, Kind: report.Kind, MessageID: message.MessageID,
	})
	// A process that lacks the channel is an old one, so the provider should try again.
	if refusal, ok := errors.AsType[*contract.Error](err); ok && refusal.Field != "" && refusal.Field != "channel" {
		log.WarnContext(ctx, "feedback was refused, and is ignored", "code", refusal.Code, "field", refusal.Field)
		return nil
	}
	return err
}

// Recent reports whether a provider may still be retrying what it signed at that time.
func Recent(signed time.Time) bool { return time.Since(signed).Abs() < 72*time.Hour }

// MayBeDead reports whether a bounce's status code, which may be missing, allows that
// the address does not exist. A full mailbox, a large mail, a policy and a fault of the sender say otherwise.
func MayBeDead(status string) bool {
	for _, alive := range []string{"4", "552", "5.1.7", "5.1.8", "5.2.2", "5.2.3", "5.3.", "5.5.1", "5.5.2", "5.5.3", "5.5.4", "5.6.", "5.7."} {
		if strings.HasPrefix(status, alive) {
			return false
		}
	}
	return true
}
