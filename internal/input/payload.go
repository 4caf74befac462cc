package input

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// named is the part of a payload that holds ids.
type named struct {
	Actor      *contract.Actor           `json:"actor"`
	Recipients []contract.Recipient      `json:"recipients"`
	Groups     []contract.RecipientGroup `json:"groups"`
	Guests     []contract.Guest          `json:"guests"`
	Parents    []contract.Source         `json:"parents"`
	Tag        string                    `json:"tag"`
	Moved      bool                      `json:"moved"`
}

// checkPayload checks a canonical payload, and returns its ids, with each parent once.
func checkPayload(payload []byte) (p named, _ error) {
	// A canonical payload repeats no name, so the decoder need not look.
	if err := json.Unmarshal(payload, &p, jsontext.AllowDuplicateNames(true)); err != nil {
		return p, Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	if err := cmp.Or(
		Count("payload.recipients", len(p.Recipients), contract.MaxRecipients),
		Count("payload.groups", len(p.Groups), contract.MaxGroups),
		Count("payload.guests", len(p.Guests), contract.MaxGuests),
		Count("payload.parents", len(p.Parents), contract.MaxParents),
	); err != nil {
		return p, err
	}
	if err := checkSchema(payload); err != nil {
		return p, err
	}
	if refusal, ok := errors.AsType[*contract.Error](p.checkIDs()); ok {
		if refusal.Code != contract.CodeLimitExceeded {
			refusal.Code = contract.CodeInvalidPayload
		}
		return p, refusal
	}
	var parents []contract.Source
	for _, parent := range p.Parents {
		if !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	p.Parents = parents
	return p, nil
}

// checkIDs holds ids to more than a schema can: it counts characters, and allows NUL.
func (p named) checkIDs() (err error) {
	if p.Actor != nil {
		err = Required("payload.actor.id", p.Actor.ID)
	}
	for i := 0; err == nil && i < len(p.Recipients); i++ {
		r := p.Recipients[i]
		err = Item("payload.recipients", i, cmp.Or(Required("userId", r.UserID), Optional("reason", r.Reason)))
	}
	for i := 0; err == nil && i < len(p.Parents); i++ {
		err = Item("payload.parents", i, Source(p.Parents[i].Type, p.Parents[i].ID))
	}
	for i := 0; err == nil && i < len(p.Groups); i++ {
		g := p.Groups[i]
		err = Item("payload.groups", i, cmp.Or(Source(g.SourceType, g.SourceID), Optional("reason", g.Reason)))
	}
	for i := 0; err == nil && i < len(p.Guests); i++ {
		g := p.Guests[i]
		err = Item("payload.guests", i, cmp.Or(Required("channel", g.Channel), Required("address", g.Address), Optional("name", g.Name), Optional("locale", g.Locale)))
	}
	if err == nil && p.Moved && len(p.Parents) == 0 {
		err = contract.Errorf(contract.CodeInvalidPayload, "payload.parents", "must say where the source has moved to")
	}
	return cmp.Or(err, Optional("payload.tag", p.Tag))
}
