package token_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry/belfry/internal/httpapi/token"
)

func signer(secrets ...string) (s token.Signer) {
	for _, secret := range secrets {
		s.Secrets = append(s.Secrets, []byte(secret))
	}
	return s
}

// Links in mail that has been sent must go on working, so the format cannot change.
func TestTheFormatOfATokenIsFixed(t *testing.T) {
	got, ok := signer("a secret").Verify("gtAfFmQq8ulWnWEw5C_6tmFjbWUAYm9iAGVtYWlsAHRhc2tzAG1lbnRpb25z")
	want := token.Unsubscribe{TenantID: "acme", UserID: "bob", Channel: "email", Categories: []string{"tasks", "mentions"}}
	if diff := cmp.Diff(want, got); !ok || diff != "" {
		t.Errorf("accepted: %t; -want +got:\n%s", ok, diff)
	}
}

// FuzzToken signs a claim, and then writes junk over a part of its token.
func FuzzToken(f *testing.F) {
	f.Add("acme", "bob", "email", "tasks,mentions", uint(0), uint(1), "B")
	f.Add("", "a/b?c#d", "e-mail", "ü", uint(30), uint(0), "\r\n")
	f.Add("", "bob", "email", "tasks", uint(0), uint(1000), "")
	f.Add("", "bob", "email", "tasks", uint(1000), uint(0), "=")
	f.Fuzz(func(t *testing.T, tenant, user, channel, categories string, from, length uint, junk string) {
		id := strings.NewReplacer("\x00", "").Replace // no id holds a NUL
		claim := token.Unsubscribe{TenantID: id(tenant), UserID: id(user), Channel: id(channel), Categories: strings.Split(id(categories), ",")}
		link := signer("old", "older").Sign(claim)
		if url.PathEscape(link) != link {
			t.Fatalf("%q is not safe in a path", link)
		}
		if got, ok := signer("new", "old").Verify(link); !ok || !cmp.Equal(got, claim) {
			t.Fatalf("%+v came back as %+v, %t", claim, got, ok)
		}
		if slices.ContainsFunc([]token.Signer{signer("new", "older"), signer()}, func(s token.Signer) bool {
			_, ok := s.Verify(link)
			return ok
		}) {
			t.Fatal("it is accepted without the secret that signed it")
		}

		from = min(from, uint(len(link)))
		altered := link[:from] + junk + link[from+min(length, uint(len(link))-from):]
		// A line break is the one harmless change: a mail header may be folded.
		same := strings.NewReplacer("\r", "", "\n", "").Replace(altered) == link
		if got, ok := signer("old").Verify(altered); ok != same || ok && !cmp.Equal(got, claim) {
			t.Fatalf("%q, altered from %q, gives %+v, %t", altered, link, got, ok)
		}
	})
}
