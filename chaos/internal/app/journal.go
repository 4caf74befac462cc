package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/internal/queue"
)

// Journal is a slow and unreliable outside service. It writes each message that
// it accepts as one line, in one write, so that kill -9 takes back nothing.
type Journal struct{ io.Writer }

// Send sometimes refuses a message, hangs, or accepts it and then reports failure.
func (j Journal) Send(ctx context.Context, m channel.Message) error {
	luck := rand.IntN(2000)
	switch {
	case luck < 1:
		return channel.Gone(errors.New("no such address"))
	case luck < 4:
		return channel.Permanent(errors.New("rejected"))
	case luck < 8:
		return channel.RetryAfter(errors.New("slow down"), 2*time.Second)
	case luck < 24:
		return errors.New("unavailable")
	case luck >= 1996:
		queue.Sleep(ctx, 3*time.Second)
	}
	send := model.Send{ID: m.ID}
	for _, item := range m.Items {
		n, err := strconv.Atoi(item.Title)
		if err != nil {
			return channel.Permanent(err)
		}
		send.Items = append(send.Items, model.Telling{N: n, Tenant: m.TenantID, Channel: m.Channel, To: m.Address, Reason: item.Reason})
	}
	if err := json.NewEncoder(j).Encode(send); err != nil {
		return err
	}
	queue.Sleep(ctx, rand.N(40*time.Millisecond))
	if luck < 44 {
		return errors.New("the reply was lost")
	}
	return nil
}

// ReadJournal returns what one process sent. If it was killed in mid-line, that message did not arrive.
func ReadJournal(r io.Reader) (sends []model.Send, err error) {
	for lines := json.NewDecoder(r); ; {
		var send model.Send
		if err := lines.Decode(&send); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return sends, nil
		} else if err != nil {
			return nil, fmt.Errorf("read a journal: %w", err)
		}
		sends = append(sends, send)
	}
}
