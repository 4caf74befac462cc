// Package application asks a team's own application what a Go host would answer
// in code: who may read a record, what it is called, who is in a group, how
// to reach a user, and what a tenant has of its own.
// Each question is a POST, signed as Standard Webhooks says.
package application

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/signature"
)

const (
	// usersPerCall keeps a request under the 100 KB at which web frameworks start to refuse bodies.
	usersPerCall  = 1_000
	maxReplyBytes = 8 << 20
)

// Client calls the application. The module gives each call its deadline.
type Client struct {
	secrets []string
	http    *http.Client
}

// New returns a client that signs with each of secrets, so that one can be rotated.
// With none, it refuses to send.
func New(secrets []string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	return &Client{secrets: secrets, http: &http.Client{
		Transport: transport,
		// A redirect is most often to a login page, and would take the signed body elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close drops the idle connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

type question struct {
	Type       string   `json:"type"`
	TenantID   string   `json:"tenantId"`
	SourceType string   `json:"sourceType,omitzero"`
	SourceID   string   `json:"sourceId,omitzero"`
	UserIDs    []string `json:"userIds,omitzero"`
	SourceIDs  []string `json:"sourceIds,omitzero"`
	Pairs      []pair   `json:"pairs,omitzero"`
	Channel    string   `json:"channel,omitzero"`
	Address    string   `json:"address,omitzero"`
	// Cursor is sent for a group's first page too, where it is empty.
	Cursor *string `json:"cursor,omitzero"`
}

// noList refuses a reply that lacks its list. To take that for "nobody" would drop an event without a trace of the fault.
func noList(name string) error { return fmt.Errorf("the application's reply has no list %q", name) }

// Access asks endpoint which users may read a source.
func (c *Client) Access(endpoint string) belfry.Access {
	return func(ctx context.Context, source contract.Source, userIDs []string) (allowed []string, err error) {
		for some := range slices.Chunk(userIDs, usersPerCall) {
			var reply struct {
				Allowed []string `json:"allowed"`
			}
			if err := c.ask(ctx, endpoint, question{Type: "access", SourceType: source.Type, SourceID: source.ID, UserIDs: some}, &reply); err != nil {
				return nil, err
			}
			if reply.Allowed == nil {
				return nil, noList("allowed")
			}
			allowed = append(allowed, reply.Allowed...)
		}
		return allowed, nil
	}
}

// Directory asks endpoint how to reach users.
func (c *Client) Directory(endpoint string) belfry.Directory {
	return func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
		contacts := make(map[string]channel.Contact)
		for some := range slices.Chunk(userIDs, usersPerCall) {
			var reply struct {
				Users []struct {
					ID        string            `json:"id"`
					Name      string            `json:"name"`
					Locale    string            `json:"locale"`
					Addresses map[string]string `json:"addresses"`
				} `json:"users"`
			}
			if err := c.ask(ctx, endpoint, question{Type: "directory", UserIDs: some}, &reply); err != nil {
				return nil, err
			}
			if reply.Users == nil {
				return nil, noList("users")
			}
			for i, user := range reply.Users {
				if user.ID == "" {
					return nil, fmt.Errorf("the application's reply has no users[%d].id", i)
				}
				contacts[user.ID] = channel.Contact{Name: user.Name, Locale: user.Locale, Addresses: user.Addresses}
			}
		}
		return contacts, nil
	}
}

// ask quotes neither the URL nor the reply in its errors, since they are stored.
func (c *Client) ask(ctx context.Context, endpoint string, q question, reply any) error {
	principal, _ := host.PrincipalFrom(ctx)
	q.TenantID = principal.TenantID
	request, err := c.signedRequest(ctx, endpoint, q)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the application did not answer: %w", failure.Err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the application answered %d, not 200", response.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return fmt.Errorf("read the application's reply: %w", err)
	}
	if refusal, ok := errors.AsType[*contract.Error](input.DecodeJSON(body, reply)); ok {
		return fmt.Errorf("the application's reply: %s", strings.TrimSpace(refusal.Field+" "+refusal.Message))
	}
	return nil
}

func (c *Client) signedRequest(ctx context.Context, endpoint string, q question) (*http.Request, error) {
	body, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.Header, err = signature.Header(rand.Text(), body, c.secrets); err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Belfry")
	// A question changes nothing. This sends no header, and lets net/http ask again
	// if the application has just closed the idle connection.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}
