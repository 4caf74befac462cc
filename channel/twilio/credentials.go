package twilio

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"regexp"

	"github.com/belfry/belfry/channel/internal/account"
)

// Credentials let a tenant's texts leave from one sender.
type Credentials struct {
	// AccountSID starts with "AC".
	AccountSID string
	// AuthToken logs in, unless there is an API key. Callbacks need it either way, since Twilio signs with it.
	AuthToken string
	// APIKeySID, which starts with "SK", and APIKeySecret are optional. The key must be allowed to create and list messages.
	APIKeySID, APIKeySecret string
	// From is a number in E.164, a short code, a sender's name, or the SID of a Messaging Service.
	From string
}

var (
	accountShape = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)
	serviceShape = regexp.MustCompile(`^MG[0-9a-fA-F]{32}$`)
)

// Check says what is wrong with c, and quotes none of it. It does no I/O.
func (c Credentials) Check() error {
	switch {
	case !accountShape.MatchString(c.AccountSID):
		return errors.New("twilio: Credentials.AccountSID must be AC and 32 hexadecimal digits")
	case (c.APIKeySID == "") != (c.APIKeySecret == ""):
		return errors.New("twilio: Credentials.APIKeySID and Credentials.APIKeySecret go together")
	case c.AuthToken == "" && c.APIKeySID == "":
		return errors.New("twilio: Credentials.AuthToken or an API key is required")
	case c.From == "":
		return errors.New("twilio: Credentials.From is required")
	}
	return nil
}

func (c Credentials) authorization() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(cmp.Or(c.APIKeySID, c.AccountSID)+":"+cmp.Or(c.APIKeySecret, c.AuthToken)))
}

func (c Credentials) senderField() string {
	if serviceShape.MatchString(c.From) {
		return "MessagingServiceSid"
	}
	return "From"
}

func (a *Adapter) credentials(ctx context.Context, tenantID string) (Credentials, error) {
	c, err := account.Credentials(ctx, tenantID, a.config.Credentials)
	switch {
	case err != nil:
		return c, err
	case c.AuthToken == "" && a.config.CallbackURL != "":
		return c, errors.New("twilio: Config.CallbackURL needs Credentials.AuthToken")
	}
	return c, c.Check()
}
