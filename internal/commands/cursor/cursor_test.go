package cursor_test

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testseed"
)

func TestATokenComesBackOnlyWholeAndToItsOwner(t *testing.T) {
	t.Parallel()
	testseed.Check(t, func(t *rapid.T) {
		want := rapid.OneOf(rapid.String(), rapid.StringMatching(`\\{0,3}u0000`)).Filter(func(s string) bool { return !strings.ContainsRune(s, 0) }).Draw(t, "position")
		token := cursor.Encode("bob", want)
		var got string
		if err := cursor.Decode("bob", "cursor", token, &got); err != nil || got != want {
			t.Fatalf("got %q, %v", got, err)
		}
		cut := token[:rapid.IntRange(1, len(token)-1).Draw(t, "cut")]
		if cursor.Decode("ada", "cursor", token, &got) == nil || cursor.Decode("bob", "cursor", cut, &got) == nil {
			t.Fatal("another's token, or a part of one, was accepted")
		}
	})
}

// Tokens are not signed, so a caller can put any position in one. The fuzzer is
// given that power too, or the checksum would stop all that it tries.
func FuzzCursor(f *testing.F) {
	for _, position := range []string{
		``, `null`, `"bob"`, `"\u0000"`, `"\\\u0000"`, `"\ud800"`, `-9223372036854775808`, `{"sourceType":"task","sourceId":"\u0000"}`,
		`{"Now":"0000-01-01T00:00:00+23:59","Xmax":-1,"Running":null}`,
		`{"AsOf":{"Now":"9999-12-31T23:59:59-23:59","Xmax":9223372036854775807,"Running":[1,-1]},"At":"0000-01-01T00:00:00Z","EventID":0}`,
	} {
		f.Add([]byte(position))
	}
	shared := testhost.New(f)
	shared.Notify("bob", "item")
	event := shared.Events()[0].ID
	ctx := host.WithPrincipal(f.Context(), host.Principal{ActorID: "bob", Scopes: append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeOperate)})
	lists := map[string]struct{ owner, input string }{
		"listNotifications":             {"notifications", `{"cursor":%q}`},
		"listNotificationGroups":        {"groups", `{"cursor":%q}`},
		"markAllNotifications":          {"asOf", `{"as":"read","asOf":%q}`},
		"listNotificationSubscriptions": {"subscriptions", `{"cursor":%q}`},
		"listNotificationSubscribers":   {"subscribers\x00task\x0042", `{"sourceType":"task","sourceId":"42","cursor":%q}`},
		"listNotificationEvents":        {"events\x00", `{"cursor":%q}`},
		"getNotificationEvent":          {"recipients\x00" + event + "\x00", `{"id":"` + event + `","cursor":%q}`},
	}
	commands := slices.DeleteFunc(shared.Commands(), func(c host.Command) bool { return lists[c.Name].owner == "" })

	f.Fuzz(func(t *testing.T, position []byte) {
		h := shared.In(t)
		tx := h.Begin()
		for _, c := range commands {
			owner := "\x00bob\x00" + lists[c.Name].owner
			token := base64.RawURLEncoding.EncodeToString(append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(append([]byte(owner), position...))), position...))
			_, err := c.Call(ctx, tx, fmt.Appendf(nil, lists[c.Name].input, token))
			if err != nil && (string(position) == "null" || !errors.As(err, new(*contract.Error))) { // null fits every list, so it shows that the checksum is right
				t.Fatalf("%s: %v", c.Name, err)
			}
		}
		h.Check(tx.Commit(ctx))
	})
}
