package main

import (
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/cmd/belfry/internal/config"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
)

type tokenCommand struct {
	Subject string        `arg:"" help:"A user's id, or a name for the program that will hold the token."`
	Scope   []string      `short:"s" enum:"${scopes}" default:"${userScopes}" placeholder:"SCOPE" help:"What it may do: ${enum}. Unless set, it has a user's scopes."`
	TTL     time.Duration `default:"1h" help:"How long it is valid."`
	tenantFlag
}

func (tokenCommand) Help() string {
	return `It signs with BELFRY_JWT_KEY, and needs no database. Your application signs the same claims with any JWT library.

  belfry token bob
  belfry token backend --scope ingest --ttl 24h`
}

func (c tokenCommand) Run(s *session) error {
	if c.Subject == "" || c.TTL <= 0 {
		return usagef("a token needs a subject and a positive --ttl")
	}
	file, err := config.Load(s.path())
	if err != nil {
		return err
	}
	if err := c.check(file); err != nil {
		return err
	}
	authority, err := file.Authority(s.getenv)
	if err != nil {
		return err
	}
	expires := time.Now().Add(c.TTL).UTC().Truncate(time.Second)
	token, err := authority.Sign(host.Principal{ActorID: c.Subject, TenantID: c.Tenant, Scopes: c.Scope}, expires)
	if err != nil {
		return misconfigured("%v", err)
	}
	return s.print(map[string]any{"token": token, "expiresAt": expires}, token)
}

// scopes and userScopes are lists as kong's tags take them.
func scopes() string {
	var all []string
	for _, c := range commands.Table {
		if !slices.Contains(all, c.Scope) {
			all = append(all, c.Scope)
		}
	}
	return strings.Join(all, ", ")
}

func userScopes() string { return strings.Join(contract.UserScopes(), ",") }
