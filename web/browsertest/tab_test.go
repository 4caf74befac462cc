//go:build browser

package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// patience is generous, since a reconnection backs off and the machine may be busy.
const patience = 45 * time.Second

// tab is a page in a browser. Its helpers wait for what they need, and end the test if it does not come.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// browse starts a browser on a URL.
func browse(t *testing.T, url string) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP insecure.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2"), // a mouse, which a headless browser lacks
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(cancel)
	return (&tab{t, ctx}).open(url)
}

// open opens another tab of the same browser, by default in a window of its own.
func (b *tab) open(url string, options ...chromedp.ContextOption) *tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, options...)
	next := &tab{b.t, ctx}
	next.check(chromedp.Do(ctx))

	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Type == "error" && m.Source != "network" {
				b.t.Errorf("the page reports: %s", m)
			}
		}
	}()
	b.t.Cleanup(func() { cancel(); <-done })

	call(next, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + next.read("testdata/probe.js") + "}"})
	next.do(chromedp.Navigate(url))
	return next
}

func (b *tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) read(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(name)
	b.check(err)
	return string(content)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.check(chromedp.Do(ctx, steps...))
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, params)
	b.check(err)
}

// js fills a script's %s with values as JSON.
func js(script string, values ...string) string {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i], _ = json.Marshal(value)
	}
	return fmt.Sprintf(script, quoted...)
}

func (b *tab) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script, chromedp.EvalAwaitPromise))
}

// await evaluates a script until fault finds nothing wrong with its result.
func await[T any](b *tab, script string, fault func(T) string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for last := ""; ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
		if ctx.Err() != nil {
			b.t.Fatalf("gave up on %s: %s", script, last)
		}
		if err != nil {
			last = err.Error()
		} else if last = fault(got); last == "" {
			return got
		}
	}
}

func expect[T any](b *tab, script string, want T) {
	b.t.Helper()
	await(b, script, func(got T) string { return cmp.Diff(want, got, cmpopts.EquateEmpty()) })
}

// shows waits until the visible elements that match a selector have exactly these texts.
func (b *tab) shows(selector string, texts ...string) {
	b.t.Helper()
	expect(b, js("probe.texts(%s)", selector), texts)
}

// says waits until one of the elements that match a selector contains a text.
func (b *tab) says(selector, text string) {
	b.t.Helper()
	await(b, js("probe.texts(%s).join('|')", selector), func(got string) string {
		if strings.Contains(got, text) {
			return ""
		}
		return fmt.Sprintf("%q is not in %q", text, got)
	})
}

// middleOf finds the first control of this name.
func (b *tab) middleOf(name string) (x, y float64) {
	b.t.Helper()
	at := await(b, js("probe.middleOf(%s)", name), func(at []float64) string {
		if at == nil {
			return "there is no such control"
		}
		return ""
	})
	return at[0], at[1]
}

// click clicks a control with the mouse, which stays there.
func (b *tab) click(name string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.point(name)))
}

// point moves the mouse to a control.
func (b *tab) point(name string) (x, y float64) {
	b.t.Helper()
	x, y = b.middleOf(name)
	b.moveTo(x, y)
	return x, y
}

func (b *tab) moveTo(x, y float64) {
	b.t.Helper()
	call(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: x, Y: y})
}

// moveAway takes the mouse off every list.
func (b *tab) moveAway() {
	b.t.Helper()
	b.moveTo(1, 1)
}

// doubleClick clicks twice in one place, and lets the first click take effect in between.
func (b *tab) doubleClick(name string, between func()) {
	b.t.Helper()
	x, y := b.point(name)
	b.do(chromedp.MouseClickXY(x, y))
	between()
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// value is what a script gives now.
func value[T any](b *tab, script string) T {
	b.t.Helper()
	return await(b, script, func(T) string { return "" })
}

// ring opens the inbox.
func (b *tab) ring() {
	b.t.Helper()
	expect(b, "(probe.all('.bell')[0].click(), true)", true)
}

func (b *tab) choose(name, value string) {
	b.t.Helper()
	expect(b, js("(probe.choose(%s, %s), true)", name, value), true)
}

// fill replaces the text of a field.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.click(name)
	b.run("(document.activeElement.shadowRoot ?? document).activeElement.select()")
	b.do(chromedp.KeyEvent(text))
}

// press presses a key, and waits until the control of this name has the focus.
func (b *tab) press(key, focused string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(key))
	expect(b, "probe.focused()", focused)
}
