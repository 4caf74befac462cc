package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/cmd/belfry/internal/config"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const (
	defaultConfig  = "belfry.yaml"
	connectTimeout = 10 * time.Second
)

func (s *session) path() string { return cmp.Or(s.configPath, defaultConfig) }

// pool opens no connection until it is used.
func (s *session) pool(ctx context.Context) (*pgxpool.Pool, error) {
	url := s.getenv("DATABASE_URL")
	if url == "" {
		return nil, misconfigured("set DATABASE_URL, as in postgres://user:password@localhost:5432/app")
	}
	settings, err := pgxpool.ParseConfig(url)
	if err != nil { // not quoted: pgx cannot always find the password in a malformed URL
		return nil, misconfigured("DATABASE_URL is not a valid PostgreSQL connection string")
	}
	settings.ConnConfig.ConnectTimeout = cmp.Or(settings.ConnConfig.ConnectTimeout, connectTimeout)
	return pgxpool.NewWithConfig(ctx, settings)
}

// tenantFlag is part of each command that acts within a tenant.
type tenantFlag struct {
	Tenant string `short:"t" placeholder:"ID" help:"The tenant, if the host has many."`
}

// check keeps events from being filed, or looked for, where no user is.
func (t tenantFlag) check(file *config.File) error {
	switch {
	case file.MultiTenant && t.Tenant == "":
		return usagef("--tenant is required, since the file has multiTenant: true")
	case !file.MultiTenant && t.Tenant != "":
		return usagef("--tenant needs multiTenant: true in the file")
	}
	return nil
}

// operator runs commands straight on the database. It sends no message, so it needs
// no channel's secret: the host's own processes do the work that it queues.
type operator struct {
	*belfry.Module
	pool   *pgxpool.Pool
	tenant string
	// file is nil if there is none, as with a Go host. The catalog is then empty.
	file *config.File
}

// needs is what a command uses beside the database.
type needs struct {
	// directory and records are what it asks the application about.
	directory, records bool
	// channel is taken on trust to be one of the host's, if there is no file.
	channel string
}

// operate connects an operator, whose pool the caller closes.
func (s *session) operate(ctx context.Context, t tenantFlag, n needs) (o *operator, err error) {
	o = &operator{tenant: t.Tenant}
	if _, err := os.Stat(defaultConfig); s.configPath != "" || !errors.Is(err, fs.ErrNotExist) {
		if o.file, err = config.Load(s.path()); err != nil {
			return nil, err
		}
		if err := t.check(o.file); err != nil {
			return nil, err
		}
	}
	if o.pool, err = s.pool(ctx); err != nil {
		return nil, err
	}
	if o.Module, err = s.module(o, n); err != nil {
		o.pool.Close()
		return nil, err
	}
	return o, nil
}

func (s *session) module(o *operator, n needs) (*belfry.Module, error) {
	if o.file != nil {
		var built *config.Host
		var err error
		if n.directory && o.file.Directory != "" || n.records && o.file.AsksAboutRecords() {
			built, err = o.file.BuildToAsk(o.pool, s.getenv, s.logger())
		} else {
			built, err = o.file.Build(o.pool, nil, s.logger())
		}
		if err != nil {
			return nil, err
		}
		return built.Module, nil
	}
	bare := belfry.Config{Access: belfry.EveryoneMayRead, MultiTenant: o.tenant != "", Channels: map[string]channel.Adapter{}, Logger: s.logger()}
	if n.channel != "" {
		bare.Channels[n.channel] = config.Elsewhere
	}
	module, err := belfry.New(o.pool, bare)
	if err != nil {
		return nil, usageError{errors.Unwrap(err)} // only a channel's name can be wrong
	}
	return module, nil
}

// as grants scope: whoever holds DATABASE_URL can do everything already.
func (o *operator) as(ctx context.Context, scope, user string) context.Context {
	return host.WithPrincipal(ctx, host.Principal{ActorID: user, TenantID: o.tenant, Scopes: []string{scope}})
}

func (o *operator) operating(ctx context.Context) context.Context {
	return o.as(ctx, contract.ScopeOperate, "")
}
