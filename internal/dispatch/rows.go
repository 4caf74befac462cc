package dispatch

import (
	"cmp"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/executor"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/render"
	"github.com/belfry/belfry/internal/wake"
)

// rows is all that one transaction writes.
type rows struct {
	contents      []db.InsertContentsParams
	notifications []db.InsertNotificationsParams
	deliveries    []db.InsertDeliveriesParams
	unroutable    []db.InsertMessagesParams
	released      db.ReleaseEventsParams
	inboxes       wake.Changed
}

func (r *run) rowsFor(b *batch, events []*event) *rows {
	candidates := 0
	for _, e := range events {
		candidates += len(e.candidates)
	}
	out := &rows{notifications: make([]db.InsertNotificationsParams, 0, candidates)}
	for _, e := range events {
		if !e.going() {
			out.release(e, *e.setback, e.ResumeAfter)
			continue
		}
		if e.isFirstChunk() {
			out.addContent(e)
			for _, destination := range e.destinations {
				out.addDestination(e, destination, r.Deliverer.Has(destination.Channel))
			}
		}
		sourceKey := policy.SourceKey(e.sources[0])
		for _, c := range e.candidates {
			out.addCandidate(e, sourceKey, c, b.settings.Of(e.TenantID, c.UserID))
		}
		if e.more {
			out.release(e, setback{status: contract.EventPending}, e.candidates[len(e.candidates)-1].UserID)
		}
	}
	return out
}

func (out *rows) addContent(e *event) {
	content := db.InsertContentsParams{TenantID: e.TenantID, EventID: e.ID, Audience: int16(e.kind.Audience), Texts: e.texts}
	if actor := e.payload.Actor; actor != nil {
		content.ActorID, content.ActorName = actor.ID, render.Clip(actor.Name, contract.MaxIDBytes)
	}
	out.contents = append(out.contents, content)
}

// addCandidate writes a notification even for one who is not told, so that the trace can say why.
func (out *rows) addCandidate(e *event, sourceKey int64, c policy.Candidate, settings *policy.Settings) {
	if c.Withheld == "" && !e.access.Allows(c.UserID) {
		c.Withheld = contract.CodeNoAccess
	}
	category := e.kind.CategoryFor(c.Reason)
	notification := db.InsertNotificationsParams{
		TenantID: e.TenantID, EventID: e.ID, UserID: c.UserID, ArrivedAt: e.HappenedAt, SourceKey: sourceKey,
		Category: category.Key, Reason: c.Reason, Code: string(cmp.Or(c.Withheld, settings.Blocks(category, catalog.Inbox))),
	}
	if notification.Code == "" {
		out.inboxes.Add(e.TenantID, c.UserID)
	} else {
		notification.State = int16(policy.Withheld)
	}
	out.notifications = append(out.notifications, notification)
	if c.Withheld != "" {
		return
	}

	for _, channel := range category.Offered {
		if channel == catalog.Inbox {
			continue
		}
		delivery := db.InsertDeliveriesParams{
			TenantID: e.TenantID, EventID: e.ID, UserID: c.UserID, Channel: channel,
			Category: category.Key, Reason: c.Reason, Hinted: c.Hinted, QueuedAt: e.Now, Status: deliver.Waiting,
		}
		switch code := settings.Blocks(category, channel); code {
		case contract.CodeChannelOff:
			continue // nobody asked for it, so there is nothing to explain
		case "":
			if slot := settings.Schedule(category, channel, e.Now, e.Now); !slot.Immediate(e.Now) {
				delivery.DueAt, delivery.GroupKey = new(slot.Due), slot.Group
			}
		default:
			delivery.Status, delivery.Code = string(contract.DeliverySuppressed), string(code)
		}
		out.deliveries = append(out.deliveries, delivery)
	}
}

// addDestination files an unknown channel as a failed message, which operators see and can replay.
func (out *rows) addDestination(e *event, d contract.Destination, known bool) {
	delivery := db.InsertDeliveriesParams{
		TenantID: e.TenantID, EventID: e.ID, Channel: d.Channel, Address: d.Address, QueuedAt: e.Now, Status: deliver.Waiting,
	}
	if !known {
		delivery.Status, delivery.MessageID = deliver.Sealed, deliver.NewMessageID(e.Now)
		out.unroutable = append(out.unroutable, db.InsertMessagesParams{
			TenantID: e.TenantID, ID: delivery.MessageID, Channel: d.Channel, Address: d.Address, EventIDs: []int64{e.ID},
			Status: string(contract.DeliveryFailed), ErrorCode: string(contract.CodeChannelNotFound), CreatedAt: e.Now, DueAt: e.Now,
		})
	}
	out.deliveries = append(out.deliveries, delivery)
}

func (out *rows) release(e *event, s setback, resumeAfter string) {
	var message string
	if s.err != nil {
		message = render.Clip(s.err.Error(), executor.MaxErrorBytes)
	}
	p := &out.released
	p.Ctids = append(p.Ctids, e.row)
	p.Statuses, p.DueAts = append(p.Statuses, string(s.status)), append(p.DueAts, cmp.Or(s.dueAt, time.Unix(0, 0)))
	p.Attempts, p.ResumeAfters = append(p.Attempts, e.Attempts), append(p.ResumeAfters, resumeAfter)
	p.ErrorCodes, p.ErrorMessages = append(p.ErrorCodes, string(s.code)), append(p.ErrorMessages, message)
}
