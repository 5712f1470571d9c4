package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
)

// patience is how long a test waits for the browser. It is no measure of speed.
const patience = 2 * time.Minute

// tab fails a test for any exception, console message or violation of the page's policy, and for any
// request that leaves the admin origin.
type tab struct {
	// t is the test that has the tab now.
	t        *testing.T
	ctx      context.Context
	console  string
	expected []string

	mu         sync.Mutex
	complaints []string
}

// startBrowser runs a Chromium that makes no requests of its own, and opens the admin address.
func startBrowser(t *testing.T, adminURL string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Need(t, "chromium")), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	b := &tab{t: t, ctx: ctx, console: adminURL + "/console/"}
	b.do()
	Must(0, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			b.complaints = append(b.complaints, string(Must(json.Marshal(e))))
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" || e.Entry.Level == "warning" {
				b.complaints = append(b.complaints, e.Entry.Text+" "+e.Entry.URL)
			}
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(strings.TrimPrefix(e.Request.URL, "blob:"), adminURL+"/") {
				b.complaints = append(b.complaints, "a request for "+e.Request.URL)
			}
		}
	}))
	b.do(chromedp.Navigate(adminURL))
	b.sees("Sign in to Kiln")
	return b
}

// lend gives the tab to a test, which leaves it signed out.
func (b *tab) lend(t *testing.T) {
	b.t = t
	t.Cleanup(func() {
		if t.Failed() {
			b.do(chromedp.Navigate(b.console))
		}
		b.signOut()
		b.review()
	})
}

// review fails the test for the complaints that it did not expect, and starts afresh.
func (b *tab) review() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, complaint := range b.complaints {
		if !slices.ContainsFunc(b.expected, func(text string) bool { return strings.Contains(complaint, text) }) {
			b.t.Errorf("the browser reports: %s", complaint)
		}
	}
	b.complaints, b.expected = nil, nil
}

// expectComplaint waits for one with a text, and allows all that have it.
func (b *tab) expectComplaint(text string) {
	b.t.Helper()
	b.expected = append(b.expected, text)
	Eventually(b.t, "the browser to report "+text, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return strings.Contains(fmt.Sprint(b.complaints), text)
	})
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// finders are in scope in every expression. A user can reach only what is in the open dialog, if there is one.
const finders = `
	const top = () => document.querySelector("dialog[open]") ?? document.body;
	const label = (e) => (e.ariaLabel ?? e.innerText ?? "").trim();
	const named = (text) => [...top().querySelectorAll("a, button")].find((e) => e.checkVisibility() && label(e) === text);`

func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("(async () => {"+finders+"return "+expression+"})()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func quoted(text string) string { return string(Must(json.Marshal(text))) }

// until waits for an expression to hold.
func (b *tab) until(condition string) {
	b.t.Helper()
	if !eval[bool](b, fmt.Sprintf(`new Promise((done) => {
		const end = Date.now() + %d, check = () => (%s) ? done(true) : Date.now() > end ? done(false) : setTimeout(check, 10);
		check();
	})`, patience.Milliseconds(), condition)) {
		b.t.Fatalf("gave up waiting for %s; the page ends in:\n%s", condition, eval[string](b, "document.body.innerText.slice(-1500)"))
	}
}

func (b *tab) text() string { return eval[string](b, "document.body.innerText") }

// sees waits for each text.
func (b *tab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("document.body.innerText.includes(" + quoted(text) + ")")
	}
}

// lacks checks for texts, once the page has loaded.
func (b *tab) lacks(texts ...string) {
	b.t.Helper()
	b.loaded()
	for _, text := range texts {
		if shown := b.text(); strings.Contains(shown, text) {
			b.t.Errorf("the page has %q:\n%s", text, shown)
		}
	}
}

func (b *tab) loaded() {
	b.t.Helper()
	b.until(`document.querySelector(".page")?.dataset.address === location.hash && !document.querySelector("[aria-busy]")`)
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.signOut()
	b.typeToken(token)
	b.loaded()
}

func (b *tab) signOut() {
	b.t.Helper()
	b.until(`document.querySelector(".page, .sign-in")`)
	eval[bool](b, `(document.querySelector("[title='Sign out']")?.click(), history.replaceState(null, "", location.pathname), true)`)
}

func (b *tab) typeToken(token string) {
	b.t.Helper()
	b.until(`document.activeElement.name === "token"`)
	b.fill("token", token)
	b.press(kb.Enter)
}

// open goes to an address, such as "acme/queues".
func (b *tab) open(address string) {
	b.t.Helper()
	eval[string](b, "location.hash = "+quoted("#/"+address))
	b.loaded()
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// click uses the mouse on the link or button with a text.
func (b *tab) click(text string) {
	b.t.Helper()
	b.clickOn("named(" + quoted(text) + ")")
}

func (b *tab) clickOn(element string) {
	b.t.Helper()
	b.loaded()
	b.until(element)
	at := eval[[]float64](b, `(`+element+`.scrollIntoView({block: "center"}), [`+element+`.getClientRects()[0]].flatMap((r) => [r.x + r.width / 2, r.y + r.height / 2]))`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill sets fields, given as name and value in turn.
func (b *tab) fill(fields ...string) {
	b.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		field := `top().querySelector("[name=` + fields[i] + `]")`
		b.until(field)
		eval[string](b, field+".value = "+quoted(fields[i+1]))
	}
}

// submit fills the open dialog, sends it, and waits for it to close.
func (b *tab) submit(fields ...string) {
	b.t.Helper()
	b.until(`top().querySelector("form.body")`)
	b.fill(fields...)
	b.clickOn(`top().querySelector("footer :last-child")`)
	b.until(`!document.querySelector("dialog form")`)
}

// tabTo presses Tab until the focus is on something whose text contains text, and sees that it shows.
func (b *tab) tabTo(text string) {
	b.t.Helper()
	b.loaded()
	for range 100 {
		if b.press(kb.Tab); eval[bool](b, `document.activeElement.matches("a, button") && label(document.activeElement).includes(`+quoted(text)+`)`) {
			if eval[string](b, "getComputedStyle(document.activeElement).outlineStyle") == "none" {
				b.t.Errorf("the focus on %q does not show", text)
			}
			return
		}
	}
	b.t.Fatalf("Tab never reaches %q:\n%s", text, b.text())
}
