package interop

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/belfry/belfry/internal/testkit/testdb"
)

// release is the version that the commit HEAD is given here, and nowhere else.
const release = "v0.0.1"

// TestInstall takes its cases in turn, so that the first leaves a warm build cache for the rest.
func TestInstall(t *testing.T) {
	t.Parallel()
	origin := shell{dir: t.TempDir()}
	origin.run(t, "git", "clone", "--quiet", "--depth=1", "--no-tags", "file://"+abs(t, ".."), ".")
	origin.run(t, "git", "tag", "--no-sign", release)
	origin.run(t, "go", "mod", "download")
	embedded := strings.Fields(origin.run(t, "go", "list", "-f", `{{range .EmbedFiles}}{{$.ImportPath}}/{{.}} {{end}}`, "./..."))
	// The real module cache is also a proxy, and now holds every dependency.
	dependencies := "file://" + filepath.Join(origin.run(t, "go", "env", "GOMODCACHE"), "cache", "download")

	for name, source := range map[string][]string{
		"from git": {
			"GOPROXY=" + dependencies, "GONOPROXY=" + modulePath,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + origin.dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
		},
		"from a zip": {"GOPROXY=file://" + publish(t, origin.dir) + "," + dependencies, "GONOPROXY=none"},
	} {
		t.Run(name, func(t *testing.T) {
			// A module cache of the stranger's own keeps the release out of the real one.
			// With -trimpath, the build cache does not mind that it is new.
			cache, bin := t.TempDir(), t.TempDir()
			env := append([]string{
				"GOMODCACHE=" + cache, "GOBIN=" + bin, "GOFLAGS=-trimpath -modcacherw",
				"GOSUMDB=off", "GOWORK=off", "GIT_ALLOW_PROTOCOL=file",
			}, source...)
			t.Run("as a library", func(t *testing.T) { useLibrary(t, stranger(t, env)) })
			t.Run("as a binary", func(t *testing.T) { useBinary(t, stranger(t, env), filepath.Join(bin, "belfry")) })

			for _, file := range embedded {
				_, err := os.Stat(filepath.Join(cache, strings.Replace(file, modulePath, modulePath+"@"+release, 1)))
				check(t, err)
			}
		})
	}
}

// publish returns a folder that is a module proxy with one release in it.
func publish(t *testing.T, repository string) string {
	t.Helper()
	var archive bytes.Buffer
	check(t, zip.CreateFromVCS(&archive, module.Version{Path: modulePath, Version: release}, repository, "HEAD", ""))
	proxy := t.TempDir()
	for name, content := range map[string]string{
		"list":            release + "\n",
		release + ".info": `{"Version": "` + release + `"}`,
		release + ".mod":  read(t, filepath.Join(repository, "go.mod")),
		release + ".zip":  archive.String(),
	} {
		write(t, filepath.Join(proxy, modulePath, "@v", name), content)
	}
	return proxy
}

// stranger has an empty folder and an empty database.
func stranger(t *testing.T, env []string) shell {
	t.Helper()
	db := testdb.New(t)
	testdb.Exec(t, db.AdminURL, "DROP SCHEMA belfry")
	return shell{dir: t.TempDir(), env: append(slices.Clip(env), "DATABASE_URL="+db.AdminURL)}
}

func useLibrary(t *testing.T, s shell) {
	t.Helper()
	write(t, filepath.Join(s.dir, "main.go"), read(t, "testdata/minimal/main.go"))
	s.run(t, "go", "mod", "init", "example.com/app")
	s.run(t, "go", "get", modulePath)
	if got, want := s.run(t, "go", "run", "."), "Task 42 changed"; got != want {
		t.Errorf("the inbox has %q, want %q", got, want)
	}
}

func useBinary(t *testing.T, s shell, belfry string) {
	t.Helper()
	s.run(t, "go", "install", modulePath+"/cmd/belfry@latest")
	if version := s.run(t, belfry, "--version"); !strings.Contains(version, release) {
		t.Errorf("the version is %q, want %s", version, release)
	}
	s.env = append(s.env, "BELFRY_JWT_KEY=a key that is for tests and nothing else")
	s.run(t, belfry, "init")
	api := s.serve(t, belfry, "serve", "--migrate", "--listen", "127.0.0.1:0")
	token := s.run(t, belfry, "token", "bob")

	s.stdin = `{"eventType": "task.assigned", "sourceType": "task", "sourceId": "42",
		"payload": {"actor": {"id": "ada", "name": "Ada"}, "recipients": [{"userId": "bob"}], "data": {"title": "Fix login"}}}`
	s.run(t, belfry, "emit")
	awaitUnread(t, api, token)
	requireInbox(t, api, token, "Ada assigned you Fix login")
	requireInboxScript(t, api+"/belfry.js")
	fetch(t, http.MethodGet, api+"/openapi.json", "")
}

func TestMinimalHostCompilesNoCLIAdapterOrTestLibrary(t *testing.T) {
	t.Parallel()
	unwanted := []string{
		"testing", modulePath + "/belfrytest", modulePath + "/internal/test", modulePath + "/internal/generate",
		modulePath + "/cmd/", modulePath + "/channel/", modulePath + "/examples/",
	}
	// All other modules are unwanted, so that a new one is a decision.
	wanted := []string{
		modulePath, "github.com/jackc/", "golang.org/x/", "github.com/go-json-experiment/json", "github.com/santhosh-tekuri/jsonschema/",
		"github.com/pressly/goose/", "github.com/mfridman/interpolate", "go.uber.org/multierr",
		"go.opentelemetry.io/", "github.com/go-logr/", "github.com/cespare/xxhash/", "github.com/google/wire", "github.com/yuin/goldmark",
	}
	for line := range strings.Lines(shell{}.run(t, "go", "list", "-deps", "-f", "{{.ImportPath}} {{.Standard}}", "./testdata/minimal")) {
		path, standard, _ := strings.Cut(strings.TrimSpace(line), " ")
		within := func(prefix string) bool { return strings.HasPrefix(path, prefix) }
		if slices.ContainsFunc(unwanted, within) || standard == "false" && !slices.ContainsFunc(wanted, within) {
			t.Errorf("a minimal host compiles %s", path)
		}
	}
}
