package twilio

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/contract"
)

// suppressing holds the error codes that are about the number. A phone that is switched
// off (30003) and a carrier's filter (30007) are not among them.
var suppressing = map[string]contract.FeedbackKind{
	"21610": contract.FeedbackComplained, // the user sent STOP
	"21211": contract.FeedbackBounced,    // not a valid number
	"21614": contract.FeedbackBounced,    // not a mobile number
	"30005": contract.FeedbackBounced,    // unknown to the carrier
	"30006": contract.FeedbackBounced,    // a landline
}

// errorCode returns the code alone, because Twilio's message quotes the number.
func errorCode(reply post.Reply) string {
	var body struct{ Code int }
	if json.Unmarshal(reply.Body, &body) != nil || body.Code <= 0 || body.Code > 99999 {
		return ""
	}
	return strconv.Itoa(body.Code)
}

// outcome takes an unknown 400 as permanent, since Twilio adds codes. A failed login is retried.
func outcome(reply post.Reply) error {
	code := errorCode(reply)
	if kind, ok := suppressing[code]; ok {
		return channel.Suppress(reply.Err(code), kind)
	}
	switch {
	case reply.Status >= http.StatusInternalServerError: // the text may have been taken all the same
		reply = reply.AtLeast(listDelay)
	case code == "21611": // the sender's queue is full
		return reply.Err(code)
	}
	return reply.Err(code, http.StatusBadRequest)
}
