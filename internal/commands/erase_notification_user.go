package commands

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

const maxTerms = 100

func (h *Handlers) eraseNotificationUser(ctx context.Context, c caller, in contract.EraseUserInput) (out contract.EraseUserResult, err error) {
	if err := cmp.Or(input.Required("userId", in.UserID), checkTerms("aliases", in.Aliases), checkTerms("sourceTypes", in.SourceTypes)); err != nil {
		return out, err
	}
	person, err := h.identify(ctx, c, in)
	if err != nil {
		return out, err
	}
	erase := &db.InsertDecisionParams{Kind: queue.Erase, UserID: in.UserID, Details: person.Encode()}
	out.Partial, err = h.decide(ctx, c, erase, func() (bool, error) {
		if pending, err := c.HasErasure(ctx, db.HasErasureParams{TenantID: c.tenant, UserID: in.UserID}); pending || err != nil {
			return true, err
		}
		caused, err := c.ListEventIDsByActor(ctx, db.ListEventIDsByActorParams{TenantID: c.tenant, ActorID: in.UserID, BeforeID: math.MaxInt64, MaxRows: maxCounted})
		if err != nil {
			return false, err
		}
		for _, event := range caused { // the clean-up finds their names in all the rest
			person = person.AlsoCalled(contract.Actor{ID: in.UserID, Name: event.ActorName})
		}
		erase.Details = person.Encode()
		rows, err := c.CountUserRows(ctx, db.CountUserRowsParams{TenantID: c.tenant, UserID: in.UserID, MaxRows: maxCounted})
		out.Events, out.Notifications, out.Subscriptions = len(caused), int(rows.Notifications), int(rows.Subscriptions)
		return max(out.Events, out.Notifications, out.Subscriptions) >= maxCounted, err
	})
	return out, err
}

func checkTerms(field string, terms []string) error {
	err := input.Count(field, len(terms), maxTerms)
	for i := 0; err == nil && i < len(terms); i++ {
		err = input.Item(field, i, input.Required("", terms[i]))
	}
	return err
}

// identify gathers what the caller and the directory call the user. The directory must be asked now, while it still knows them.
func (h *Handlers) identify(ctx context.Context, c caller, in contract.EraseUserInput) (erasure.Person, error) {
	aliases := slices.Clone(in.Aliases)
	if h.Host.Directory != nil {
		contact, err := h.Host.Contact(ctx, c.tenant, in.UserID)
		if err != nil {
			return erasure.Person{}, fmt.Errorf("ask the directory for the user's name and addresses: %w", err)
		}
		aliases = slices.AppendSeq(append(aliases, contact.Name), maps.Values(contact.Addresses))
	}
	person := erasure.NewPerson(in.UserID, aliases...)
	if person.SourceTypes = in.SourceTypes; in.SourceTypes == nil {
		person.SourceTypes = []string{"user"}
	}
	return person, nil
}
