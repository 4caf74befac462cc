package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/cmd/belfry/internal/config"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

type checkCommand struct {
	Offline bool `help:"Check the file alone, with no secrets and no database."`
}

func (checkCommand) Help() string {
	return "It renders each event type that has an example, in every language and for every reason. It calls neither your application nor a channel."
}

type checkResult struct {
	File       string `json:"file"`
	EventTypes int    `json:"eventTypes"`
	Channels   int    `json:"channels"`
	// Examples holds the title of each example, by event type.
	Examples map[string]string `json:"examples"`
	Offline  bool              `json:"offline"`
}

func (c checkCommand) Run(ctx context.Context, s *session) error {
	file, err := config.Load(s.path())
	if err != nil {
		return err
	}
	getenv, connect := s.getenv, s.pool
	if c.Offline { // a module needs a pool, even one that is never used
		getenv, connect = nil, func(ctx context.Context) (*pgxpool.Pool, error) { return pgxpool.New(ctx, "") }
	}
	pool, err := connect(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	built, err := file.Build(pool, getenv, s.logger())
	if err == nil && file.Tenant != "" { // a preview would ask it
		file.Tenant = ""
		built, err = file.Build(pool, getenv, s.logger())
	}
	if err != nil {
		return err
	}
	o := &operator{Module: built.Module, pool: pool}
	if file.MultiTenant {
		o.tenant = "example"
	}

	result := checkResult{File: s.path(), Channels: len(file.Channels), Examples: map[string]string{}, Offline: c.Offline}
	var examples table
	var mistakes []string
	for _, category := range file.Catalog() {
		result.EventTypes += len(category.Events)
		for _, event := range category.Events {
			if event.Example == nil {
				continue
			}
			title, err := renderExample(ctx, o, event)
			if err != nil {
				mistakes = append(mistakes, fmt.Sprintf("%s: the example of %q: %v", s.path(), event.Key, err))
			}
			result.Examples[event.Key] = title
			examples.add("  "+event.Key, title)
		}
	}
	if len(mistakes) > 0 {
		return &config.Error{Mistakes: mistakes}
	}

	text := fmt.Sprintf("%s is valid: %s, %s.", s.path(), count(result.EventTypes, "event type"), count(result.Channels, "outside channel"))
	if !c.Offline {
		if err := s.checkDatabase(ctx, built.Module); err != nil {
			return err
		}
		if err := built.Authority.FetchKeys(ctx, s.logger()); err != nil {
			return err
		}
		text += " The secrets are set, and the database is ready."
	}
	return s.print(result, strings.TrimSpace(text+"\n"+examples.String()))
}

func renderExample(ctx context.Context, o *operator, event catalog.EventType) (title string, err error) {
	payload, err := input.EncodePayload(contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "someone", Name: "Someone"}, Parents: []contract.Source{{Type: "parent", ID: "1"}}, Data: event.Example,
	})
	if err != nil {
		return "", err
	}
	preview, err := o.PreviewNotification(o.operating(ctx), o.pool, contract.PreviewInput{EventType: event.Key, Payload: payload, TimeZone: "UTC"})
	if preview.Error != "" {
		return "", errors.New(preview.Error)
	}
	return preview.Title, err
}

// checkDatabase lets stuck work and a failing channel pass: only a running server can end either.
func (s *session) checkDatabase(ctx context.Context, module *belfry.Module) error {
	err := module.Health(ctx)
	if errors.Is(err, belfry.ErrStuck) {
		s.note("Work has been due for a while: no server is running on this database, or none keeps up.")
		return nil
	}
	if errors.Is(err, belfry.ErrChannelFailing) {
		s.note("A channel is failing: `belfry call getNotificationStats` says since when, and why.")
		return nil
	}
	return err
}
