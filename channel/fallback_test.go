package channel_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

func returning(err error) channel.AdapterFunc {
	return func(context.Context, channel.Message) error { return err }
}

func unused(t *testing.T) channel.AdapterFunc {
	t.Helper()
	return func(context.Context, channel.Message) error {
		t.Error("the secondary was called")
		return nil
	}
}

func ExampleFallback() {
	primary := channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
		fmt.Println("primary refuses", m.ID)
		return channel.Permanent(errors.New("the account is closed"))
	})
	secondary := channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
		fmt.Println("secondary sends", m.ID)
		return nil
	})
	fmt.Println(channel.Fallback(primary, secondary).Send(context.Background(), channel.Message{ID: "m1"}))
	// Output:
	// primary refuses m1
	// secondary sends m1
	// <nil>
}

func TestFallbackSendsOnceWhenThePrimaryWorks(t *testing.T) {
	t.Parallel()
	if err := channel.Fallback(returning(nil), unused(t)).Send(t.Context(), channel.Message{}); err != nil {
		t.Error(err)
	}
}

func TestFallbackDoesNotGoRoundAComplaint(t *testing.T) {
	t.Parallel()
	stop := returning(channel.Suppress(errors.New("the user sent STOP"), contract.FeedbackComplained))
	for _, both := range []channel.Adapter{channel.Fallback(stop, unused(t)), channel.Fallback(returning(errors.New("down")), stop)} {
		if err := both.Send(t.Context(), channel.Message{}); channel.SuppressKind(err) != contract.FeedbackComplained {
			t.Errorf("got %v", err)
		}
	}
}

func TestFallbackWhenBothFail(t *testing.T) {
	t.Parallel()
	a, b := errors.New("a"), errors.New("b")
	for name, tt := range map[string]struct {
		first, second error
		permanent     bool
		wait          time.Duration
	}{
		"neither is permanent":        {a, b, false, 0},
		"the first is permanent":      {channel.Permanent(a), channel.RetryAfter(b, time.Minute), false, time.Minute},
		"the second is permanent":     {channel.RetryAfter(a, time.Minute), channel.Permanent(b), false, time.Minute},
		"both are permanent":          {channel.Permanent(a), channel.Permanent(b), true, 0},
		"the first has a longer wait": {channel.RetryAfter(a, time.Hour), channel.RetryAfter(b, time.Second), false, time.Hour},
		"the second has":              {channel.RetryAfter(a, time.Second), channel.RetryAfter(b, time.Hour), false, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := channel.Fallback(returning(tt.first), returning(tt.second)).Send(t.Context(), channel.Message{})
			if fmt.Sprint(err) != "primary: a; secondary: b" {
				t.Errorf("got %v", err)
			}
			wantMarks(t, err, tt.permanent, tt.wait)
		})
	}
}

func TestFallbackIsGoneOnlyIfBothAre(t *testing.T) {
	t.Parallel()
	passing := errors.New("a")
	permanent, gone := channel.Permanent(passing), channel.Gone(passing)
	for name, tt := range map[string]struct {
		one, other      error
		permanent, gone bool
	}{
		"the other may recover":  {gone, passing, false, false},
		"the other is permanent": {gone, permanent, true, false},
		"the other is gone":      {gone, gone, true, true},
	} {
		for _, both := range []channel.Adapter{
			channel.Fallback(returning(tt.one), returning(tt.other)), channel.Fallback(returning(tt.other), returning(tt.one)),
		} {
			err := both.Send(t.Context(), channel.Message{})
			if fmt.Sprint(err) != "primary: a; secondary: a" || channel.IsPermanent(err) != tt.permanent || channel.IsGone(err) != tt.gone {
				t.Errorf("%s: got %v, permanent %t, gone %t", name, err, channel.IsPermanent(err), channel.IsGone(err))
			}
		}
	}
}

func TestFallbackLeavesTimeForTheSecondary(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		primary       func(ctx context.Context, release <-chan struct{})
		timeout, want time.Duration
	}{
		"it hangs":               {func(ctx context.Context, _ <-chan struct{}) { <-ctx.Done() }, 30 * time.Second, 15 * time.Second},
		"it ignores its context": {func(_ context.Context, release <-chan struct{}) { <-release }, 30 * time.Second, 15 * time.Second},
		"there is no deadline":   {func(ctx context.Context, _ <-chan struct{}) { <-ctx.Done() }, 0, time.Minute},
		"it panics":              {func(context.Context, <-chan struct{}) { panic("oops") }, 30 * time.Second, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				ctx, start, release := t.Context(), time.Now(), make(chan struct{})
				defer close(release)
				if tt.timeout > 0 {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, tt.timeout)
					defer cancel()
				}
				primary := channel.AdapterFunc(func(ctx context.Context, _ channel.Message) error {
					tt.primary(ctx, release)
					return ctx.Err()
				})
				secondary := channel.AdapterFunc(func(ctx context.Context, _ channel.Message) error { return ctx.Err() })
				err := channel.Fallback(primary, secondary).Send(ctx, channel.Message{})
				if took := time.Since(start); err != nil || took != tt.want {
					t.Errorf("got %v after %s, want success after %s", err, took, tt.want)
				}
			})
		})
	}
}

func TestFallbackStopsWithItsCaller(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	primary := channel.AdapterFunc(func(context.Context, channel.Message) error {
		cancel()
		return channel.Permanent(errors.New("refused"))
	})
	err := channel.Fallback(primary, unused(t)).Send(ctx, channel.Message{})
	if !errors.Is(err, context.Canceled) || channel.IsPermanent(err) {
		t.Errorf("got %v, want a cancellation that is retried", err)
	}
}

type previewing struct{ channel.Adapter }

func (previewing) Preview(m channel.Message) (string, []byte, error) {
	return "text/plain", []byte(m.ID), nil
}

func TestFallbackPreviewsLikeItsPrimary(t *testing.T) {
	t.Parallel()
	type previewer interface {
		Preview(channel.Message) (string, []byte, error)
	}
	if _, ok := channel.Fallback(returning(nil), previewing{}).(previewer); ok {
		t.Error("it has a preview that its primary lacks")
	}
	_, body, err := channel.Fallback(previewing{}, returning(nil)).(previewer).Preview(channel.Message{ID: "m1"})
	if string(body) != "m1" || err != nil {
		t.Errorf("got %q, %v", body, err)
	}
}

type phones struct{ channel.AdapterFunc }

func (phones) CheckDevice(string) error { return errors.New("is no token") }
func (phones) Immediate() bool          { return true }
func (phones) PublicKey() string        { return "key" }

func TestFallbackHasDevicesIfItsPrimaryHas(t *testing.T) {
	t.Parallel()
	both, hasDevices := channel.Fallback(phones{returning(nil)}, unused(t)).(channel.DeviceAdapter)
	if !hasDevices || both.CheckDevice("x") == nil || !channel.IsImmediate(both) || channel.PublicKey(both) != "key" {
		t.Error("it has lost one of its primary's methods")
	}
	plain := channel.Fallback(returning(nil), phones{})
	if _, hasDevices := plain.(channel.DeviceAdapter); hasDevices || channel.IsImmediate(plain) {
		t.Error("it has a method that its primary lacks")
	}
}
