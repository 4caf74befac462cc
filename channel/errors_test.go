package channel_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
)

func TestErrorMarks(t *testing.T) {
	t.Parallel()
	cause := errors.New("refused")
	for name, tt := range map[string]struct {
		err       error
		permanent bool
		wait      time.Duration
	}{
		"unmarked":            {cause, false, 0},
		"permanent":           {channel.Permanent(cause), true, 0},
		"gone":                {channel.Gone(cause), true, 0},
		"a wait":              {channel.RetryAfter(cause, time.Minute), false, time.Minute},
		"both":                {channel.RetryAfter(channel.Permanent(cause), time.Minute), true, time.Minute},
		"the outer wait wins": {channel.RetryAfter(channel.RetryAfter(cause, time.Hour), time.Second), false, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if tt.err.Error() != cause.Error() || !errors.Is(tt.err, cause) {
				t.Errorf("the mark changed or hid its cause: %v", tt.err)
			}
			wantMarks(t, tt.err, tt.permanent, tt.wait)
			wantMarks(t, fmt.Errorf("wrapped: %w", tt.err), tt.permanent, tt.wait)
		})
	}
}

func TestMarkingNilGivesNil(t *testing.T) {
	t.Parallel()
	if err := errors.Join(channel.Permanent(nil), channel.Gone(nil), channel.RetryAfter(nil, time.Second)); err != nil {
		t.Errorf("got %v", err)
	}
	wantMarks(t, nil, false, 0)
}

func wantMarks(t *testing.T, err error, permanent bool, wait time.Duration) {
	t.Helper()
	if channel.IsPermanent(err) != permanent || channel.RetryWait(err) != wait {
		t.Errorf("%v: permanent %t and wait %s, want %t and %s", err, channel.IsPermanent(err), channel.RetryWait(err), permanent, wait)
	}
}
