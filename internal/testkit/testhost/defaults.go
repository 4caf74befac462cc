package testhost

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Admin returns a context that holds the scope tenantAdmin.
func (h *Host) Admin() context.Context {
	return host.WithPrincipal(h.T.Context(), host.Principal{TenantID: h.TenantID, Scopes: []string{contract.ScopeTenantAdmin}})
}

// SetDefaults changes the tenant's defaults. It drains nothing.
func (h *Host) SetDefaults(in contract.SetDefaultsInput) contract.Defaults {
	h.T.Helper()
	return Call(h, h.Admin(), h.SetNotificationDefaults, in)
}
