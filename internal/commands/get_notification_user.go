package commands

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (h *Handlers) getNotificationUser(ctx context.Context, c caller, in contract.GetUserInput) (out contract.UserInfo, err error) {
	if err := input.Required("userId", in.UserID); err != nil {
		return out, err
	}
	user := c.as(in.UserID)
	if in.SourceType != "" || in.SourceID != "" {
		if out.Source, err = h.standingOf(ctx, user, contract.Source{Type: in.SourceType, ID: in.SourceID}); err != nil {
			return out, err
		}
	}
	follows, err := h.listNotificationSubscriptions(ctx, user, contract.ListSubscriptionsInput{Page: in.Page})
	if err != nil {
		return out, err
	}
	out.Subscriptions, out.NextCursor = follows.Items, follows.NextCursor
	if out.Preferences, err = h.getNotificationPreferences(ctx, user, contract.GetPreferencesInput{}); err != nil {
		return out, err
	}
	devices, err := h.listNotificationDevices(ctx, user, contract.ListDevicesInput{})
	if out.Devices = devices.Items; err != nil {
		return out, err
	}
	var answered bool
	if out.Suppressions, answered, err = h.suppressionsOfUser(ctx, user); err != nil {
		return out, err
	}
	out.Incomplete = follows.Incomplete || !answered || out.Source != nil && out.Source.MayRead == nil && h.Host.CheckReaders(in.SourceType) == nil
	out.Known, err = c.KnowsUser(ctx, db.KnowsUserParams{TenantID: c.tenant, UserID: in.UserID})
	return out, err
}

func (h *Handlers) standingOf(ctx context.Context, user caller, source contract.Source) (*contract.SourceStanding, error) {
	if err := cmp.Or(input.Required("sourceType", source.Type), input.Required("sourceId", source.ID)); err != nil {
		return nil, err
	}
	state, err := h.getNotificationSubscription(ctx, user, contract.OwnSubscriptionInput{SourceType: source.Type, SourceID: source.ID})
	if err != nil {
		return nil, err
	}
	standing, v := contract.SourceStanding{SubscriptionState: state}, h.visibilityFor(user)
	v.ask(ctx, []contract.Source{source})
	mayRead, answered := v.answers[source]
	if answered {
		standing.MayRead = &mayRead
	}
	var sentence string
	switch {
	case answered && !mayRead:
		sentence = "The application says that %s may not read this %s, so they are not told of it."
	case state.Muted:
		sentence = "%s has muted this %s, so they hear of it only when an event names them."
	case state.Subscribed:
		sentence = "%s follows this %s."
	default:
		sentence = "%s does not follow this %s, so they hear of it only when an event names them, or if they follow something that it belongs to."
	}
	standing.Explanation = fmt.Sprintf(sentence, user.user, source.Type)
	return &standing, nil
}
