//go:build browser

package browsertest

import (
	"testing"

	"github.com/belfry/belfry/contract"
)

func TestAnActionIsALink(t *testing.T) {
	s := newSite(t)
	s.invoice("7")
	b := browse(t, s.page("bob", bell))
	b.ring()
	b.shows(".actions a", "Approve", "Reject")
	b.click("Reject")
	expect(b, "location.pathname", "/tasks/reject")
	s.Eventually("it is read", func() bool { return s.counts().Unread == 0 })
}

func TestAPageHandlesAnActionInPlace(t *testing.T) {
	s := newSite(t)
	s.invoice("7")
	b := browse(t, s.page("bob", bell))
	b.run(`window.handled = [];
		document.addEventListener("belfry-action", (event) => {
			const { action, notification, waitUntil } = event.detail;
			event.preventDefault();
			handled.push(action.key + " " + notification.data.id);
			window.work = Promise.withResolvers();
			waitUntil(work.promise);
		})`)
	b.ring()
	b.click("Approve")
	b.shows("[aria-busy=true] .actions a", "Approve", "Reject")
	b.run("probe.control('Reject').click(); work.reject(new Error())")
	b.says(".notice", "That did not work")
	s.awaitCounts(contract.Counts{Unread: 1})

	b.doubleClick("Approve", func() {
		b.run("work.resolve()")
		b.shows(".unread, [aria-busy=true]")
	})
	expect(b, "handled", []string{"approve 7", "approve 7"})
	b.shows(".title", "An invoice waits for your approval")
}
