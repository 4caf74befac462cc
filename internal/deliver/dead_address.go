package deliver

import (
	"context"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// dropAddress forgets a device that is gone, and suppresses another address if the adapter has asked for that.
func (w *worker) dropAddress(ctx context.Context, m *message, sendErr error) error {
	q := queue.Quick(w.Pool)
	if m.toDevice() && channel.IsGone(sendErr) {
		return q.ForgetDevice(ctx, db.ForgetDeviceParams{TenantID: m.TenantID, UserID: m.UserID, ID: m.Address, RegisteredAt: m.registeredAt})
	}
	if kind := channel.SuppressKind(sendErr); kind != "" {
		return q.ReportFeedback(ctx, db.ReportFeedbackParams{
			TenantID: m.TenantID, Channel: w.name, Address: m.comparableAddress(), Kind: string(kind), WrittenAt: new(queue.MessageTime(m.ID)),
		})
	}
	return nil
}

// comparableAddress is the message's address as the suppression list has it.
func (m *message) comparableAddress() string {
	return content.Clip(policy.ComparableAddress(m.to), queue.MaxErrorBytes)
}
