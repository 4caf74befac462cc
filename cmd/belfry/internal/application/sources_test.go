package application_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/cmd/belfry/internal/application"
)

func sourceAt(t *testing.T, answer http.HandlerFunc) application.Source {
	t.Helper()
	app := httptest.NewServer(answer)
	t.Cleanup(app.Close)
	return application.Source{Client: application.New(secrets), Type: "task", Endpoint: app.URL + "/private"}
}

var callbacks = map[string]func(context.Context, application.Source) error{
	"readers": func(ctx context.Context, s application.Source) error {
		_, err := s.Readers(ctx, []string{"1"}, []string{"bob"})
		return err
	},
	"describe": func(ctx context.Context, s application.Source) error {
		_, err := s.Describe(ctx, []string{"1"})
		return err
	},
	"members": func(ctx context.Context, s application.Source) error {
		_, _, err := s.Members(ctx, "1", "")
		return err
	},
}

func TestReadersGoInPartsAndFailTogether(t *testing.T) {
	t.Parallel()
	source := sourceAt(t, func(w http.ResponseWriter, r *http.Request) {
		var question struct{ Pairs []map[string]string }
		if r.ContentLength > 100_000 {
			t.Errorf("a body of %d bytes", r.ContentLength)
		}
		if err := json.NewDecoder(r.Body).Decode(&question); err != nil { // as when the failure of another part cuts this one off
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		if question.Pairs[0]["userId"] == "broken" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"allowed": question.Pairs})
	})
	var sourceIDs, userIDs []string
	for i := range 2501 {
		id := strings.Repeat("0", 36) + strconv.Itoa(i)
		sourceIDs, userIDs = append(sourceIDs, "s"+id), append(userIDs, "u"+id)
	}
	readers, err := source.Readers(t.Context(), sourceIDs, userIDs)
	if err != nil || len(readers) != len(userIDs) {
		t.Fatalf("%d readers, %v; want all", len(readers), err)
	}
	for i, reader := range readers {
		if reader.SourceID != sourceIDs[i] || reader.UserID != userIDs[i] {
			t.Fatalf("reader %d is %v", i, reader)
		}
	}

	userIDs[2500] = "broken"
	if readers, err := source.Readers(t.Context(), sourceIDs, userIDs); readers != nil || err == nil || !strings.Contains(err.Error(), "answered 500") {
		t.Errorf("%d readers, %v; want none, and the failure", len(readers), err)
	}
}

func TestOnlyAClearAnswerAboutSourcesCounts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ callback, body, want string }{
		{"readers", `{"allowed": []}`, ""},
		{"readers", `{"allowed": null}`, `no list "allowed"`},
		{"readers", `{"allowed": ["private"]}`, "allowed[0] must be"},
		{"readers", `{"allowed": [{"userId": "private"}]}`, "both sourceId and userId in allowed[0]"},
		{"readers", `{"allowed": [{"sourceId": 1, "userId": "private"}]}`, "allowed[0].sourceId must be a string"},
		{"readers", `{"allowed": [{"sourceId": "1", "userId": "bob", "mayRead": false}]}`, "mayRead is not a known field"},
		{"readers", `{"allowed": [{"sourceId": "private`, "not valid JSON"},
		{"describe", `{"records": []}`, ""},
		{"describe", `{}`, `no list "records"`},
		{"describe", `{"records": [{"name": "private"}]}`, "records[0].id"},
		{"members", `{"userIds": []}`, ""},
		{"members", `{"userIds": ["bob"], "next": null}`, ""},
		{"members", ``, `no list "userIds"`},
		{"members", `{"userIds": ["bob"], "nextCursor": "private"}`, "nextCursor is not a known field"},
		{"members", `{"userIds": ["bob"], "next": 2}`, "next must be a string"},
	} {
		err := callbacks[c.callback](t.Context(), sourceAt(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) }))
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "private")) {
			t.Errorf("%s, %s: got %v, want %q and neither the URL nor the reply", c.callback, c.body, err, c.want)
		}
	}
}

func TestASlowReplyEndsAtTheDeadline(t *testing.T) {
	t.Parallel()
	source := sourceAt(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "{")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	for name, call := range callbacks {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := call(ctx, source); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline", name, err)
		}
		cancel()
	}
}
