package recipes

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func TestACustomersOwnSlackAndBrand(t *testing.T) {
	t.Parallel()
	s := newApp(t)
	s.exec(`
		INSERT INTO customer VALUES ('acme', 'Acme Works', 'https://acme.example.com', 'https://acme.example.com/logo.png', '#0b6e4f', 'xoxb-acme');
		INSERT INTO project_slack VALUES ('acme', 'web', 'C-ACME'), ('other', 'web', 'C-OTHER');
		INSERT INTO task VALUES ('2', 'others');
		INSERT INTO member VALUES ('others', 'eve')`)
	posts := make(chan string, 10)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var post struct{ Channel string }
		_ = json.NewDecoder(r.Body).Decode(&post)
		posts <- r.Header.Get("Authorization") + " " + post.Channel
		fmt.Fprint(w, `{"ok": true}`)
	}))
	defer service.Close()
	relay := testmail.Start(t, testmail.Options{})
	mailer, err := email.New(email.Config{Addr: relay.Addr, Security: email.NoTLS, From: "Tracker <notify@example.com>"})
	s.must(err)
	defer mailer.Close()
	chat, err := slack.New(slack.Config{Token: s.slackToken, BaseURL: service.URL})
	s.must(err)

	config := s.config()
	config.Tenant, config.Channels = s.brand, map[string]channel.Adapter{"email": mailer, "slack": chat}
	config.BaseURL, config.Secret = config.AppURL+"/notifications", []byte(rand.Text())
	s.module, err = belfry.New(s.pool, config)
	s.must(err)
	s.must(s.module.Migrate(t.Context()))
	s.notify = emitter.New(s.module, emitter.Config{Route: routeToSlack})

	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.assign(ctx, tx, ada, s.task) })
	s.adaComments("Not for Slack")
	s.must(s.try("other", func(ctx context.Context, tx pgx.Tx) error { // who has neither a brand nor a token
		return s.assign(ctx, tx, contract.Actor{ID: "fay", Name: "Fay"}, Task{ID: "2", ProjectID: "web", Title: "Pay", AssigneeID: "eve"})
	}))
	s.must(s.module.Drain(t.Context()))

	testhost.Equal(t, len(posts), 1)
	testhost.Equal(t, <-posts, "Bearer xoxb-acme C-ACME")
	for _, m := range relay.Wait(t, 2) {
		isAcmes := m.To[0].Address == "bob@example.com"
		for _, brand := range []string{"Acme Works", "https://acme.example.com/logo.png", "#0b6e4f", "https://acme.example.com/tasks/"} {
			if strings.Contains(m.HTML, brand) != isAcmes {
				t.Errorf("the mail to %s has %q: %t", m.To[0].Address, brand, !isAcmes)
			}
		}
	}
}
