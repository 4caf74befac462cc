package dispatch

import (
	"cmp"
	"strings"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// rows is all that one transaction writes.
type rows struct {
	contents      db.InsertContentsParams
	notifications db.InsertNotificationsParams
	deliveries    []db.InsertDeliveriesParams
	unroutable    []db.InsertMessagesParams
	released      db.ReleaseEventsParams
	inboxes       queue.Changed
}

func (r *run) rowsFor(events []*event, settings *queue.Settings) *rows {
	out := new(rows)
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
		out.addCandidates(e, settings)
		if e.more {
			out.release(e, setback{status: contract.EventPending}, e.candidates[len(e.candidates)-1].UserID)
		}
	}
	return out
}

func (out *rows) addContent(e *event) {
	actor := *cmp.Or(e.payload.Actor, &contract.Actor{})
	p := &out.contents
	p.TenantIDs, p.EventIDs = append(p.TenantIDs, e.TenantID), append(p.EventIDs, e.ID)
	p.Audiences, p.Texts = append(p.Audiences, int16(e.kind.Audience)), append(p.Texts, e.texts)
	p.ActorIDs, p.ActorNames = append(p.ActorIDs, actor.ID), append(p.ActorNames, content.Clip(actor.Name, contract.MaxIDBytes))
}

// verdict is what a user's notification says. Most users of an event share one.
type verdict struct {
	category *content.Category
	reason   string
	withheld contract.Code
}

// addCandidates writes a notification even for one who is not told, so that the trace can say why.
func (out *rows) addCandidates(e *event, all *queue.Settings) {
	var current verdict
	userIDs := make([]string, 0, len(e.candidates))
	for _, c := range e.candidates {
		if c.Withheld == "" && !e.access.Allows(c.UserID) {
			c.Withheld = contract.CodeNoAccess
		}
		category, settings := e.kind.CategoryFor(c.Reason), all.Of(e.TenantID, c.UserID)
		v := verdict{category, c.Reason, cmp.Or(c.Withheld, settings.Blocks(category, catalog.Inbox))}
		if v != current {
			out.addNotifications(e, current, userIDs)
			current, userIDs = v, userIDs[:0]
		}
		userIDs = append(userIDs, c.UserID)
		if v.withheld == "" {
			out.inboxes.Add(e.TenantID, c.UserID)
		}
		if c.Withheld == "" {
			out.addDeliveries(e, c, category, settings)
		}
	}
	out.addNotifications(e, current, userIDs)
}

func (out *rows) addNotifications(e *event, v verdict, userIDs []string) {
	if len(userIDs) == 0 {
		return
	}
	state := policy.Unseen
	if v.withheld != "" {
		state = policy.Withheld
	}
	p := &out.notifications
	p.TenantIDs, p.EventIDs, p.UserLists = append(p.TenantIDs, e.TenantID), append(p.EventIDs, e.ID), append(p.UserLists, arrayLiteral(userIDs))
	p.ArrivedAts, p.SourceKeys = append(p.ArrivedAts, e.HappenedAt), append(p.SourceKeys, policy.SourceKey(e.sources[0]))
	p.States, p.Codes = append(p.States, int16(state)), append(p.Codes, string(v.withheld))
	p.Categories, p.Reasons = append(p.Categories, v.category.Key), append(p.Reasons, v.reason)
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayLiteral is how a list goes inside an array, since PostgreSQL has no ragged ones.
// It escapes items in place.
func arrayLiteral(items []string) string {
	for i, item := range items {
		items[i] = arrayEscapes.Replace(item)
	}
	return `{"` + strings.Join(items, `","`) + `"}`
}

func (out *rows) addDeliveries(e *event, c policy.Candidate, category *content.Category, settings *policy.Settings) {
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
		message = content.Clip(s.err.Error(), queue.MaxErrorBytes)
	}
	p := &out.released
	p.Ctids = append(p.Ctids, e.row)
	p.Statuses, p.DueAts = append(p.Statuses, string(s.status)), append(p.DueAts, cmp.Or(s.dueAt, time.Unix(0, 0)))
	p.Attempts, p.ResumeAfters = append(p.Attempts, e.Attempts), append(p.ResumeAfters, resumeAfter)
	p.ErrorCodes, p.ErrorMessages = append(p.ErrorCodes, string(s.code)), append(p.ErrorMessages, message)
}
