package commands

import (
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
)

func formatEventID(id int64) string { return strconv.FormatInt(id, 10) }

// parseEventID takes an id that Belfry cannot have made for one that does not exist.
func parseEventID(field, id string) (int64, error) {
	if err := input.Required(field, id); err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(id, 10, 64)
	if err != nil || n <= 0 {
		return 0, notFound(field)
	}
	return n, nil
}

func notFound(field string) error {
	return contract.Errorf(contract.CodeNotFound, field, "names nothing that the caller can see")
}

func (c caller) inboxTag() string { return policy.InboxTag(c.tenant, c.user) }

// parseNotificationID returns the event of a notification in the inbox with this tag.
func parseNotificationID(field, id, tag string) (int64, error) {
	if err := input.Required(field, id); err != nil {
		return 0, err
	}
	event, own := strings.CutSuffix(id, tag)
	if !own {
		return 0, notFound(field)
	}
	return parseEventID(field, event)
}

// utc gives the zero time for NULL.
func utc(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.UTC()
}
