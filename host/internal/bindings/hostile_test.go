package bindings_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/runtime"
)

// watGuest is a guest of the standard kind, with an allocator and no arena. Each field replaces the body
// of one of its functions.
type watGuest struct{ init, handle, realloc, postReturn, extra string }

// Its memory holds init's report at 16, an empty 200 response at 64, a key at 128 and a bad string at 136.
const watTemplate = `(module
	(import "kiln:host/kv@1.0.0" "get" (func $get (param i32 i32 i32)))
	(import "kiln:host/kv@1.0.0" "get-many" (func $get-many (param i32 i32 i32)))
	(import "kiln:host/log@1.0.0" "write" (func $log (param i32 i32 i32 i32 i32 i32)))
	(import "kiln:host/http@1.0.0" "send" (func $send (param i32 i32 i32 i32 i32 i32 i32 i32)))
	(memory (export "memory") 64)
	(global $next (mut i32) (i32.const 0x200000))
	(data (i32.const 16) "\00\00\00\00\20\00\00\00\01\00\00\00")
	(data (i32.const 32) "\30\00\00\00\04\00\00\00\00\00\00\00\00\00\00\00http")
	(data (i32.const 64) "\00\00\00\00\01\00\00\00\c8\00")
	(data (i32.const 128) "key")
	(data (i32.const 136) "\ff")
	(func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) %s
		(global.get $next)
		(global.set $next (i32.and (i32.add (i32.add (global.get $next) (local.get 3)) (i32.const 7)) (i32.const -8))))
	(func (export "kiln:host/lifecycle@1.0.0#init") (param i32 i32) (result i32) %s (i32.const 16))
	(func (export "kiln:host/http-handler@1.0.0#handle") (param i32) (result i32) (local $i i32) %s (i32.const 64))
	(func (export "cabi_post_kiln:host/http-handler@1.0.0#handle") (param i32) %s)
	;; Makes the message of the error at 256 the response's body.
	(func $tell (i64.store (i32.const 84) (i64.load (i32.const 268))))
	%s)`

func assemble(t *testing.T, text string) []byte {
	t.Helper()
	if _, err := exec.LookPath("wat2wasm"); err != nil {
		skipOrFailInCI(t, "wat2wasm is not installed; it is in the wabt package")
	}
	cmd := exec.CommandContext(t.Context(), "wat2wasm", "--output=-", "-")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
	wasm, err := cmd.Output()
	if err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, &stderr)
	}
	return wasm
}

func (g watGuest) String() string {
	return fmt.Sprintf(watTemplate, g.realloc, g.init, g.handle, g.postReturn, g.extra)
}

func (g watGuest) serve(t *testing.T, scope *bindings.Scope) (string, error) {
	t.Helper()
	p := must(engine.Prepare(t.Context(), sourceOf(assemble(t, g.String()))))
	defer p.Close()
	w := httptest.NewRecorder()
	_, err := serve(p, scope, w, httptest.NewRequest(http.MethodGet, "/", nil))
	return w.Body.String(), err
}

// invoke returns the text of a call with constant arguments.
func invoke(function string, args ...uint32) string {
	text := "(call $" + function
	for _, arg := range args {
		text += fmt.Sprintf(" (i32.const %d)", arg)
	}
	return text + ")"
}

func TestStandardGuestGetsValuesThroughItsAllocator(t *testing.T) {
	tenant := newTenant(t)
	setKey(t, tenant, "key", "stored")
	body, err := watGuest{
		// The entry's value is at 280. The result is wiped once the host has said that it is done with it.
		handle:     invoke("get", 128, 3, 256) + "(i64.store (i32.const 84) (i64.load (i32.const 280)))",
		postReturn: "(i32.store (i32.load offset=20 (local.get 0)) (i32.const 0))",
	}.serve(t, &bindings.Scope{Tenant: tenant})
	if body != "stored" || err != nil {
		t.Errorf("got %q, error %v", body, err)
	}
}

func TestBreakingTheABITraps(t *testing.T) {
	const end = 64 << 16
	logLine := invoke("log", 1, 128, 3, 0, 0, 256)
	for name, c := range map[string]struct {
		guest watGuest
		want  string
	}{
		"string past the end":       {watGuest{handle: invoke("log", 1, end-2, 3, 0, 0, 256)}, "outside its memory"},
		"string that wraps around":  {watGuest{handle: invoke("log", 1, 0xffffffff, 2, 0, 0, 256)}, "outside its memory"},
		"list whose size overflows": {watGuest{handle: invoke("log", 1, 0, 0, 0, 0x10000000, 256)}, "outside its memory"},
		"misaligned list":           {watGuest{handle: invoke("log", 1, 0, 0, 2, 1, 256)}, "not aligned"},
		"wild string in a list":     {watGuest{handle: "(i64.store (i32.const 512) (i64.const -1))" + invoke("log", 1, 0, 0, 512, 1, 256)}, "outside its memory"},
		"wild result address":       {watGuest{handle: invoke("log", 1, 128, 3, 0, 0, end-8)}, "outside its memory"},
		"misaligned result address": {watGuest{handle: invoke("log", 1, 128, 3, 0, 0, 260)}, "not aligned"},
		"bad enum":                  {watGuest{handle: invoke("log", 4, 128, 3, 0, 0, 256)}, "discriminant 4"},
		"bad option":                {watGuest{handle: invoke("send", 2, 200, 0, 0, 0, 0, 0, 256)}, "discriminant 2"},
		"wild result":               {watGuest{handle: "(return (i32.const -4))"}, "outside its memory"},
		"bad result":                {watGuest{handle: "(i32.store8 (i32.const 64) (i32.const 9))"}, "discriminant 9"},
		"wild allocation":           {watGuest{realloc: "(return (i32.const -8))"}, "outside its memory"},
		"misaligned allocation":     {watGuest{realloc: "(return (i32.const 1025))"}, "not aligned"},
		"null allocation":           {watGuest{realloc: "(return (i32.const 0))"}, "returned null"},
		"host call from allocator":  {watGuest{realloc: logLine}, "from its allocator"},
		"host call after returning": {watGuest{postReturn: logLine}, "post-return"},
		"wild arena":                {watGuest{extra: `(func (export "kiln_arena") (result i32) (i32.const -4))`}, "outside its memory"},
		"arena beyond the memory": {watGuest{extra: `(func (export "kiln_arena") (result i32)
			(i64.store (i32.const 512) (i64.const 0xffffffff7fff0000)) (i32.const 512))`}, "outside its memory"},
	} {
		t.Run(name, func(t *testing.T) {
			scope := &bindings.Scope{Log: func(slog.Level, string, []bindings.Attr) { t.Error("the host function ran") }}
			if _, err := c.guest.serve(t, scope); !errors.Is(err, abi.ErrViolation) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a violation with %q", err, c.want)
			}
		})
	}
}

func TestBadValuesAreErrorsForTheGuest(t *testing.T) {
	// 1,000 keys, each the same megabyte.
	const aliased = `(loop $fill
		(i64.store offset=1024 (local.get $i) (i64.const 0x0010000000100000))
		(br_if $fill (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 8))) (i32.const 8000))))`
	tenant := newTenant(t)
	for want, guest := range map[string]watGuest{
		"not valid UTF-8":       {handle: invoke("get", 136, 1, 256) + "(call $tell)"},
		"more than 32 MiB":      {handle: aliased + invoke("get-many", 1024, 1000, 256) + "(call $tell)"},
		"status is 42":          {handle: invoke("send", 1, 42, 0, 0, 0, 0, 0, 256) + "(call $tell)"},
		"has no head":           {handle: invoke("send", 0, 0, 0, 0, 128, 3, 0, 256) + "(call $tell)"},
		"HTTP does not allow":   {handle: invoke("send", 1, 200, 512, 1, 0, 0, 0, 256) + "(call $tell)"},
		"during initialisation": {init: invoke("get", 128, 3, 256) + "(call $tell)"},
	} {
		if body, err := guest.serve(t, &bindings.Scope{Tenant: tenant}); err != nil || !strings.Contains(body, want) {
			t.Errorf("got %q, error %v; want %q", body, err, want)
		}
	}
}

func TestSecondHeadFailsTheCall(t *testing.T) {
	_, err := watGuest{handle: invoke("send", 1, 200, 0, 0, 0, 0, 0, 256)}.serve(t, &bindings.Scope{})
	if !errors.Is(err, fault.Precondition) {
		t.Errorf("got %v", err)
	}
}

func TestInitRefusesAGuestThatCannotServe(t *testing.T) {
	for want, text := range map[string]string{
		"build it with a Kiln SDK":                   `(module (memory (export "memory") 1))`,
		"with the signature () -> (), which must be": watGuest{extra: `(func (export "kiln:host/job-handler@1.0.0#handle"))`}.String(),
		`must export "kiln:host/job-handler`:         strings.Replace(watGuest{init: "(i32.store (i32.const 36) (i32.const 3))"}.String(), `00http"`, `00job"`, 1),
		"which this host does not know":              strings.Replace(watGuest{}.String(), `00http"`, `00smtp"`, 1),
	} {
		_, err := engine.Prepare(t.Context(), sourceOf(assemble(t, text)))
		if _, refused := errors.AsType[*runtime.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
