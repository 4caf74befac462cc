// Package testdb gives each test a PostgreSQL database of its own, on the server
// that DATABASE_URL names. It touches no database that it did not create.
package testdb

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is an empty database that is dropped when the test ends.
type DB struct {
	// URL connects as a role that owns the empty schema "belfry" and nothing else.
	URL string
	// AdminURL connects as the user of DATABASE_URL, who owns the database.
	AdminURL string
	// Name is the name of the database, and of the role.
	Name string
}

// New creates a database and its role.
func New(tb testing.TB) DB {
	tb.Helper()
	server := os.Getenv("DATABASE_URL")
	u, err := url.Parse(server)
	if server == "" || err != nil || u.Scheme == "" {
		tb.Fatal("DATABASE_URL must be a postgres:// URL; `make test` starts a server and sets it")
	}
	d := DB{Name: "belfry_test_" + strings.ToLower(rand.Text()[:12])}
	password := rand.Text()
	u.Path = "/" + d.Name
	d.AdminURL = u.String()
	u.User = url.UserPassword(d.Name, password)
	d.URL = u.String()

	Exec(tb, server, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' ROLE CURRENT_USER", d.Name, password))
	tb.Cleanup(func() { Exec(tb, server, "DROP DATABASE IF EXISTS "+d.Name+" WITH (FORCE)", "DROP ROLE "+d.Name) })
	Exec(tb, server, "CREATE DATABASE "+d.Name+" TEMPLATE template0 ENCODING UTF8")
	Exec(tb, d.AdminURL, "CREATE SCHEMA belfry AUTHORIZATION "+d.Name)
	return d
}

// Exec runs statements, one by one, on a connection of their own.
func Exec(tb testing.TB, url string, statements ...string) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context()) // it also serves clean-ups
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			tb.Fatal(err)
		}
	}
}

// Pool opens a pool that is closed when the test ends.
func Pool(tb testing.TB, url string, configure ...func(*pgxpool.Config)) *pgxpool.Pool {
	tb.Helper()
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		tb.Fatal(err)
	}
	for _, f := range configure {
		f(config)
	}
	pool, err := pgxpool.NewWithConfig(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(pool.Close)
	return pool
}
