package interop

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func TestGuide(t *testing.T) {
	t.Parallel()
	followGuide(t, "..")
}

// followGuide runs the guide of the source tree at root against today's module.
func followGuide(t *testing.T, root string) {
	t.Helper()
	guide := filepath.Join(root, "docs/guide.md")
	var files []string
	for _, block := range codeBlocksIn(t, guide, "go") {
		if strings.HasPrefix(block, "package ") {
			files = append(files, "")
		}
		files[len(files)-1] += block
	}
	if len(files) != 2 {
		t.Fatalf("the guide has %d files, want notifications.go and email.go", len(files))
	}
	notifications, email := files[0], files[1]

	t.Run("the inbox", func(t *testing.T) {
		t.Parallel()
		app := serveGuide(t, root, nil, notifications)
		requireInboxScript(t, app+regexp.MustCompile(`src="(.*?)"`).FindStringSubmatch(codeBlocksIn(t, guide, "html")[0])[1])

		api := app + "/notifications"
		fetch(t, http.MethodPost, app+"/tasks/42/assign/eve", "ada") // who is no member
		fetch(t, http.MethodPost, app+"/tasks/42/assign/bob", "ada")
		awaitUnread(t, api, "bob")
		requireInbox(t, api, "bob", "Ada assigned Fix login")
		requireInbox(t, api, "eve")
	})

	t.Run("then email", func(t *testing.T) {
		t.Parallel()
		const site = "https://app.example.com"
		mail := testmail.Start(t, testmail.Options{})
		env := []string{"SMTP_ADDR=" + mail.Addr, "APP_URL=" + site, "LINK_SECRET=a secret that is for tests alone"}
		app := serveGuide(t, root, env, patch(t, notifications, codeBlocksIn(t, guide, "diff")), email)

		fetch(t, http.MethodPost, app+"/tasks/42/assign/bob", "ada")
		m := mail.Wait(t, 1)[0]
		if m.To[0].Address != "bob@example.com" || m.Subject != "Ada assigned Fix login" || !strings.Contains(m.Text, site+"/tasks/42") {
			t.Errorf("got %q to %v:\n%s", m.Subject, m.To, m.Text)
		}
		fetch(t, http.MethodGet, app+strings.TrimPrefix(strings.Trim(m.Header.Get("List-Unsubscribe"), "<>"), site), "")
	})
}

// serveGuide builds the application with these files in it, and runs it on the guide's tables.
func serveGuide(t *testing.T, root string, env []string, files ...string) (url string) {
	t.Helper()
	dir := t.TempDir()
	binary := filepath.Join(dir, "app")
	build := []string{"build", "-o", binary}
	for i, source := range append(files, read(t, filepath.Join(root, "interop/testdata/guide/main.go"))) {
		path := filepath.Join(dir, fmt.Sprint(i, ".go"))
		write(t, path, source)
		build = append(build, path)
	}
	shell{}.run(t, "go", build...)

	db := testdb.New(t)
	testdb.Exec(t, db.AdminURL, "DROP SCHEMA belfry", codeBlocksIn(t, filepath.Join(root, "docs/guide.md"), "sql")[0], `
		INSERT INTO account VALUES ('bob', 'Bob', 'bob@example.com');
		INSERT INTO member VALUES ('7', 'ada'), ('7', 'bob'), ('8', 'eve');
		INSERT INTO task VALUES ('42', '7', 'Fix login')`)
	return shell{env: append(env, "DATABASE_URL="+db.AdminURL)}.serve(t, binary)
}

// patch applies the hunks of a diff that has no line numbers.
func patch(t *testing.T, source string, hunks []string) string {
	t.Helper()
	for _, hunk := range hunks {
		var before, after strings.Builder
		for line := range strings.Lines(hunk) {
			if line[0] != '+' {
				before.WriteString(line[1:])
			}
			if line[0] != '-' {
				after.WriteString(line[1:])
			}
		}
		if strings.Count(source, before.String()) != 1 {
			t.Fatalf("this does not apply:\n%s", hunk)
		}
		source = strings.Replace(source, before.String(), after.String(), 1)
	}
	return source
}
