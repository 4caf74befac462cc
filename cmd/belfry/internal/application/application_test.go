package application_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/cmd/belfry/internal/application"
	"github.com/belfry/belfry/contract"
)

var (
	secrets = []string{"whsec_bmV3LW5ldy1uZXctbmV3LW5ldy1uZXct", "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt"}
	task    = contract.Source{Type: "task", ID: "1"}
)

func TestALargeAudienceGoesInSignedParts(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, secret := range secrets {
			verifier, _ := standardwebhooks.NewWebhook(secret)
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Error(err)
			}
		}
		var question struct{ UserIDs []string }
		if err := json.Unmarshal(body, &question); err != nil || len(question.UserIDs) > 1000 {
			t.Errorf("asked about %d users: %v", len(question.UserIDs), err)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"allowed": question.UserIDs})
	}))
	defer app.Close()

	users := make([]string, 2500)
	for i := range users {
		users[i] = strconv.Itoa(i)
	}
	allowed, err := application.New(secrets).Access(app.URL)(t.Context(), task, users)
	if err != nil || !slices.Equal(allowed, users) {
		t.Errorf("%d allowed, %v; want all", len(allowed), err)
	}
}

func TestOnlyAClearAnswerCounts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		directory  bool
		status     int
		body, want string
	}{
		"nobody may read":        {false, 200, `{"allowed": []}`, ""},
		"nobody is known":        {true, 200, `{"users": []}`, ""},
		"a missing route":        {false, 404, `private`, "answered 404"},
		"a redirect":             {false, 307, ``, "answered 307"},
		"a page":                 {false, 200, `<p>private`, "not valid JSON"},
		"an empty reply":         {false, 200, ``, `no list "allowed"`},
		"numbers as ids":         {false, 200, `{"allowed": [7]}`, "allowed[0] must be a string"},
		"a reply with no end":    {false, 200, strings.Repeat(" ", 9<<20), "too large"},
		"no users":               {true, 200, `{}`, `no list "users"`},
		"a user with no id":      {true, 200, `{"users": [{"name": "private"}]}`, "users[0].id"},
		"a misplaced address":    {true, 200, `{"users": [{"id": "bob", "email": "private"}]}`, "users[0].email is not a known field"},
		"a connection that died": {true, 0, ``, "did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if c.status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Location", "/login")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer app.Close()
			client, url := application.New(secrets), app.URL+"/private"
			var err error
			if c.directory {
				_, err = client.Directory(url)(t.Context(), []string{"bob"})
			} else {
				_, err = client.Access(url)(t.Context(), task, []string{"bob"})
			}
			if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "private")) {
				t.Errorf("got %v, want %q and neither the URL nor the reply", err, c.want)
			}
		})
	}
}

func TestAClientWithNoSecretSendsNothing(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the application was asked") }))
	defer app.Close()
	if _, err := application.New(nil).Directory(app.URL)(t.Context(), []string{"bob"}); err == nil || !strings.Contains(err.Error(), "no secret") {
		t.Errorf("got %v, want a refusal", err)
	}
}
