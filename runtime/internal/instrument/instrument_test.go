package instrument_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

const (
	header   = "\x00asm\x01\x00\x00\x00"
	oneType  = "\x01\x04\x01\x60\x00\x00"
	oneFunc  = "\x03\x02\x01\x00"
	memory   = "\x05\x03\x01\x00\x01"
	oneTable = "\x04\x04\x01\x70\x00\x01"
	huge     = "\xff\xff\xff\xff\x0f"
)

func sized(s string) string { return string(binary.AppendUvarint(nil, uint64(len(s)))) + s }

func section(id byte, content string) string { return string([]byte{id}) + sized(content) }

// withBody is a module with a table, a memory, and one function of type [] -> [].
func withBody(body string) string {
	return header + oneType + oneFunc + oneTable + memory + section(10, "\x01"+sized(body+"\x0b"))
}

func rewrite(wasm []byte) (*instrument.Result, error) {
	m, err := instrument.Decode(wasm)
	if err != nil {
		return nil, err
	}
	return m.Rewrite()
}

// hostile maps modules to what their refusal must say.
func hostile() map[string]string {
	return map[string]string{
		header + section(1, huge):                                      "4294967295 types",
		header + section(1, "\x01\x60"+huge):                           "parameters or results",
		header + section(1, "\xff\x01"):                                "ends before them",
		header + section(2, huge):                                      "imports",
		header + oneType + section(3, huge):                            "functions",
		header + section(4, "\x01\x70\x00"+huge):                       "table entries",
		header + section(5, "\x01\x00"+huge):                           "pages of initial memory",
		header + section(5, "\x01\x03\x01\x01"):                        "threads",
		header + section(5, "\x02\x00\x01\x00\x01"):                    "more than one memory",
		header + section(6, huge):                                      "globals",
		header + section(7, "\x01"+huge):                               "bytes in one name",
		header + section(7, "\x01"+sized(instrument.StartExport)):      "reserved",
		header + section(9, "\x01\x01\x00"+huge):                       "elements",
		header + section(11, "\x01\x01"+huge):                          "ends too early",
		header + section(12, huge):                                     "data segments",
		header + memory + section(11, "\x01\x00\x41\x7f\x0b\x01x"):     "outside the initial memory",
		header + oneTable + section(9, "\x01\x00\x41\x02\x0b\x00"):     "outside its table",
		header + memory + oneType:                                      "out of order",
		header + oneType + oneFunc:                                     "has 0 bodies",
		withBody("\x01" + huge + "\x7f"):                               "locals in one function",
		withBody("\x00\x41\x00\x0e" + huge):                            "branch table",
		withBody("\x00" + strings.Repeat("\x02\x40", 30_000)):          "nested blocks",
		withBody("\x00\xfe\x03\x00"):                                   "threads",
		withBody("\x00\xff"):                                           "opcode 0xff",
		withBody("\x00\xfc\x12"):                                       "opcode 0xfc 0x12",
		withBody("\x00\xfd\x80\x02"):                                   "relaxed SIMD",
		withBody("\x00\x0b\x01"):                                       "goes on after its end",
		withBody("\x00\x41\x00\x28\x42\x00\x00\x1a"):                   "alignment",
		withBody("\x00\x41\x80\x80\x80\x80\x80\x00\x1a"):               "too large",
		withBody("\x00\x41\x00\x24\x00"):                               "global 0 does not exist", // the fuel
		withBody("\x00\x41\x00\x21\x00"):                               "local 0 does not exist",  // the scratch
		withBody("\x00\x10\x01"):                                       "function 1 does not exist",
		withBody("\x00\x10" + huge):                                    "function 4294967295 does not exist",
		withBody("\x00\xd2\x01\x1a"):                                   "function 1 does not exist",
		withBody("\x00\x02\x01\x0b"):                                   "type 1 does not exist",
		withBody("\x00\x41\x00\x11\x01\x00"):                           "type 1 does not exist",
		withBody("\x00\x0c\x01"):                                       "label 1 does not exist",
		header + section(7, "\x01\x01x\x03\x00"):                       "global 0 does not exist",
		header + section(7, "\x01\x01x\x00\x00"):                       "function 0 does not exist",
		header + section(8, "\x00"):                                    "function 0 does not exist",
		header + section(6, "\x01\x7f\x00\x23\x00\x0b"):                "in a constant",
		header + oneTable + section(9, "\x01\x00\x41\x00\x0b\x01\x00"): "function 0 does not exist",
	}
}

func TestHostileModulesAreRefused(t *testing.T) {
	for wasm, want := range hostile() {
		if _, err := rewrite([]byte(wasm)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", wasm, err, want)
		}
	}
}

// interpreter validates and runs modules with no native compile.
func interpreter(t testing.TB) wazero.Runtime {
	r := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { _ = r.Close(context.Background()) })
	return r
}

func validate(ctx context.Context, r wazero.Runtime, wasm []byte) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	compiled, err := r.CompileModule(ctx, wasm)
	if err != nil {
		return err
	}
	return compiled.Close(ctx)
}

func TestABrokenNameSectionIsDropped(t *testing.T) {
	for _, names := range []string{section(1, huge), section(2, huge), section(1, "\x01\x00"+huge), "\x01"} {
		result, err := rewrite([]byte(withBody("\x00") + section(0, sized("name")+names)))
		if err != nil {
			t.Fatal(err)
		}
		if err := validate(t.Context(), interpreter(t), result.Wasm); err != nil {
			t.Errorf("%q: %v", names, err)
		}
	}
}

// wazero reads one byte of a vector opcode. Given this padded v128.const, it would see another
// instruction and then run the constant's bytes, which write to the fuel counter.
func TestCodeCannotHideBehindAPaddedOpcode(t *testing.T) {
	hidden := "\x41\x00\x24\x00" + strings.Repeat("\x01", 12)
	result, err := rewrite([]byte(withBody("\x00\xfd\x8c\x00" + hidden + "\x1a")))
	if err != nil || !bytes.Contains(result.Wasm, []byte("\xfd\x0c"+hidden)) {
		t.Errorf("the opcode was not shortened: %v", err)
	}
}

// For every opcode, the instrumenter must take as many immediates as wazero does. Each is tried in
// dead code, where any operands will do, and followed by zeros that are either immediates or traps.
func TestEveryOpcodeThatWazeroAcceptsIsAccepted(t *testing.T) {
	r, accepted := interpreter(t), 0
	for op := range 256 {
		sub := string(binary.AppendUvarint(nil, uint64(op)))
		for _, code := range []string{string([]byte{byte(op)}), "\xfc" + sub, "\xfd" + sub} {
			wasm := []byte(withBody("\x01\x01\x7f\x00" + code + strings.Repeat("\x00", 20)))
			if validate(t.Context(), r, wasm) != nil {
				continue
			}
			accepted++
			result, err := rewrite(wasm)
			if err == nil {
				err = validate(t.Context(), r, result.Wasm)
			}
			if err != nil {
				t.Errorf("%x: %v", code, err)
			}
		}
	}
	if accepted < 400 {
		t.Errorf("only %d opcodes were tried", accepted)
	}
}

// FuzzRewrite checks that no input crashes the instrumenter, and that a valid module stays valid.
func FuzzRewrite(f *testing.F) {
	for wasm := range hostile() {
		if len(wasm) < 1000 {
			f.Add([]byte(wasm))
		}
	}
	f.Add([]byte(withBody("\x01\x01\x7f\x03\x40\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b\x41\x01\x21\x00\x0c\x01\x0b\x0b")))
	f.Add([]byte(withBody("\x00\x41\x00\x41\x00\x41\x01\x40\x00\xfc\x0b\x00\x10\x00")))
	r := interpreter(f)
	f.Fuzz(func(t *testing.T, wasm []byte) {
		result, err := rewrite(slices.Clone(wasm))
		if err != nil {
			return
		}
		rewritten := errors.Join(validate(t.Context(), r, result.Wasm), validate(t.Context(), r, result.Outline))
		// Custom sections are not bounded, so wazero must not see an original that may have any.
		if rewritten != nil && !bytes.Contains(wasm, []byte("name")) && validate(t.Context(), r, wasm) == nil {
			t.Errorf("a valid module became invalid: %v", rewritten)
		}
	})
}

// Caches are keyed by Version, so new output under an old version would never reach a running host.
func TestVersionChangesWithTheOutput(t *testing.T) {
	result, err := rewrite([]byte(withBody("\x01\x01\x7f" +
		"\x03\x40\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b\x41\x01\x21\x00\x0c\x01" + // a dispatch with a forward jump,
		"\x41\x00\x21\x00\x0c\x01\x0b\x10\x00\x0c\x00\x0b" + // and a backward one
		"\x03\x40\x20\x00\x0d\x00\x0b" + // a tight loop
		"\x41\x00\x41\x00\x41\x01\x40\x00\xfc\x0b\x00" + // memory.grow and memory.fill
		"\x20\x00\x20\x00\x28\x02\x08\x36\x02\x00" + // accesses that share a check
		"\x20\x00\x20\x00\x6f\x1a" + // a remainder
		"\x41\x00\xd2\x00\x26\x00"))) // ref.func and table.set
	if err != nil {
		t.Fatal(err)
	}
	const want = "version 5: eedc102b"
	if got := fmt.Sprintf("version %d: %08x", instrument.Version, crc32.ChecksumIEEE(result.Wasm)); got != want {
		t.Errorf("got %q, want %q; raise Version, then update this test", got, want)
	}
}
