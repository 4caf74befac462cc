package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/belfry/belfry/contract"
)

type replayCommand struct {
	ID      string `arg:"" optional:"" help:"Only this event, and its messages."`
	Type    string `placeholder:"TYPE" help:"Only events of this type, and their messages."`
	Code    string `placeholder:"CODE" help:"Only failures with this code, such as SEND_REJECTED."`
	Channel string `placeholder:"NAME" help:"Only messages on this channel, and no events."`
	All     bool   `help:"Every failure of the tenant."`
	tenantFlag
}

func (replayCommand) Help() string {
	return "A running host then does the work. With no YAML file, messages are replayed only on the --channel that you name: " +
		"the database does not know which channels the host has, and a message on any other would wait for ever."
}

type replayResult struct {
	contract.ReplayResult
	// StillFailed counts the tenant's failed messages that remain, by channel.
	StillFailed map[string]int `json:"stillFailed"`
}

func (c replayCommand) Run(ctx context.Context, s *session) error {
	in := contract.ReplayInput{EventID: c.ID, EventType: c.Type, ErrorCode: contract.Code(strings.ToUpper(c.Code)), Channel: c.Channel}
	// A script's empty variable must not send every failed message again.
	if c.All != (in == contract.ReplayInput{}) {
		return usagef("give either --all, or any of an id, --type, --code and --channel")
	}
	o, err := s.operate(ctx, c.tenantFlag, needs{channel: c.Channel})
	if err != nil {
		return err
	}
	defer o.pool.Close()
	ctx = o.operating(ctx)
	replayed, err := o.ReplayNotificationFailures(ctx, o.pool, in)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Queued %s and %s again.", count(replayed.Events, "event"), count(replayed.Messages, "message"))
	stats, err := o.GetNotificationStats(ctx, o.pool, contract.StatsInput{Minutes: 1})
	if err != nil {
		return fmt.Errorf("%s\ncount what remains: %w", text, err)
	}

	result := replayResult{ReplayResult: replayed, StillFailed: make(map[string]int)}
	for _, backlog := range stats.Channels {
		if backlog.Failed > 0 {
			result.StillFailed[backlog.Channel] = backlog.Failed
			text += fmt.Sprintf("\nStill failed on %q: %s.", backlog.Channel, count(backlog.Failed, "message"))
		}
	}
	if len(result.StillFailed) > 0 && o.file == nil && c.Channel == "" {
		text += "\nTo replay messages, name a channel that the host has with --channel."
	}
	return s.print(result, text)
}
