// Package oauth logs in to a relay by XOAUTH2, as Microsoft 365 and Gmail ask.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/belfry/belfry/channel/email"
)

// Credentials returns a function for [email.Config.Credentials] that logs in as
// username with the tokens of source. A token is reused until it expires.
func Credentials(username string, source oauth2.TokenSource) func(ctx context.Context, tenantID, address string) (email.Credentials, error) {
	source = oauth2.ReuseTokenSource(nil, source)
	var calls singleflight.Group
	return func(ctx context.Context, _, _ string) (email.Credentials, error) {
		if username == "" {
			return email.Credentials{}, errors.New("oauth: the username is empty")
		}
		// A source takes no context. If it hangs, one call is left waiting, and no sender.
		select {
		case <-ctx.Done():
			return email.Credentials{}, fmt.Errorf("wait for an OAuth token: %w", ctx.Err())
		case result := <-calls.DoChan("", func() (any, error) { return accessToken(source) }):
			return email.Credentials{Username: username, Token: result.Val.(string)}, result.Err
		}
	}
}

// errorCode matches the codes of RFC 6749, such as invalid_grant.
var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// accessToken quotes neither the URL nor the reply in its errors, since they are stored.
func accessToken(source oauth2.TokenSource) (_ string, err error) {
	defer func() { // no caller can recover on this goroutine
		if value := recover(); value != nil {
			err = fmt.Errorf("the OAuth token source panicked with a %T", value)
		}
	}()
	token, err := source.Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "", fmt.Errorf("the OAuth server answered %d %s", refusal.Response.StatusCode, errorCode.FindString(refusal.ErrorCode))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return "", fmt.Errorf("get an OAuth token: %w", err)
	}
	if token.AccessToken == "" {
		return "", errors.New("the OAuth token is empty")
	}
	return token.AccessToken, nil
}
