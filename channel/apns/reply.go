package apns

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/post"
)

type refusal struct {
	Reason string
	// Timestamp is when a token was found dead, in milliseconds.
	Timestamp int64
}

func refusalIn(reply post.Reply) (r refusal) {
	_ = json.Unmarshal(reply.Body, &r) // what does not parse has no reason
	return r
}

// mendable lists the reasons for a 400 that pass, or that an operator can put right.
var mendable = []string{"IdleTimeout", "BadTopic", "TopicDisallowed"}

// outcome forgets a device only on a 410. BadDeviceToken and DeviceTokenNotForTopic
// are also what every device gets when the environment or the topic is wrong.
func outcome(reply post.Reply, r refusal, m channel.Message) error {
	shown := post.Code(r.Reason, m.Address)
	switch {
	case reply.Status == http.StatusGone && (r.Reason == "Unregistered" || r.Reason == "ExpiredToken"):
		if r.Timestamp > 0 && m.RegisteredAt.After(time.UnixMilli(r.Timestamp)) {
			return channel.Permanent(reply.Err(shown))
		}
		return channel.Gone(reply.Err(shown))
	case reply.Status == http.StatusRequestEntityTooLarge:
		return channel.TooLarge(reply.Err(shown))
	case r.Reason == "Forbidden":
		return channel.Permanent(reply.Err(shown))
	case slices.Contains(mendable, r.Reason):
		return reply.Err(shown)
	case reply.Status == http.StatusTooManyRequests:
		reply = reply.AtLeast(time.Minute)
	case reply.Status >= http.StatusInternalServerError:
		reply = reply.AtLeast(15 * time.Minute) // as Apple asks
	}
	return reply.Err(shown, http.StatusBadRequest)
}
