package fcm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	gojwt "github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/belfry/belfry/channel/internal/post"
)

const scope = "https://www.googleapis.com/auth/firebase.messaging"

// Credentials let a tenant's messages into one Firebase project.
type Credentials struct {
	// ServiceAccount is the content of a service account's JSON key file.
	ServiceAccount string
	// ProjectID is the service account's own project unless set.
	ProjectID string
}

// Check says what is wrong with c, and quotes none of it. It does no I/O.
func (c Credentials) Check() error {
	_, err := c.open()
	return err
}

// session holds the access token of one service account.
type session struct {
	project string
	account jwt.Config
	token   atomic.Pointer[oauth2.Token]
	// turn is held by the one sender that fetches a token. Unlike a mutex, it can be given up on.
	turn chan struct{}
	// reached holds the tenants for which the project has accepted a message.
	reached sync.Map
}

func (c Credentials) open() (*session, error) {
	var file struct {
		ProjectID string `json:"project_id"`
		Email     string `json:"client_email"`
		KeyID     string `json:"private_key_id"`
		Key       string `json:"private_key"`
	}
	if json.Unmarshal([]byte(c.ServiceAccount), &file) != nil || file.Email == "" || cmp.Or(c.ProjectID, file.ProjectID) == "" {
		return nil, errors.New("fcm: Credentials.ServiceAccount must hold a service account's JSON key, with client_email and project_id")
	}
	if _, err := gojwt.ParseRSAPrivateKeyFromPEM([]byte(file.Key)); err != nil {
		return nil, errors.New("fcm: Credentials.ServiceAccount must have an RSA key in private_key")
	}
	return &session{
		project: cmp.Or(c.ProjectID, file.ProjectID), turn: make(chan struct{}, 1),
		account: jwt.Config{Email: file.Email, PrivateKey: []byte(file.Key), PrivateKeyID: file.KeyID, Scopes: []string{scope}},
	}, nil
}

// fresh returns the token if it will outlast a send, and otherwise nil.
func (s *session) fresh() *oauth2.Token {
	if token := s.token.Load(); token != nil && (token.Expiry.IsZero() || time.Until(token.Expiry) > time.Minute) {
		return token
	}
	return nil
}

func (s *session) accessToken(ctx context.Context, client *post.Client, tokenURL string) (*oauth2.Token, error) {
	if token := s.fresh(); token != nil {
		return token, nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if token := s.fresh(); token != nil {
		return token, nil
	}

	// The library sends without a context and quotes replies in its errors, so client sends for it.
	var failure error
	through := roundTripper(func(r *http.Request) (*http.Response, error) {
		defer r.Body.Close()
		form, _ := io.ReadAll(r.Body) // it is in memory
		reply, err := client.Do(ctx, r.Method, tokenURL, r.Header, form)
		var refusal struct{ Error string }
		_ = json.Unmarshal(reply.Body, &refusal) // what does not parse has no code
		if failure = cmp.Or(err, reply.Err(post.Code(refusal.Error, string(form)))); failure != nil {
			return nil, failure
		}
		return &http.Response{StatusCode: reply.Status, Body: io.NopCloser(bytes.NewReader(reply.Body))}, nil
	})
	account := s.account
	account.TokenURL = tokenURL
	token, err := account.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: through})).Token()
	if err != nil || token.AccessToken == "" {
		return nil, cmp.Or(failure, errors.New("the reply holds none"))
	}
	s.token.Store(token)
	return token, nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
