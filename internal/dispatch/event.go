package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// payload is what dispatching reads of one.
type payload struct {
	content.Payload
	Groups []contract.RecipientGroup `json:"groups"`
	Guests []contract.Guest          `json:"guests"`
}

// event is a claimed event on its way through one batch.
type event struct {
	db.ClaimEventsRow
	kind         *content.EventType
	payload      payload
	sources      []contract.Source // its own, then its parents
	destinations []contract.Destination

	members    *hostcall.Question               // nil unless this step is a group's
	candidates []policy.Candidate               // this chunk of its audience
	reached    map[string]db.GetReachedUsersRow // those of them that an earlier step has considered, and perhaps other users
	next       place
	eligible   []string // the candidates that are not withheld
	texts      string
	access     *hostcall.Question

	// released is set once the event can go no further in this batch.
	released *release
}

// release is how an event goes back into the queue with nothing written.
type release struct {
	status   contract.EventStatus
	lane     string
	readyAt  time.Time
	attempts int32
	code     contract.Code
	err      error
}

// postpone uses up no attempt.
func (e *event) postpone(lane string, until time.Time) {
	e.released = &release{status: contract.EventPending, lane: lane, readyAt: until, attempts: e.Attempts - 1}
}

func (e *event) cancel(code contract.Code) {
	e.postpone(queue.LaneRetry, e.Now)
	e.released.status, e.released.code = contract.EventCancelled, code
}

func (e *event) fail(code contract.Code, err error) {
	e.released = &release{status: contract.EventFailed, lane: queue.LaneRetry, readyAt: e.Now, attempts: e.Attempts, code: code, err: err}
}

func (e *event) retry(code contract.Code, err error) {
	if e.fail(code, err); e.Attempts < policy.DispatchAttempts {
		e.released.status, e.released.readyAt = contract.EventPending, e.Now.Add(policy.DispatchBackOff.After(e.Attempts, rand.Float64()))
	}
}

// open decodes an event that is to be dispatched now.
func (e *event) open(catalog *content.Catalog) {
	switch e.kind = catalog.Type(e.EventType); {
	case e.released != nil:
	case e.HappenedAt.After(e.Now):
		e.postpone(queue.LaneTimed, e.HappenedAt)
	case e.Attempts > policy.DispatchAttempts:
		e.fail(contract.CodeInternal, errors.New("its dispatcher went silent at the last attempt"))
	case e.kind == nil:
		e.fail(contract.CodeCategoryNotFound, fmt.Errorf("no category of the catalog has the event type %q", e.EventType))
	default:
		parents, parentsErr := input.DecodeList[contract.Source](e.Parents)
		e.sources = append([]contract.Source{{Type: e.SourceType, ID: e.SourceID}}, parents...)
		destinations, destinationsErr := input.DecodeList[contract.Destination](e.Destinations)
		e.destinations = destinations
		var into any = &e.payload
		if e.Version == 1 { // whose other keys were free
			into = &e.payload.Payload
		}
		// A canonical payload repeats no name, so the decoder need not look.
		payloadErr := json.Unmarshal([]byte(e.Payload), into, jsontext.AllowDuplicateNames(true))
		if err := cmp.Or(parentsErr, destinationsErr, payloadErr); err != nil {
			e.fail(contract.CodeInternal, e.safe(err))
		}
		if e.kind.Sensitive {
			e.payload.Groups, e.destinations = nil, nil
		}
	}
}

// safe replaces an error that may quote a secret.
func (e *event) safe(err error) error {
	if e.kind.Sensitive {
		return errors.New("the cause is not shown, since the type is Sensitive; preview it with a payload of the same shape")
	}
	return err
}

func (e *event) render() {
	if e.released != nil || !e.isFirstChunk() {
		return
	}
	texts, err := e.kind.Templates.Render(e.payload.Event(e.EventType, e.sources[0], e.sources[1:]))
	if err != nil {
		e.fail(content.FailureCode(err), e.safe(err))
		return
	}
	texts.Data = e.kind.Templates.Exposed(e.Payload)
	e.texts, e.payload.Data, e.Payload = texts.Encode(), nil, ""
}

func (e *event) askAccess(host *hostcall.Host, round *hostcall.Round) {
	if e.released != nil {
		return
	}
	e.eligible = make([]string, 0, len(e.candidates))
	for _, c := range e.candidates {
		if c.Withheld == "" {
			e.eligible = append(e.eligible, c.UserID)
		}
	}
	source, checked := policy.SourceToCheck(e.kind.Audience, e.sources)
	if !checked || len(e.eligible) == 0 && len(e.payload.Guests) > 0 { // an invitation's source need have no readers
		return
	}
	switch err := host.CheckReaders(source.Type); {
	case err != nil:
		e.fail(contract.CodeReadersNotFound, err)
	case len(e.eligible) == 0:
	case e.Attempts > 1:
		e.access = round.ReadersAlone(e.TenantID, source, e.eligible...)
	default:
		e.access = round.Readers(e.TenantID, source, e.eligible...)
	}
}

// Answered reports whether the host has said all that it has been asked about the event.
func (e *event) Answered() bool { return e.members.Answered() && e.access.Answered() }

// Size counts twenty candidates as a row, since each is only an id.
func (e *event) Size() (tenant string, rows int) { return e.TenantID, 1 + len(e.candidates)/20 }
