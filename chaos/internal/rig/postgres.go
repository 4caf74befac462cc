package rig

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Postgres is a cluster of its own, from the installation that PG_CONFIG or pg_config names.
type Postgres struct {
	// Dir holds the data and the log. Close removes it.
	Dir string
	// Addr is its host and port, which a restart keeps.
	Addr string

	bin, password string
	args          []string
	process       *Process
}

// NewPostgres creates and starts a cluster, with settings of the form NAME=VALUE.
// The role "app" owns the database "app", and is no superuser.
func NewPostgres(ctx context.Context, settings ...string) (_ *Postgres, err error) {
	bin, err := output(exec.Command(cmp.Or(os.Getenv("PG_CONFIG"), "pg_config"), "--bindir"))
	if err != nil {
		return nil, fmt.Errorf("find an installed PostgreSQL (PG_CONFIG picks one): %w", err)
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	p := &Postgres{bin: strings.TrimSpace(bin), Addr: fmt.Sprint("127.0.0.1:", port), password: rand.Text()}
	p.args = []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", ""}
	for _, setting := range settings {
		p.args = append(p.args, "-c", setting)
	}
	if p.Dir, err = TempDir(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.Close())
		}
	}()

	// Only the directory's owner can reach this file.
	if err := os.WriteFile(filepath.Join(p.Dir, "password"), []byte(p.password), 0o644); err != nil {
		return nil, err
	}
	if err := p.Tool("initdb", "-D", "data", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"); err != nil {
		return nil, err
	}
	if err := p.start(ctx); err != nil {
		return nil, err
	}
	return p, p.admin(ctx, "CREATE ROLE app LOGIN PASSWORD '"+p.password+"'", "CREATE DATABASE app OWNER app")
}

// URL connects as "app" by way of addr, which is Addr or that of a proxy.
func (p *Postgres) URL(addr string) string { return p.url("app", addr) }

func (p *Postgres) url(role, addr string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%[1]s?sslmode=disable", role, p.password, addr)
}

// Tool runs a program of the installation, such as pg_dump, in Dir.
func (p *Postgres) Tool(name string, args ...string) error {
	_, err := output(Unprivileged(p.Dir, filepath.Join(p.bin, name), args...))
	return err
}

// Restart shuts the server down cleanly, and returns when it is back.
func (p *Postgres) Restart(ctx context.Context) error {
	p.process.End(syscall.SIGINT)
	return p.start(ctx)
}

// Crash ends the server with no checkpoint, so that it loses the commits that it
// had not yet written and must recover. It returns when the server is back.
func (p *Postgres) Crash(ctx context.Context) error {
	p.process.End(syscall.SIGQUIT)
	return p.start(ctx)
}

// Stop ends the server and leaves Dir.
func (p *Postgres) Stop() {
	if p.process != nil {
		p.process.End(syscall.SIGQUIT)
	}
}

// Close ends the server and removes Dir.
func (p *Postgres) Close() error {
	p.Stop()
	return os.RemoveAll(p.Dir)
}

func (p *Postgres) start(ctx context.Context) error {
	return Retry(ctx, time.Minute, func(ctx context.Context) error {
		// It exits if some client happens to hold its port.
		if p.process == nil || p.process.State() != nil {
			process, err := Start(Unprivileged(p.Dir, filepath.Join(p.bin, "postgres"), p.args...), filepath.Join(p.Dir, "postgres.log"))
			if err != nil {
				return err
			}
			p.process = process
		}
		return p.admin(ctx)
	})
}

func (p *Postgres) admin(ctx context.Context, statements ...string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres", p.Addr))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
