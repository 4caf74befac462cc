package email

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/contract"
)

// step is a part of an SMTP session, named as an operator reads it.
type step string

const (
	stepConnect   step = "SMTP connection"
	stepLogin     step = "SMTP login"
	stepSender    step = "SMTP MAIL"
	stepRecipient step = "SMTP RCPT"
	stepData      step = "SMTP DATA"
)

type stepError struct {
	step step
	err  error
}

func (e stepError) Error() string { return string(e.step) + " failed" }

// classify turns a failed step into an error that is safe to store, and marks
// it if it is permanent, or if the mailbox is gone.
func classify(ctx context.Context, err error, login Credentials) error {
	failure, ok := errors.AsType[stepError](err)
	if !ok {
		return err
	}
	reply, ok := errors.AsType[*textproto.Error](failure.err)
	switch {
	case ok:
		err = fmt.Errorf("%w: %s", failure, quote(reply, failure.step, login))
		return mark(err, failure.step, reply)
	case ctx.Err() != nil:
		return fmt.Errorf("%w: %w", failure, ctx.Err())
	case errors.As(failure.err, new(textproto.ProtocolError)), errors.Is(failure.err, smtp.ErrUnexpectedServerResponse):
		// These quote the reply.
		return fmt.Errorf("%w: the reply was not understood", failure)
	default:
		return fmt.Errorf("%w: %w", failure, failure.err)
	}
}

// mark says of err what the reply means for the message and its address.
func mark(err error, step step, reply *textproto.Error) error {
	status, words := statusCode.FindString(reply.Msg), mailbox.ReplaceAllString(reply.Msg, "")
	aboutRecipient := step == stepRecipient && !senderRefused.MatchString(words)
	switch {
	case step != stepConnect && step != stepLogin && (status == "5.3.4" || status == "5.2.3"):
		return channel.TooLarge(err)
	case !isPermanent(step, reply.Code):
		return err
	case aboutRecipient && status == "5.1.1":
		return channel.Suppress(err, contract.FeedbackBounced)
	case aboutRecipient && slices.Contains(deadMailbox, status):
		return channel.Gone(err)
	case slices.Contains(spentQuota, status), status == "5.2.0" && reply.Code == 554, senderAtFault.MatchString(words):
		return err // every message meets it, so the channel is held until one gets through
	default:
		return channel.Permanent(err)
	}
}

var (
	// spentQuota lists how Gmail and Microsoft say that the sender has sent enough for today.
	spentQuota = []string{"5.4.5", "5.1.90"}
	// senderAtFault finds what has no code of its own. Postfix refuses the name in EHLO only at RCPT.
	senderAtFault = regexp.MustCompile(`(?i)SubmissionQuotaExceeded|\b(helo|ehlo)\b`)
	// senderRefused finds a refusal of From that a relay has put off until RCPT.
	senderRefused = regexp.MustCompile(`(?i)\bsender (address|verif|unknown|rejected)`)
)

// deadMailbox lists the status codes of RFC 3463 and RFC 7505 that say so. A bare
// 550 does not: relays also give it when they refuse the sender. Unlike 5.1.1, these do not suppress the address:
// a relay with faulty DNS says 5.1.2 of every domain.
var deadMailbox = []string{"5.1.2", "5.1.3", "5.1.6", "5.1.10"}

func isPermanent(step step, code int) bool {
	switch {
	case step == stepConnect, step == stepLogin, code == 530:
		// These say nothing of the message, and the operator can mend them. 530 asks for a login.
		return false
	case step == stepRecipient && code == 552:
		return false // an old way to say 452: RFC 5321, 4.5.3.1.10
	default:
		return code >= 500
	}
}

var (
	statusCode = regexp.MustCompile(`^[245]\.\d{1,3}\.\d{1,3}\b`)
	mailbox    = regexp.MustCompile(`("[^"]*"|[^\s<]+)@[^\s>]+`)
)

// quote returns a reply without the password or any address. Of a reply to a
// login it keeps only the codes, since the rest may echo a part of what was sent.
func quote(reply *textproto.Error, step step, login Credentials) string {
	text := reply.Msg
	if step == stepLogin {
		text = statusCode.FindString(text)
	}
	if login.Password != "" {
		encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
		for _, secret := range []string{encode("\x00" + login.Username + "\x00" + login.Password), encode(login.Password), login.Password} {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	if login.Token != "" {
		text = strings.ReplaceAll(text, login.Token, "[secret]")
	}
	text = mailbox.ReplaceAllString(text, "[address]")
	return outline.Cut(outline.Line(fmt.Sprintf("%d %s", reply.Code, text)), 300)
}
