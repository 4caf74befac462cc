package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/channel"
)

const (
	// listDelay gives a text whose reply was lost the time to appear in Twilio's list.
	listDelay = 30 * time.Second
	// lookBack is less than a day, so that yesterday's reminder is not taken for today's.
	lookBack = 12 * time.Hour
	// clockSkew is how far Twilio's clock may be behind the database's.
	clockSkew = 5 * time.Second
)

type listed struct {
	Body, Status string
	Created      string `json:"date_created"`
}

// wasSent reports whether Twilio has taken this text for this number since the message's newest event.
func (a *Adapter) wasSent(ctx context.Context, c Credentials, m channel.Message, text string) (bool, error) {
	reply, err := a.call(ctx, c, http.MethodGet, "?"+url.Values{"To": {m.Address}, "PageSize": {"50"}}.Encode(), "")
	if err != nil {
		return false, err
	}
	if err := reply.Err(errorCode(reply)); err != nil {
		return false, err
	}
	var page struct{ Messages []listed }
	if json.Unmarshal(reply.Body, &page) != nil || page.Messages == nil {
		return false, errors.New("the reply was not understood")
	}
	since := m.Items[len(m.Items)-1].CreatedAt.Add(-clockSkew)
	return slices.ContainsFunc(page.Messages, func(l listed) bool {
		created, _ := mail.ParseDate(l.Created)
		// A trial account puts words and a dash before a text, and Smart Encoding replaces punctuation.
		same := strings.HasSuffix(" - "+plain.Replace(l.Body), " - "+plain.Replace(text))
		return same && l.Status != "failed" && created.After(since) && time.Since(created) < lookBack
	}), nil
}
