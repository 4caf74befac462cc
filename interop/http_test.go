package interop

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
)

var client = &http.Client{Timeout: time.Minute}

// open sends a request that must be answered with 200, and returns the body to close.
func open(t *testing.T, method, url, token string) io.ReadCloser {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	check(t, err)
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		t.Fatalf("%s %s: %s: %s", method, url, response.Status, body)
	}
	return response.Body
}

func fetch(t *testing.T, method, url, token string) string {
	t.Helper()
	body := open(t, method, url, token)
	defer body.Close()
	text, err := io.ReadAll(body)
	check(t, err)
	return string(text)
}

// awaitUnread returns once the live stream says that something is unread.
func awaitUnread(t *testing.T, api, token string) {
	t.Helper()
	stream := open(t, http.MethodGet, api+"/v1/stream", token)
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		if data, ok := strings.CutPrefix(lines.Text(), "data:"); ok {
			var counts contract.Counts
			check(t, json.Unmarshal([]byte(data), &counts))
			if counts.Unread > 0 {
				return
			}
		}
	}
	t.Fatal("the stream ended with nothing unread: ", lines.Err())
}

func requireInbox(t *testing.T, api, token string, titles ...string) {
	t.Helper()
	var inbox contract.NotificationList
	check(t, json.Unmarshal([]byte(fetch(t, http.MethodPost, api+"/v1/listNotifications", token)), &inbox))
	var got []string
	for _, item := range inbox.Items {
		got = append(got, item.Title)
	}
	if !slices.Equal(got, titles) {
		t.Errorf("the inbox has %q, want %q", got, titles)
	}
}

func requireInboxScript(t *testing.T, url string) {
	t.Helper()
	if !strings.Contains(fetch(t, http.MethodGet, url, ""), "belfry-inbox") {
		t.Errorf("%s does not define <belfry-inbox>", url)
	}
}
