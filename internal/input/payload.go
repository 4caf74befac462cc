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
	Actor      *contract.Actor      `json:"actor"`
	Recipients []contract.Recipient `json:"recipients"`
	Parents    []contract.Source    `json:"parents"`
}

// checkPayload checks a canonical payload, and returns its distinct parents.
func checkPayload(payload []byte) ([]contract.Source, error) {
	var p named
	// A canonical payload repeats no name, so the decoder need not look.
	if err := json.Unmarshal(payload, &p, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, Refusal(contract.CodeInvalidPayload, "payload", err)
	}
	if err := cmp.Or(
		Count("payload.recipients", len(p.Recipients), contract.MaxRecipients),
		Count("payload.parents", len(p.Parents), contract.MaxParents),
	); err != nil {
		return nil, err
	}
	if err := checkSchema(payload); err != nil {
		return nil, err
	}
	if refusal, ok := errors.AsType[*contract.Error](p.checkIDs()); ok {
		if refusal.Code != contract.CodeLimitExceeded {
			refusal.Code = contract.CodeInvalidPayload
		}
		return nil, refusal
	}
	var parents []contract.Source
	for _, parent := range p.Parents {
		if !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	return parents, nil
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
	return err
}
