package deliver_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

var acme = belfry.Tenant{
	Name: "Acme <Labs>", AppURL: "https://acme.example.com/app", BaseURL: "https://acme.example.com/notifications",
	LogoURL: "https://cdn.example.com/acme.png", Color: "#fd0",
}

// withAcme makes acme the one tenant that has anything of its own.
func withAcme(answer func(context.Context) (belfry.Tenant, error)) change {
	return func(c *belfry.Config) {
		c.MultiTenant, c.AppURL, c.SettingsURL = true, "https://app.example.com", "/settings"
		c.Tenant = func(ctx context.Context, id string) (belfry.Tenant, error) {
			if id != "acme" {
				return belfry.Tenant{}, nil
			}
			return answer(ctx)
		}
	}
}

func branded(context.Context) (belfry.Tenant, error) { return acme, nil }

func TestATenantsMailInboxAndPageHaveItsNameLinksAndLook(t *testing.T) {
	t.Parallel()
	mailpit, mail := realMail(t)
	r := newRig(t, mail, withAcme(branded)).tenant("acme")
	r.tell("a", "bob")
	got := mailpit.Wait(t, 1)[0]
	link := strings.Trim(got.Header.Get("List-Unsubscribe"), "<>")
	requireContains(t, "the link", link, "https://acme.example.com/notifications/unsubscribe/")
	requireContains(t, "the HTML", got.HTML, "Acme &lt;Labs&gt;", `src="`+acme.LogoURL, `bgcolor="#ffdd00"`, "color:#000000", "https://acme.example.com/app/tasks/1")
	testhost.Equal(t, r.Inbox("bob")[0].URL, "https://acme.example.com/app/tasks/1")
	r.visit(t, http.MethodGet, link, "", http.StatusOK, "Acme &lt;Labs&gt;", `src="`+acme.LogoURL, "--accent: #ffdd00", `href="https://acme.example.com/app/settings"`)

	r.tenant("zeta").tell("b", "bob")
	got = mailpit.Wait(t, 2)[1]
	requireContains(t, "the other tenant's HTML", got.HTML, ">Tracker<", "https://app.example.com/tasks/1", "https://app.example.com/notifications/unsubscribe/")
	r.visit(t, http.MethodGet, strings.Trim(got.Header.Get("List-Unsubscribe"), "<>"), "", http.StatusOK, "<bdi>app.example.com</bdi>")
}

func TestALogoOrAColorThatCannotBeUsedIsLeftOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, withAcme(func(context.Context) (belfry.Tenant, error) {
		return belfry.Tenant{Name: "Acme\r\nLabs", LogoURL: "javascript:alert(1)", Color: "red;x:y"}, nil
	})).tenant("acme")
	r.tell("a", "bob")
	testhost.Equal(t, r.requireSent(r.email, "acme/bob: a")[0].Tenant,
		belfry.Tenant{Name: "Acme Labs", AppURL: "https://app.example.com", BaseURL: "https://app.example.com/notifications"})
}

func TestAFailingTenantCallbackLosesNothing(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func() (belfry.Tenant, error){
		"an error":     func() (belfry.Tenant, error) { return belfry.Tenant{}, errors.New("down") },
		"a panic":      func() (belfry.Tenant, error) { panic("down") },
		"a wrong link": func() (belfry.Tenant, error) { return belfry.Tenant{AppURL: "acme.example.com"}, nil },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var failing atomic.Bool
			r := newRig(t, withAcme(func(context.Context) (belfry.Tenant, error) {
				if failing.Load() {
					return fail()
				}
				return acme, nil
			})).tenant("acme")
			link := r.link("a")
			failing.Store(true)
			id := r.tell("b", "cy")
			r.tenant("zeta").tell("c", "dan")
			r.requireSent(r.email, "zeta/dan: c")
			r.requireTrace(id, "cy", "PENDING after 1: TENANT_FAILED")
			testhost.Equal(t, r.Inbox("cy")[0].URL, "/tasks/1")
			r.visit(t, http.MethodPost, link, oneClick, http.StatusOK, "You are unsubscribed")

			failing.Store(false)
			r.Advance(time.Hour)
			r.Drain()
			testhost.Equal(t, r.requireSent(r.email, "acme/cy: b")[0].Tenant.Name, acme.Name)
		})
	}
}

func TestASlowTenantCallbackHoldsUpNoOtherTenant(t *testing.T) {
	t.Parallel()
	asked, answer := make(chan struct{}, 100), make(chan struct{})
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), withAcme(func(context.Context) (belfry.Tenant, error) {
		asked <- struct{}{}
		<-answer
		return acme, nil
	}))
	slow, other := h.Tenant("acme"), h.Tenant("zeta")
	slow.Log(testhost.Event("1", "a", testhost.Numbered("user", 40)...))
	h.Start()
	<-asked
	other.Log(testhost.Event("1", "b", "bob"))
	h.Eventually("the other tenant's mail has left", func() bool { return len(other.Sent()) == 1 })
	testhost.Equal(t, slow.Sent(), nil)
	close(answer)
	h.Eventually("the slow tenant's mail has left", func() bool { return len(slow.Sent()) == 40 })
}

func TestAnEarlierLinkSaysWhoHasLockedItsMail(t *testing.T) {
	t.Parallel()
	r := newRig(t, withAcme(branded)).tenant("acme")
	link := r.link("a")
	locked := func(locked bool) {
		r.SetDefaults(contract.SetDefaultsInput{Choices: []contract.DefaultChoice{{Category: "tasks", Channel: "email", Enabled: true, Locked: locked}}})
	}
	locked(true)
	r.visit(t, http.MethodPost, link, oneClick, http.StatusOK, "This cannot be turned off here", "An administrator of Acme &lt;Labs&gt; has turned this on", "Tasks")
	testhost.Equal(t, r.link("b"), "")
	locked(false)
	testhost.Equal(t, r.link("c"), link)
}

func TestUndoRestoresExactlyWhatTheLinkChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("bob", pause(at(0, 13, 0)))
	r.tell("a", "bob")
	r.emit(mention("b", "bob"))
	link := r.requireLeavesAt(at(0, 13, 0), "bob: a, b")[0].UnsubscribeURL
	preferences := func() contract.Preferences {
		return testhost.Call(r.Host, r.As("bob"), r.GetNotificationPreferences, contract.GetPreferencesInput{})
	}
	for name, prepare := range map[string]func(){
		"off by his choice":   func() { r.prefer("bob", choice("tasks", "email", false)) },
		"on by his choice":    func() { r.prefer("bob", choice("tasks", "email", true)) },
		"off by another link": func() { r.visit(t, http.MethodPost, r.link("c"), oneClick, http.StatusOK) },
	} {
		t.Log(name)
		r.prefer("bob", settings{Reset: []contract.Cell{{Category: "tasks", Channel: "email"}}})
		prepare()
		before := preferences()
		for _, form := range []string{oneClick, oneClick, undo, undo} {
			r.visit(t, http.MethodPost, link, form, http.StatusOK)
		}
		testhost.Equal(t, preferences(), before)
	}
}
