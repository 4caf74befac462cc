package post

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/channel"
)

// maxWait keeps one reply from parking a message past its days of retries.
const maxWait = 24 * time.Hour

// Reply is a server's answer.
type Reply struct {
	Status int
	// Body is the start of the body. It may echo a secret: see [Code].
	Body []byte
	// Wait is what the Retry-After header asked for, or zero.
	Wait time.Duration
}

// Err returns nil for a 2xx status. Any other is an error that names the status
// and the service's own code, if any, and is retried unless listed as permanent.
func (r Reply) Err(code string, permanent ...int) error {
	if r.Status/100 == 2 {
		return nil
	}
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status)))
	if code != "" {
		text += " (" + code + ")"
	}
	if slices.Contains(permanent, r.Status) {
		return channel.Permanent(errors.New(text))
	}
	return channel.RetryAfter(errors.New(text), r.Wait)
}

var codeShape = regexp.MustCompile(`^[A-Za-z_]{1,64}$`)

// Code returns a service's error code if it is safe to show: one word, and no
// echo of the secret. Otherwise it returns "".
func Code(code, secret string) string {
	if !codeShape.MatchString(code) || strings.Contains(secret, code) || strings.Contains(code, secret) {
		return ""
	}
	return code
}

// Seconds turns a wait that a server asked for into a duration, of a day at most.
func Seconds(seconds float64) time.Duration {
	if seconds > 0 {
		return time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second))
	}
	return 0
}

// retryAfter reads both forms of the header: seconds, and a date.
func retryAfter(value string) time.Duration {
	if at, err := http.ParseTime(value); err == nil {
		return Seconds(time.Until(at).Seconds())
	}
	seconds, _ := strconv.ParseFloat(value, 64)
	return Seconds(seconds)
}

// AtLeast returns r with a wait of no less than least.
func (r Reply) AtLeast(least time.Duration) Reply {
	r.Wait = max(r.Wait, least)
	return r
}
