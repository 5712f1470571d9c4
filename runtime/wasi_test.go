package runtime_test

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/kilnhost/kiln/runtime"
)

func TestRandomnessIsFreshOnEveryCall(t *testing.T) {
	for export, wasm := range map[string][]byte{"random": goReactor, "_start": goCommand} {
		p, call := prepareGo(t, wasm), runtime.Call{Args: []string{"x", "random"}}
		if a, b := printed(t, p, call, export), printed(t, p, call, export); a == b {
			t.Errorf("%s drew %q twice", export, a)
		}
	}
}

func TestClocksAreReal(t *testing.T) {
	p := prepareGo(t, goReactor)
	before := time.Now()
	if now := time.Unix(0, int64(invoke(t, p, "now"))); now.Before(before.Truncate(time.Microsecond)) || now.After(time.Now()) {
		t.Errorf("the guest's clock read %v at %v", now, before)
	}
	const nap = 30 * time.Millisecond
	age, pace := int64(invoke(t, p, "age")), &pacer{t: t}
	if _, err := try(t.Context(), p, &runtime.Call{Pacer: pace}, "sleep", uint64(nap)); err != nil || pace.blocks == 0 {
		t.Fatalf("sleep blocked %d times: %v", pace.blocks, err)
	}
	if later := int64(invoke(t, p, "age")); age < 0 || time.Duration(later-age) < nap {
		t.Errorf("the monotonic clock went from %d to %d across a sleep of %s", age, later, nap)
	}
}

func TestAClosedStdoutIsOpenForTheNextCall(t *testing.T) {
	p := prepareGo(t, goReactor)
	invoke(t, p, "shut")
	if printed(t, p, runtime.Call{}, "random") == "" {
		t.Error("nothing was written")
	}
}

func TestACommandGetsItsCallAndNothingElse(t *testing.T) {
	p := prepareGo(t, goCommand)
	if !p.IsCommand() {
		t.Fatal("not taken for a command")
	}
	first, payload := instanceOf(t, p), strings.Repeat("\x00\xffpayload", 50_000)
	for _, call := range []runtime.Call{{Stdin: strings.NewReader(payload)}, {Stdin: iotest.DataErrReader(strings.NewReader(payload))}} {
		call.Args, call.Env = []string{"x", "echo", ""}, []string{"A=1", "B=é"}
		if got := printed(t, p, call, "_start"); got != "1 [x echo ] [A=1 B=é]\n"+payload {
			t.Errorf("echo printed %.80q", got)
		}
	}
	if got := printed(t, p, runtime.Call{Args: []string{"x", "snoop"}}, "_start"); got != "true true true 0" {
		t.Errorf("snoop printed %q", got)
	}
	for code, call := range map[uint32]*runtime.Call{
		3: {Args: []string{"x", "fail"}},
		4: {Args: []string{"x", "echo"}, Stdin: iotest.ErrReader(errEnough)}, // not taken for the end of the input
	} {
		_, err := try(t.Context(), p, call, "_start")
		if exit, ok := errors.AsType[*runtime.ExitError](err); !ok || exit.Code != code {
			t.Errorf("%v: %v", call.Args, err)
		}
	}
	if instanceOf(t, p) != first {
		t.Error("exiting cost a new instance")
	}
}

func TestACommandsStartFunctionRunsOnEveryCall(t *testing.T) {
	source := watSource(t, `(module
		(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(memory 1) (data (i32.const 0) "\20\00\00\00\10\00\00\00")
		(func $seed (drop (call $random (i32.const 32) (i32.const 16)))) (start $seed)
		(func (export "_start") (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 0)))))`)
	source.Reuse = true
	p := prepare(t, newEngine(t, runtime.Config{}), source)
	if a, b := printed(t, p, runtime.Call{}, "_start"), printed(t, p, runtime.Call{}, "_start"); a == b || len(b) != 16 {
		t.Errorf("printed %q and %q", a, b)
	}
}
