package fcm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/post"
)

// errorCode returns FCM's own code, or else the general one of Google's APIs.
func errorCode(reply post.Reply) string {
	var body struct {
		Error struct {
			Status  string
			Details []struct {
				Type      string `json:"@type"`
				ErrorCode string
			}
		}
	}
	_ = json.Unmarshal(reply.Body, &body) // what does not parse has no code
	for _, detail := range body.Error.Details {
		if detail.Type == "type.googleapis.com/google.firebase.fcm.v1.FcmError" {
			return detail.ErrorCode
		}
	}
	return body.Error.Status
}

// outcome forgets a device only on FCM's word that it is unregistered. A bare 404 is
// a wrong project, and INVALID_ARGUMENT may be about the message as well as the token.
func outcome(reply post.Reply, code, address string, rightProject bool) error {
	shown := post.Code(code, address)
	switch {
	case code == "UNREGISTERED" && rightProject:
		return channel.Gone(reply.Err(shown))
	case code == "UNREGISTERED", code == "SENDER_ID_MISMATCH":
		return channel.Permanent(reply.Err(shown))
	case reply.Status == http.StatusTooManyRequests:
		reply.Wait = cmp.Or(reply.Wait, time.Minute)
	case reply.Status >= http.StatusInternalServerError:
		reply = reply.AtLeast(10 * time.Second)
	}
	return reply.Err(shown, http.StatusBadRequest)
}
