package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

const jwtKey = "0123456789abcdef0123456789abcdef"

// shell runs the program in this process, with an environment of its own.
type shell struct {
	t     *testing.T
	env   map[string]string
	flags []string // added to each command
	stdin string
}

type outcome struct {
	code           int
	stdout, stderr string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	return &shell{t: t, env: map[string]string{"BELFRY_JWT_KEY": jwtKey}}
}

// migrated returns a shell with a database and no file.
func migrated(t *testing.T) *shell {
	t.Helper()
	sh := newShell(t)
	sh.env["DATABASE_URL"] = testdb.New(t).URL
	sh.ok("migrate")
	return sh
}

func (sh *shell) file(name, content string) string {
	sh.t.Helper()
	path := filepath.Join(sh.t.TempDir(), name)
	must(sh.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (sh *shell) configure(yaml string) {
	sh.flags = []string{"--config", sh.file("belfry.yaml", yaml)}
}

func (sh *shell) pipe(stdin string) *shell {
	piped := *sh
	piped.stdin = stdin
	return &piped
}

func (sh *shell) getenv(name string) string { return sh.env[name] }

func (sh *shell) run(args ...string) outcome {
	var stdout, stderr strings.Builder
	code := run(sh.t.Context(), append(args, sh.flags...), process{strings.NewReader(sh.stdin), &stdout, &stderr, sh.getenv})
	return outcome{code, stdout.String(), stderr.String()}
}

// ok returns what a command that must succeed has printed.
func (sh *shell) ok(args ...string) string {
	sh.t.Helper()
	out := sh.run(args...)
	if out.code != exitDone {
		sh.t.Fatalf("belfry %v: %+v", args, out)
	}
	return strings.TrimSpace(out.stdout)
}

func (sh *shell) fails(code int, message string, args ...string) outcome {
	sh.t.Helper()
	out := sh.run(args...)
	if out.code != code || !strings.Contains(out.stderr, message) {
		sh.t.Errorf("belfry %v: %+v\nwant exit code %d and %q", args, out, code, message)
	}
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

// contains ignores how wide the gaps are, so that it suits tables and wrapped text.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestHelp(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	contains(t, sh.ok(), "events replay", "Exit codes")
	list := sh.ok("call", "--help")
	for _, c := range commands.Table {
		contains(t, list, c.Name+" "+c.Summary)
		contains(t, sh.ok("call", c.Name, "--help"), c.Scope, c.Input.Name())
	}
	contains(t, sh.ok("init", "--help"), "never overwritten")
	if _, err := os.Stat(defaultConfig); err == nil {
		t.Error("--help ran the command")
	}
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	for message, args := range map[string][]string{
		`did you mean "serve"`:   {"serv"},
		`"exitCode":2`:           {"--json", "emit", "--nope"},
		`no command "listInbox"`: {"call", "listInbox"},
		"add --user":             {"call", "listNotifications"},
		"would not narrow":       {"call", "listNotificationEvents", "--user", "bob"},
		"not both":               {"call", "listNotificationEvents", "{}", "--file", "x"},
		"either --all":           {"events", "replay", ""},
		"give either":            {"events", "replay", "7", "--all"},
		"--scope must be one of": {"token", "bob", "--scope", "admin"},
		"positive --ttl":         {"token", "bob", "--ttl", "0s"},
		"needs --sql":            {"migrate", "--after", "1"},
		"latest migration":       {"migrate", "--sql", "--after", "999"},
	} {
		sh.fails(exitUsage, message, args...)
	}
	sh.fails(exitConfig, "belfry init", "serve")
	sh.fails(exitConfig, "missing.yaml", "events", "--config", "missing.yaml")
	sh.fails(exitConfig, "set DATABASE_URL", "events")
	sh.env["DATABASE_URL"] = "postgres://ada:hunter2@:no-port/"
	if out := sh.fails(exitConfig, "DATABASE_URL is not", "events"); strings.Contains(out.stderr, "hunter2") {
		t.Errorf("the password was shown: %s", out.stderr)
	}
}

func TestMigrateSQL(t *testing.T) {
	t.Parallel()
	sh, db := newShell(t), testdb.New(t)
	testdb.Exec(t, db.AdminURL, "DROP SCHEMA belfry", sh.ok("migrate", "--sql"))
	sh.env["DATABASE_URL"] = db.AdminURL
	sh.configure(string(starter))
	contains(t, sh.ok("check"), "the database is ready")
	if later := sh.ok("migrate", "--sql", "--after", "1"); strings.Contains(later, "CREATE SCHEMA") || strings.Contains(later, "00001") {
		t.Errorf("--after 1 printed the first migration:\n%s", later)
	}
}

func TestCheckRendersExamples(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	contains(t, sh.ok("check", "--offline", "--config", "testdata/full.yaml"),
		"2 event types, 5 outside channels", "Someone assigned you Café", "You were removed on 2030-01-01")
	sh.configure(strings.Replace(string(starter), "assigné {{.Data.title}}", "assigné {{.Data.titre}}", 1))
	contains(t, sh.fails(exitConfig, `the example of "task.assigned"`, "check", "--offline").stderr, "titre")
}

func TestStarterComments(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.configure(regexp.MustCompile(`(?m)^#(\w|  )`).ReplaceAllString(string(starter), "$1"))
	contains(t, sh.ok("check", "--offline"), "1 outside channel")
}
