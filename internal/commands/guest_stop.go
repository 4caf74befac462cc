package commands

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

// GuestStop is what the link in a guest's message turns off. It is no command, since a guest is no principal.
type GuestStop struct{ TenantID, Channel, Address, Category string }

// ReadGuestStop returns the category's name for the reader, and whether the guest has stopped it.
func (h *Handlers) ReadGuestStop(ctx context.Context, conn host.DB, s GuestStop) (name string, stopped bool, err error) {
	l, err := h.readerLocale(ctx, "")
	if err != nil {
		return "", false, err
	}
	if name = s.Category; h.Catalog.Category(name) != nil {
		name = locale.Pick(h.Catalog.Category(name).Labels, l).Name
	}
	rows, err := suppressionsOf(ctx, caller{Queries: db.New(conn), tenant: s.TenantID}, s.Address, suppressionPosition{}, maxSuppressionsOfAddress)
	return name, slices.ContainsFunc(rows, func(row db.ListSuppressionsRow) bool { return row.Channel == s.Channel && row.Category == s.Category }), err
}

const maxSuppressionsOfAddress = 1000

// SetGuestStop stops the category, or lets it go again. It lifts no bounce or complaint.
func SetGuestStop(ctx context.Context, conn host.DB, s GuestStop, stopped bool) error {
	q, address := db.New(conn), policy.ComparableAddress(s.Address)
	if !stopped {
		return q.DeleteSuppressions(ctx, db.DeleteSuppressionsParams{TenantID: s.TenantID, Channel: s.Channel, Address: address, Category: s.Category})
	}
	return q.ReportFeedback(ctx, db.ReportFeedbackParams{
		TenantID: s.TenantID, Channel: s.Channel, Address: address, Category: s.Category, Kind: string(contract.FeedbackStopped),
	})
}
