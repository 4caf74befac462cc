package interop

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// nodeProject is a folder with the scripts of js/, and the code of docs/interop.md that they import.
func nodeProject(t *testing.T) shell {
	t.Helper()
	if _, err := os.Stat("node_modules"); err != nil {
		t.Fatal("run `npm ci` in interop/ first: ", err)
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("js")))
	check(t, os.Symlink(abs(t, "node_modules"), filepath.Join(dir, "node_modules")))
	for name, content := range map[string]string{
		"package.json":    read(t, "package.json"),
		"types.d.ts":      read(t, "../contract/types.d.ts"),
		"client.ts":       codeBlocks(t, "interop.md", "ts")[0],
		"payload-hash.js": codeBlocks(t, "interop.md", "js")[0],
	} {
		write(t, filepath.Join(dir, name), content)
	}
	return shell{dir: dir}
}

// mapInNode runs a script that gives a string for each item.
func mapInNode[T any](t *testing.T, items []T, args ...string) (results []string) {
	t.Helper()
	project := nodeProject(t)
	project.stdin = toJSON(t, items)
	check(t, json.Unmarshal([]byte(project.run(t, "node", args...)), &results))
	if len(results) != len(items) {
		t.Fatalf("got %d results for %d items", len(results), len(items))
	}
	return results
}

func TestGeneratedClientLogsAnEventAndReadsAnInbox(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	server := httptest.NewServer(http.StripPrefix("/notifications", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := h.Module.Drain(r.Context()); err != nil { // so that the client need not wait
			t.Error(err)
		}
		scope := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		h.Handler().ServeHTTP(w, r.WithContext(host.WithPrincipal(r.Context(), host.Principal{ActorID: "bob", Scopes: []string{scope}})))
	})))
	defer server.Close()
	url := server.URL + "/notifications"

	project := nodeProject(t)
	project.run(t, "node_modules/.bin/openapi-typescript", url+"/openapi.json", "-o", "belfry-api.d.ts")
	project.run(t, "node_modules/.bin/tsc") // checks every script of the project, and types.d.ts
	if got, want := project.run(t, "node", "out/use-client.js", url), "PENDING [ 'Fix login' ]"; got != want {
		t.Errorf("the client printed %q, want %q", got, want)
	}
}

func TestPayloadHashOfTheDocsAgreesWithGo(t *testing.T) {
	t.Parallel()
	payloads := []string{
		`{}`,
		" {\r\n\t\"b\" : [ 1 , true , false , null , [ ] , { } ] , \"a\" : { \"z\" : 1 , \"y\" : 2 } } ",
		`{"numbers": [0, -0, -0.0, 1.0, 1.50, 1e3, 1E+3, 1e-7, 1e21, 0.1, 9007199254740993, -123456789012345678901234567890, 1e400]}`,
		`{"10": 1, "9": 2, "a": 3, "B": 4, "": 5, "-1": 6, "ab": 7, "a b": 8, "a\"": 9, "a\n": 10}`,
		`{"\ufb33": "sorts after the bell in UTF-16, and before it in UTF-8", "🔔": 1, "é": 2, "e\u0301": 3}`,
		`{"escapes": "\u0041\/\b\f\n\r\t\u0000\u001F\u007f\u2028\ud83d\udd14\"\\", "html": "<a href='x'>&</a>"}`,
		`{"n1": "n1", "s": "s", "text": "1.0 and \"2.0\"", "ends": "\\", "after": 1.0}`,
		`{"__proto__": {"toJSON": 1}, "constructor": null, "length": 2}`,
		`{"data": {"long": "` + strings.Repeat(`a\"`, 300_000) + `"}}`,
	}
	h := testhost.New(t)
	for i, got := range mapInNode(t, payloads, "hash.js") {
		event := contract.Envelope{EventType: "task.changed", SourceType: "task", SourceID: "42", Payload: []byte(payloads[i])}
		if stored := testhost.Call(h, h.System(), h.LogNotificationEvent, event).Event; got != stored.PayloadHash {
			t.Errorf("JavaScript has another hash of %.200s, which Go writes as %.200s", payloads[i], stored.Payload)
		}
	}
}
