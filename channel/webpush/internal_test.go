package webpush

import (
	"crypto/ecdh"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry/belfry/channel"
)

// The example in section 5 of RFC 8291.
func TestEncryptionMatchesTheRFC(t *testing.T) {
	t.Parallel()
	to, err := parseSubscription(`{"endpoint":"https://push.example.net/push/1","keys":{"auth":"BTBZMqHH6r4Tts7J_aSIgg",
		"p256dh":"BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"}}`, false)
	if err != nil {
		t.Fatal(err)
	}
	key, err := ecdh.P256().NewPrivateKey(decode("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"))
	if err != nil {
		t.Fatal(err)
	}
	const want = "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_" +
		"yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
	body, err := encryptWith(key, decode("DGv6ra1nlYgDCS1FRnbzlw"), []byte("When I grow up, I want to be a watermelon"), to)
	if encode(body) != want {
		t.Errorf("got %s, %v", encode(body), err)
	}
}

func TestTokenIsSharedByOriginAndRenewed(t *testing.T) {
	t.Parallel()
	private, _ := GenerateKey()
	v, err := newVAPID(Config{PrivateKey: private, Subject: "mailto:ops@example.com"})
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now().Truncate(signEvery)
	header := func(origin string, after time.Duration) string {
		value, err := v.authorization(subscription{origin: origin}, start.Add(after))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	first := header("https://a.example", 0)
	if header("https://a.example", time.Hour) != first || header("https://b.example", 0) == first || header("https://a.example", signEvery) == first {
		t.Error("a token must serve one origin, for two hours")
	}
}

func TestAppleGetsNoTopic(t *testing.T) {
	t.Parallel()
	m := channel.Message{Items: []channel.Item{{Title: "Hello"}}}
	note, _, _ := render(m)
	for origin, want := range map[string]string{"https://web.push.apple.com": "", "https://push.example.net": note.Key} {
		if got := headerOf(m, note, subscription{origin: origin}).Get("Topic"); got != want {
			t.Errorf("%s: got the topic %q, want %q", origin, got, want)
		}
	}
}

func TestTurns(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var all turns
		var ends []func()
		take := func(who user, wantErr error, wantWait time.Duration) {
			t.Helper()
			started := time.Now()
			done, err := all.take(t.Context(), who)
			if waited := time.Since(started); (err == nil) != (wantErr == nil) || waited != wantWait {
				t.Fatalf("%v: got %v after %s, want %v after %s", who, err, waited, wantErr, wantWait)
			}
			if err == nil {
				ends = append(ends, done)
			}
		}
		ada := user{"acme", "ada"}
		for range turnsPerUser {
			take(ada, nil, 0)
		}
		time.AfterFunc(turnWait/2, ends[0])
		take(ada, nil, turnWait/2)
		take(ada, errNoTurn, turnWait)
		take(ada, errNoTurn, 0)
		take(user{"acme", "bob"}, nil, 0)
		take(user{"globex", "ada"}, nil, 0)
		for _, done := range ends[1:] {
			done()
		}
		if len(all.users) != 0 {
			t.Errorf("%d users are still kept", len(all.users))
		}
	})
}
