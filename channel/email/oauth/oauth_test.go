package oauth_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/email/oauth"
)

func TestRefusesThenRenewsThenReuses(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		n := calls.Add(1)
		if n == 1 {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client", "error_description": "s3cret is wrong"}`)
			return
		}
		fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": %d}`, n, (n-2)*3600+1)
	}))
	defer server.Close()
	config := clientcredentials.Config{ClientSecret: "s3cret", TokenURL: server.URL, AuthStyle: oauth2.AuthStyleInParams}
	credentials := oauth.Credentials("ada", config.TokenSource(t.Context()))

	if _, err := credentials(t.Context(), "", ""); fmt.Sprint(err) != "the OAuth server answered 401 invalid_client" {
		t.Errorf("got %v", err)
	}
	for _, want := range []string{"t2", "t3", "t3"} {
		if got, err := credentials(t.Context(), "", ""); err != nil || got != (email.Credentials{Username: "ada", Token: want}) {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

type sourceFunc func() (*oauth2.Token, error)

func (f sourceFunc) Token() (*oauth2.Token, error) { return f() }

func TestASourceThatHangsOrPanics(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	credentials := oauth.Credentials("ada", sourceFunc(func() (*oauth2.Token, error) {
		cancel()
		<-release
		panic("s3cret")
	}))
	if _, err := credentials(ctx, "", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(release)
	if _, err := credentials(t.Context(), "", ""); fmt.Sprint(err) != "the OAuth token source panicked with a string" {
		t.Errorf("got %v", err)
	}
}
