package wasi_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/kilnhost/kiln/runtime/internal/wasi"
)

type guest struct {
	ctx    context.Context
	memory []byte
}

func (g guest) Context() context.Context    { return g.ctx }
func (g guest) Memory() []byte              { return g.memory }
func (guest) Charge(int) error              { return nil }
func (guest) Block()                        {}
func (guest) Unblock(context.Context) error { return nil }
func (guest) Now() time.Time                { return time.Now() }
func (guest) Monotonic() int64              { return 1000 }

func call(t *testing.T, s *wasi.State, name string, args ...uint64) (errno uint64) {
	t.Helper()
	all := wasi.Functions()
	if err := all[slices.IndexFunc(all, func(f wasi.Function) bool { return f.Name == name })].Call(s, args); err != nil {
		t.Fatal(err)
	}
	return args[0]
}

func TestSignaturesAgreeWithAnotherImplementation(t *testing.T) {
	r := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer r.Close(t.Context())
	module, err := wasi_snapshot_preview1.NewBuilder(r).Compile(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	theirs := module.ExportedFunctions()
	for _, f := range wasi.Functions() {
		if their := theirs[f.Name]; their == nil || !bytes.Equal(their.ParamTypes(), f.Params) || !bytes.Equal(their.ResultTypes(), f.Results) {
			t.Errorf("%s differs", f.Name)
		}
		delete(theirs, f.Name)
	}
	for name := range theirs {
		t.Errorf("%s is missing", name)
	}
}

func TestWildArgumentsNeverReachPastMemory(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel() // so that no sleep lasts
	random := rand.New(rand.NewPCG(1, 2))
	values := []uint64{0, 0, 1, 1, 2, 3, 8, 200, 252, 255, 256, 1024, 1 << 31, 1<<32 - 8, 1<<32 - 1}
	for _, f := range wasi.Functions() {
		for range 2000 {
			backing := make([]byte, 512)
			for at := 0; at < 256; at += 4 {
				binary.LittleEndian.PutUint32(backing[at:], uint32(values[random.IntN(len(values))]))
			}
			args := make([]uint64, max(1, len(f.Params)))
			for i := range args {
				args[i] = values[random.IntN(len(values))]
			}
			s := &wasi.State{Guest: guest{ended, backing[:256]}, Stdin: strings.NewReader("input"), Stdout: io.Discard, Args: []string{"a", "b"}}
			_ = f.Call(s, slices.Clone(args))
			if !bytes.Equal(backing[256:], make([]byte, 256)) {
				t.Fatalf("%s%v wrote past the end", f.Name, args)
			}
		}
	}
}

func TestErrorsAreTheOnesThatLibrariesExpect(t *testing.T) {
	s := &wasi.State{Guest: guest{t.Context(), make([]byte, 256)}}
	for _, c := range []struct {
		name  string
		args  []uint64
		errno uint64
	}{
		{"fd_prestat_get", []uint64{3, 0}, 8},
		{"fd_seek", []uint64{1, 0, 0, 0}, 70},
		{"random_get", []uint64{250, 7}, 21},
		{"clock_time_get", []uint64{9, 0, 0}, 28},
		{"fd_write", []uint64{1, 0, 1, 8}, 0},
		{"fd_close", []uint64{1}, 0},
		{"fd_write", []uint64{1, 0, 1, 8}, 8},
	} {
		if got := call(t, s, c.name, c.args...); got != c.errno {
			t.Errorf("%s: errno %d, want %d", c.name, got, c.errno)
		}
	}
}

func TestPollReportsOnlyWhatIsDue(t *testing.T) {
	memory := make([]byte, 256)
	for i, clock := range []struct{ timeout, flags uint64 }{{1 << 63, 0}, {999, 1}} { // never, and already past
		sub := memory[48*i:]
		sub[0], sub[16] = byte(40+i), 1
		binary.LittleEndian.PutUint64(sub[24:], clock.timeout)
		binary.LittleEndian.PutUint64(sub[40:], clock.flags)
	}
	errno := call(t, &wasi.State{Guest: guest{t.Context(), memory}}, "poll_oneoff", 0, 128, 2, 250)
	if errno != 0 || memory[250] != 1 || memory[128] != 41 {
		t.Errorf("errno %d, %d events, the first for %d", errno, memory[250], memory[128])
	}
}
