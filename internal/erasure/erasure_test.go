package erasure_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
)

func erase(t *testing.T, version int16, payload string, people ...*erasure.Person) string {
	t.Helper()
	row := db.GetEventsToEraseRow{SourceType: "task", SourceID: "1", Payload: payload, Version: version}
	event, err := erasure.DecodeEvent(row)
	if err == nil {
		event, _, err = erasure.Erase(event, erasure.NewIndex(people...).InRow(row)...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(event.Payload)
}

func TestWhatGoesFromTheProseOfAUsersOwnEvent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ id, name, address, text, want string }{
		{"bob", "Bob Lee", "", "@bob, Bob Lee's bobsleigh. Ask bob.", "@erased-user, erased-user's bobsleigh. Ask erased-user."},
		{"bob", "", "", "bob.smith, bob-alerts, bob@example.com, users/bob", ""},
		{"bob", "Bob", "", "/users/bob?by=Bob (https://x.example/?u=bob) [x](Bob) www.x.example?bob", ""},
		{"bob", "Bob", "", "[Bob](/users/bob) Bob/Ann", "[erased-user](/users/bob) erased-user/Ann"},
		{"bob", "Ada", "", "Ada Stone met Ada", "Ada Stone met erased-user"},
		{"u1", "田中", "", "田中さんとu12", "erased-userさんとu12"},
		{"u1", "René", "", "René, Renée", "erased-user, Renée"},
		{"7", "", "+41791234567", "7 calls from +41791234567", "7 calls from erased-user"},
		{"user", "", "", "erased-user met user", "erased-user met erased-user"},
		{"u1", "", "Bob@x.example", "BOB@X.example. /i?to=at+bob%40x.example", "erased-user. /i?to=at+erased-user"},
		{"u1", "", "bob@x.example", "jim.bob@x.example bob@x.example.au", ""},
		{"bob_2", "J. O'Neil-Lee", "", `\*bob\_2\* is J\. O&#39;Neil\-Lee &amp; co\.`, `\*erased-user\* is erased-user &amp; co\.`},
		{"bob", "René", "", `bob\_smith, bob\.lee, Ren&eacute; &notbob; \bob\`, `bob\_smith, bob\.lee, erased-user &notbob; \erased-user\`},
		{`corp\_svc`, "", "", `corp\_svc and corp\\\_svc`, "erased-user and erased-user"},
		{"u1", "", "b_o@x.example", `B\_o\@x\.example, b_o&#64;x.example, jim\.b\_o@x.example`, `erased-user, erased-user, jim\.b\_o@x.example`},
	} {
		payload, _ := json.Marshal(map[string]any{
			"actor": map[string]string{"id": "ada", "name": "Ada Stone"}, "recipients": []map[string]string{{"userId": c.id}}, "data": c.text,
		})
		var got struct {
			Data string `json:"data"`
		}
		if c.want == "" {
			c.want = c.text
		}
		err := json.Unmarshal([]byte(erase(t, 2, string(payload), &erasure.Person{ID: c.id, Names: []string{c.name}, Addresses: []string{c.address}})), &got)
		if err != nil || got.Data != c.want {
			t.Errorf("without %q, %q is %q (%v), want %q", c.id, c.text, got.Data, err, c.want)
		}
	}
}

func TestEachMemberOfAPayloadIsErasedByWhatItMeans(t *testing.T) {
	t.Parallel()
	admin := erasure.Person{ID: "admin", Addresses: []string{"a@x.example"}, SourceTypes: []string{"user"}}
	kim := erasure.Person{Aliases: []string{"kim@x.example", "41790000000"}}
	for _, c := range []struct {
		person        erasure.Person
		payload, want string
	}{
		{
			admin,
			`{"actor":{"id":"admin"},"data":{"admin":[null,1.50,"admin"]},"groups":[{"reason":"admin","sourceId":"admin","sourceType":"role"}],"moved":true,"tag":"admin"}`,
			`{"actor":{"id":"erased-user","name":"erased-user"},"data":{"admin":[null,1.50,"erased-user"]},"groups":[{"reason":"admin","sourceId":"admin","sourceType":"role"}],"moved":true,"tag":"admin"}`,
		},
		{admin, `{"data":{"role":"admin"},"parents":[{"sourceId":"admin","sourceType":"user"}]}`, `{"data":{"role":"admin"},"parents":[{"sourceId":"erased-user","sourceType":"user"}]}`},
		{admin, `{"actor":{"id":"x","name":"a@x.example"},"tag":"invite/a@x.example"}`, `{"actor":{"id":"x","name":"erased-user"},"tag":"invite/erased-user"}`},
		{
			kim,
			`{"data":{"text":"Kim and Kim Lee"},"guests":[{"address":"KIM@x.example","channel":"email","name":"Kim"},{"address":"lee@x.example","channel":"email","name":"Kim Lee"}]}`,
			`{"data":{"text":"erased-user and Kim Lee"},"guests":[{"address":"lee@x.example","channel":"email","name":"Kim Lee"}]}`,
		},
		{kim, `{"guests":[{"address":"41790000000","channel":"sms"}]}`, `{"guests":[]}`},
	} {
		if got := erase(t, 2, c.payload, &c.person); got != c.want {
			t.Errorf("%s\nbecame %s\n  want %s", c.payload, got, c.want)
		}
	}
}

func TestMembersThatRelease1LeftFreeAreOrdinaryValues(t *testing.T) {
	t.Parallel()
	got := erase(t, 1, `{"groups":"a@x.example","guests":[null,{"address":"a@x.example"}],"tag":{"a@x.example":1}}`, &erasure.Person{Aliases: []string{"a@x.example"}})
	if want := `{"groups":"erased-user","guests":[null,{"address":"erased-user"}],"tag":{}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnIdIsNotFoundInTheLettersOfAKey(t *testing.T) {
	t.Parallel()
	index := erasure.NewIndex(&erasure.Person{ID: "ren"}, &erasure.Person{ID: "title"})
	if found := index.InRow(db.GetEventsToEraseRow{SourceID: "children", Payload: `{"data":{"title":"Karen"},"occurrence":"1","parents":[]}`}); len(found) > 0 {
		t.Errorf("found %q", found[0].ID)
	}
}

func TestTheIndexFindsExactlyThoseWhoseTermsATextContains(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(most int) string {
		letters := make([]byte, 1+random.IntN(most))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 500 {
		people := make([]*erasure.Person, 20)
		for i := range people {
			people[i] = &erasure.Person{Aliases: []string{word(5)}}
		}
		text := word(12)
		found := erasure.NewIndex(people...).In(text)
		for _, p := range people {
			if slices.Contains(found, p) != strings.Contains(text, p.Aliases[0]) {
				t.Fatalf("the index is wrong about %q in %q", p.Aliases[0], text)
			}
		}
	}
}

func TestAnEscapedAddressOrAliasIsFoundInAnothersEvent(t *testing.T) {
	t.Parallel()
	kim := &erasure.Person{Aliases: []string{"kim-lee@x.example", `Kim "K." Lee`}}
	for _, text := range []string{`kim\\-lee\\@x\\.example`, `kim-lee&commat;x.example`, `Kim \\\"K\\.\\\" Lee`, `Kim &quot;K.&quot; Lee`} {
		if got := erase(t, 2, `{"data":"`+text+`"}`, kim); got != `{"data":"erased-user"}` {
			t.Errorf("%s became %s", text, got)
		}
	}
}
