package interop

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webpush"
)

func TestNodeDecryptsWebPush(t *testing.T) {
	t.Parallel()
	bodies := make(chan []byte, 1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // one that breaks off does not decrypt
		bodies <- body
		w.WriteHeader(http.StatusCreated)
	}))
	defer service.Close()
	key, _ := webpush.GenerateKey()
	adapter, err := webpush.New(webpush.Config{PrivateKey: key, Subject: "mailto:ops@example.com", AllowPrivate: true})
	check(t, err)

	const auth = "AAECAwQFBgcICQoLDA0ODw"
	var pushes []map[string]any
	var want []string
	longest := 0
	// The last is cut to the very byte.
	for _, body := range []string{"", "Grüße 🔔 \u202b<b>\"", strings.Repeat("語", 5000), strings.Repeat("語", 1200) + strings.Repeat("a", 400)} {
		private, public := webpush.GenerateKey()
		m := channel.Message{
			Address: fmt.Sprintf(`{"endpoint":%q,"keys":{"p256dh":%q,"auth":%q}}`, service.URL, public, auth),
			Items:   []channel.Item{{Title: "Fix login", Body: body, URL: "https://app.example.com/tasks/42"}},
		}
		check(t, adapter.Send(t.Context(), m))
		_, text, err := adapter.Preview(m)
		check(t, err)
		sent := <-bodies
		pushes = append(pushes, map[string]any{"privateKey": private, "auth": auth, "body": sent})
		want, longest = append(want, string(text)), max(longest, len(sent))
	}
	for i, got := range mapInNode(t, pushes, "decrypt-push.js") {
		if got != want[i] {
			t.Errorf("Node read %q, want %q", got, want[i])
		}
	}
	if longest != 4096 {
		t.Errorf("the longest body has %d bytes, want all that a service must take", longest)
	}
}
