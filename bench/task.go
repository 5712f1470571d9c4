package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kilnhost/kiln/bench/work"
	"github.com/kilnhost/kiln/runtime"
)

// task is a guest's export from a number to a number, and the same function run natively.
type task struct {
	guest  func(*fixture) ([]byte, error)
	export string
	native func(uint32) uint32
}

// checker gives a call its argument, a different one each time, and checks its result.
type checker func(call func(stack []uint64) error) error

func (t task) checker() checker {
	var answers [8]uint32
	for i := range answers {
		answers[i] = t.native(uint32(i) + 1)
	}
	next, stack := 0, make([]uint64, 1)
	return func(call func([]uint64) error) error {
		next = (next + 1) % len(answers)
		stack[0] = uint64(next) + 1
		if err := call(stack); err != nil {
			return err
		}
		if got := uint32(stack[0]); got != answers[next] {
			return fmt.Errorf("%s(%d) returned %d, and the answer is %d", t.export, next+1, got, answers[next])
		}
		return nil
	}
}

func (t task) source(f *fixture) (runtime.Source, error) {
	wasm, err := t.guest(f)
	return runtime.Source{
		Digest: runtime.Digest(wasm),
		Wasm:   func(context.Context) ([]byte, error) { return wasm, nil },
		Init: func(in *runtime.Instance) ([]byte, error) {
			if !in.HasExport("warm") {
				return nil, nil
			}
			return nil, in.Invoke("warm", nil)
		},
	}, err
}

func goGuest(f *fixture) ([]byte, error) {
	path := filepath.Join(f.dir, "guest.wasm")
	if wasm, err := os.ReadFile(path); err == nil {
		return wasm, nil
	}
	cmd := exec.CommandContext(f.ctx, "go", "build", "-buildmode=c-shared", "-o", path, "./guest")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build the guest (run this from the bench folder): %w\n%s", err, output)
	}
	return os.ReadFile(path)
}

// loopGuest is work.Loop as a C or Rust compiler writes it. Instrumenting Go's output also shortens
// its jumps, which hides some of the cost of fuel. Here nothing does.
func loopGuest(*fixture) ([]byte, error) {
	const get, set, tee, constant, shl, shr, xor, sub = 0x20, 0x21, 0x22, 0x41, 0x74, 0x76, 0x73, 0x6b
	body := []byte{1, 1, 0x7f, constant}              // one i32 local, the counter
	body = binary.AppendUvarint(body, work.LoopTurns) // Its signed encoding is the same.
	body = append(body, set, 1, 0x03, 0x40,           // loop
		get, 0, get, 0, constant, 13, shl, xor, set, 0,
		get, 0, get, 0, constant, 17, shr, xor, set, 0,
		get, 0, get, 0, constant, 5, shl, xor, set, 0,
		get, 1, constant, 1, sub, tee, 1, 0x0d, 0, // br_if
		0x0b, get, 0, 0x0b)
	module := []byte("\x00asm\x01\x00\x00\x00" +
		"\x01\x06\x01\x60\x01\x7f\x01\x7f" + // type (i32) -> i32
		"\x03\x02\x01\x00" + // one function
		"\x07\x08\x01\x04loop\x00\x00") // exported
	return append(append(module, 0x0a, byte(len(body)+2), 1, byte(len(body))), body...), nil
}
