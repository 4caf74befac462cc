package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// rows is all that one statement writes.
type rows struct {
	db.WriteEventsParams
	further  db.ApplyFurtherReasonsParams
	channels hostcall.Channels
	settings *load.Settings
	inboxes  queue.Changed
}

func (r *run) rowsFor(b *batch, events []*event, settings *load.Settings) *rows {
	out := &rows{channels: r.Channels, settings: settings}
	out.Lease, out.Now = b.lease, events[0].Now
	out.further.Lease, out.further.Unseen = b.lease, int16(policy.Unseen)
	for _, e := range events {
		out.TenantIDs, out.EventIDs = append(out.TenantIDs, e.TenantID), append(out.EventIDs, e.ID)
		out.NextSteps, out.NextUsers = append(out.NextSteps, e.next.step), append(out.NextUsers, e.next.afterUser)
		out.NextCursors, out.GroupReads = append(out.NextCursors, []byte(e.next.cursor)), append(out.GroupReads, e.next.groupReads)
		if e.isFirstChunk() {
			out.addContent(e)
			out.addAddresses(e)
		}
		out.addCandidates(e)
	}
	out.DistinctTenants = queue.Distinct(out.TenantIDs)
	out.Announcement = out.inboxes.Payload()
	return out
}

func (out *rows) addContent(e *event) {
	actor := *cmp.Or(e.payload.Actor, &contract.Actor{})
	out.ContentTenants, out.ContentEvents = append(out.ContentTenants, e.TenantID), append(out.ContentEvents, e.ID)
	out.ContentAudiences, out.ContentTexts = append(out.ContentAudiences, int16(e.kind.Audience)), append(out.ContentTexts, e.texts)
	out.ContentActorIDs = append(out.ContentActorIDs, actor.ID)
	out.ContentActorNames = append(out.ContentActorNames, content.Clip(actor.Name, contract.MaxIDBytes))
	out.ContentSensitive = append(out.ContentSensitive, e.kind.Sensitive)
	out.ContentExpiries = append(out.ContentExpiries, e.kind.ExpiresAt(e.HappenedAt, e.ExpiresAt))
}

// addAddresses adds an event's guests and destinations. An address that is named twice gets it once.
func (out *rows) addAddresses(e *event) {
	seen := make(map[contract.Destination]bool)
	add := func(d delivery) {
		if key := (contract.Destination{Channel: d.channel, Address: policy.ComparableAddress(d.address)}); !seen[key] {
			seen[key], d.status = true, queue.InMessage
			out.addDelivery(e, d)
		}
	}
	for _, g := range e.payload.Guests {
		category := e.kind.CategoryFor(contract.ReasonGuest)
		d := delivery{channel: g.Channel, address: g.Address, category: category.Key, reason: policy.Reason{Name: contract.ReasonGuest}, lane: queue.LaneNew}
		if category.Required {
			d.locked, d.lane = true, queue.LaneUrgent
		}
		add(d)
	}
	for _, d := range e.destinations {
		add(delivery{channel: d.Channel, address: d.Address, lane: queue.LaneNew})
	}
}

// notification is what a user's row says. Most users of an event share one.
type notification struct {
	category *content.Category
	reason   string
	withheld contract.Code
}

// addCandidates writes a notification even for one who is not told, so that the trace can say why.
func (out *rows) addCandidates(e *event) {
	var current notification
	userIDs := make([]string, 0, len(e.candidates))
	for _, c := range e.candidates {
		if c.Withheld == "" && !e.access.Allows(c.UserID) {
			c.Withheld = contract.CodeNoAccess
		}
		settings := out.settings.Of(e.TenantID, c.UserID)
		inbox := settings.Route(e.kind, c, catalog.Inbox)
		n := notification{inbox.Category, inbox.Name, cmp.Or(c.Withheld, inbox.Blocked)}
		if before, reached := e.reached[c.UserID]; !reached {
			if n != current {
				out.addNotifications(e, current, userIDs)
				current, userIDs = n, userIDs[:0]
			}
			userIDs = append(userIDs, c.UserID)
		} else if n.withheld == "" && before.Code != "" {
			out.addFurtherReason(e, c.UserID, catalog.Inbox, inbox)
		}
		if n.withheld == "" {
			out.inboxes.Add(e.TenantID, c.UserID)
		}
		if c.Withheld == "" {
			out.addDeliveries(e, c, settings)
		}
	}
	out.addNotifications(e, current, userIDs)
}

// addFurtherReason is for a channel on which an earlier step's reason did not get past the user's preferences, and this one does.
func (out *rows) addFurtherReason(e *event, userID, channel string, route policy.Route) {
	p := &out.further
	p.TenantIDs, p.EventIDs, p.UserIDs = append(p.TenantIDs, e.TenantID), append(p.EventIDs, e.ID), append(p.UserIDs, userID)
	p.Channels, p.Categories, p.Reasons = append(p.Channels, channel), append(p.Categories, route.Category.Key), append(p.Reasons, route.Name)
}

func (out *rows) addNotifications(e *event, n notification, userIDs []string) {
	if len(userIDs) == 0 {
		return
	}
	state := policy.Unseen
	if n.withheld != "" {
		state = policy.Withheld
	}
	out.NotificationTenants, out.NotificationEvents = append(out.NotificationTenants, e.TenantID), append(out.NotificationEvents, e.ID)
	out.NotificationUsers = append(out.NotificationUsers, queue.ArrayLiteral(userIDs))
	out.NotificationArrivals = append(out.NotificationArrivals, e.HappenedAt)
	out.NotificationSourceKeys = append(out.NotificationSourceKeys, policy.SourceKey(e.sources[0]))
	out.NotificationStates, out.NotificationCodes = append(out.NotificationStates, int16(state)), append(out.NotificationCodes, string(n.withheld))
	out.NotificationCategories, out.NotificationReasons = append(out.NotificationCategories, n.category.Key), append(out.NotificationReasons, n.reason)
}

// delivery is what dispatch has decided for one recipient on one channel. It is
// stored, so that a process with another catalog does not decide otherwise.
type delivery struct {
	reason                             policy.Reason
	userID, channel, address, category string
	locked                             bool
	status, lane, group                string
	wait                               time.Duration
	code                               contract.Code
}

func (out *rows) addDeliveries(e *event, c policy.Candidate, settings *policy.Settings) {
	before := e.reached[c.UserID]
	for _, name := range policy.Channels(e.kind, c) {
		if name == catalog.Inbox || slices.Contains(before.Owed, name) {
			continue
		}
		route := settings.Route(e.kind, c, name)
		if slices.Contains(before.OptedOut, name) {
			if route.Blocked != "" {
				continue
			}
			out.addFurtherReason(e, c.UserID, name, route)
		}
		category := route.Category
		d := delivery{
			userID: c.UserID, reason: route.Reason, channel: name, category: category.Key, locked: policy.Required(category, name),
			status: queue.InMessage, lane: queue.LaneNew, code: route.Blocked,
		}
		switch d.code {
		case contract.CodeChannelOff:
			continue // nobody asked for it, so there is nothing to explain
		case "":
			// A throttle is applied as deliveries are gathered into messages.
			throttled := out.channels[name].Limits.Throttle != (channel.Throttle{}) && !e.kind.Sensitive
			if slot := settings.Schedule(category, name, e.Now, e.Now); !slot.Immediate(e.Now) || throttled {
				d.status, d.lane, d.wait, d.group = string(contract.DeliveryPending), queue.LaneTimed, slot.Due.Sub(e.Now), slot.Group
			}
			if category.Required {
				d.lane = queue.LaneUrgent
			}
		default:
			d.status = string(contract.DeliverySuppressed)
		}
		out.addDelivery(e, d)
	}
}

func (out *rows) addDelivery(e *event, d delivery) {
	var messageID pgtype.UUID
	if d.status == queue.InMessage {
		messageID = queue.NewMessageID(e.Now)
	}
	out.DeliveryTenants, out.DeliveryEvents = append(out.DeliveryTenants, e.TenantID), append(out.DeliveryEvents, e.ID)
	out.DeliveryUsers, out.DeliveryAddresses = append(out.DeliveryUsers, d.userID), append(out.DeliveryAddresses, d.address)
	out.DeliveryChannels, out.DeliveryMessages = append(out.DeliveryChannels, d.channel), append(out.DeliveryMessages, messageID)
	out.DeliveryCategories, out.DeliveryReasons = append(out.DeliveryCategories, d.category), append(out.DeliveryReasons, d.reason.Name)
	out.DeliveryHinted, out.DeliveryLocked = append(out.DeliveryHinted, d.reason.Hinted), append(out.DeliveryLocked, d.locked)
	out.DeliveryStatuses, out.DeliveryCodes = append(out.DeliveryStatuses, d.status), append(out.DeliveryCodes, string(d.code))
	out.DeliveryLanes, out.DeliveryGroups = append(out.DeliveryLanes, d.lane), append(out.DeliveryGroups, d.group)
	out.DeliveryWaits = append(out.DeliveryWaits, d.wait.Microseconds())
}
