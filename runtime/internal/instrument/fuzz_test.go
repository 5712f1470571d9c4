package instrument_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// author writes a valid function from any bytes, in the shapes that the instrumenter treats specially. The
// function has an i32 parameter, the i32 locals 1 and 2, and the i64 local 3. It counts a step in global 0 before
// each branch and at its start, and traps after 1,500.
type author struct {
	choices []byte
	code    []byte
	// open counts the labels that a branch can name, and steps the places that count one.
	open, steps int
}

func (a *author) choose(among int) (choice int) {
	if len(a.choices) > 0 {
		choice, a.choices = int(a.choices[0]), a.choices[1:]
	}
	return choice % among
}

func (a *author) write(code string) { a.code = append(a.code, code...) }
func (a *author) indexed(op byte, n int) {
	a.code = binary.AppendUvarint(append(a.code, op), uint64(n))
}
func (a *author) oneOf(choices ...string) { a.write(choices[a.choose(len(choices))]) }

// small writes an i32.const or i64.const from -16 to 15.
func (a *author) small(op byte) { a.code = append(a.code, op, byte(a.choose(32)-16)&0x7f) }

func (a *author) step() {
	a.steps++
	a.write("\x23\x00\x41\x01\x6a\x24\x00\x23\x00\x41\xdc\x0b\x4b\x04\x40\x00\x0b") // 0xdc 0x0b is 1,500.
}

// value writes an expression of type i32.
func (a *author) value(depth int) {
	switch a.choose(min(3+3*depth, 9)) {
	case 0:
		a.indexed(0x20, a.choose(3))
	case 1:
		a.oneOf("\x41\x00", "\x41\x01", "\x41\x02", "\x41\x20", "\x41\xf8\xff\x03", "\x41\x7c", "\x23\x00")
	case 2: // An address as Go computes it.
		a.write("\x20\x03")
		a.small(0x42)
		a.oneOf("\x7c\xa7", "\x7d\xa7")
	case 3:
		a.value(depth - 1)
		a.small(0x41)
		a.oneOf("\x6a", "\x6b", "\x71")
	case 4:
		a.value(depth - 1)
		a.oneOf("\x28\x00", "\x2c\x00", "\x2f\x00") // loads
		a.code = append(a.code, byte(a.choose(20)))
	case 5:
		a.value(depth - 1)
		a.oneOf("\x22\x01", "\x22\x02", "\x45", "\x67", "\xad\xa7", "\xac\x22\x03\xa7")
	case 6, 7:
		a.value(depth - 1)
		a.value(depth - 1)
		a.oneOf("\x6a", "\x6b", "\x6c", "\x73", "\x49", "\x6e", "\x20\x00\x1b")
	default:
		a.value(depth - 1)
		a.indexed(0x10, a.choose(2))
	}
}

func (a *author) statements(depth int) {
	for range a.choose(5) {
		a.statement(depth)
	}
}

func (a *author) statement(depth int) {
	switch a.choose(min(8+4*depth, 12)) {
	case 0:
		a.value(2)
		a.oneOf("\x21\x00", "\x21\x01", "\x21\x02", "\xad\x21\x03")
	case 1, 2:
		a.value(1)
		a.value(2)
		a.oneOf("\x36\x00", "\x3a\x00", "\xad\x37\x00") // stores
		a.code = append(a.code, byte(a.choose(20)))
	case 3:
		a.step()
		a.value(1)
		a.indexed(0x0d, a.choose(a.open))
	case 4, 5: // A jump as Go writes it, or nearly.
		a.step()
		a.value(1)
		a.write("\x04\x40")
		a.indexed(0x41, a.choose(6))
		a.oneOf("\x21\x01", "\x21\x01", "\x21\x02")
		a.indexed(0x0c, a.choose(a.open+1))
		a.write("\x0b")
	case 6:
		a.step()
		a.value(1)
		a.table(a.open)
	case 7:
		a.value(0)
		a.value(0)
		a.value(0)
		a.oneOf("\xfc\x0b\x00", "\xfc\x0a\x00\x00") // memory.fill and memory.copy
	case 8:
		a.oneOf("\x02\x40", "\x03\x40", "\x20\x02\x04\x40")
		a.open++
		a.statements(depth - 1)
		a.end()
	default:
		a.dispatch(depth)
	}
}

// table writes a br_table among the innermost labels.
func (a *author) table(labels int) {
	targets := a.choose(6)
	a.indexed(0x0e, targets)
	for range targets + 1 {
		a.code = append(a.code, byte(a.choose(labels)))
	}
}

func (a *author) end() {
	a.write("\x0b")
	a.open--
}

func (a *author) dispatch(depth int) {
	blocks := 1 + a.choose(4)
	a.write("\x03\x40" + strings.Repeat("\x02\x40", blocks) + "\x20\x01")
	a.table(blocks)
	for a.open += 1 + blocks; blocks > 0; blocks-- {
		a.end()
		a.statements(depth - 1)
	}
	a.end()
}

// module returns one with two such functions, of which the first is exported as "f", and its steps as "steps".
func (a *author) module() []byte {
	bodies := "\x02"
	for range 2 {
		a.code, a.open = []byte("\x02\x02\x7f\x01\x7e"), 1
		a.step()
		a.write("\x02\x40")
		a.statement(2)
		a.statements(2)
		a.write("\x0b\x20\x00\x20\x01\x73\x20\x02\x73\x20\x03\xa7\x73\x0b")
		bodies += sized(string(a.code))
	}
	return []byte(header + section(1, "\x01\x60\x01\x7f\x01\x7f") + section(3, "\x02\x00\x00") + memory + section(6, "\x01\x7f\x01\x41\x00\x0b") +
		section(7, "\x02\x01f\x00\x00\x05steps\x03\x00") + section(10, bodies))
}

// stepsOf finds the counter in the original and in the rewritten module, which exports globals under its own names.
func stepsOf(m api.Module) uint64 {
	return cmp.Or(m.ExportedGlobal("steps"), m.ExportedGlobal(instrument.GlobalExport(0))).Get()
}

// outcome is a call's result or kind of trap, its steps, and its memory unless an access was out of bounds.
func outcome(ctx context.Context, m api.Module, arg uint32) (string, []byte) {
	results, err := m.ExportedFunction("f").Call(ctx, uint64(arg))
	if err == nil {
		results[0] = uint64(uint32(results[0]))
	}
	trap, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	if strings.Contains(trap, "out of bounds") {
		return trap, nil
	}
	contents, _ := m.Memory().Read(0, m.Memory().Size())
	return fmt.Sprint(results, trap, stepsOf(m)), contents
}

// The test reaches the fuel counter by pointing an injected export at it, and keeps it low, so that ticks are
// frequent. Code that never repeats is free, so a unit of fuel can cover each place that counts a step once in
// each of the two functions' frames.
func FuzzARewrittenModuleComputesTheSameAndPaysItsFuel(f *testing.F) {
	const tank = 100
	random := rand.NewChaCha8([32]byte{})
	for i := range 300 {
		choices := make([]byte, 300)
		_, _ = random.Read(choices)
		f.Add(choices, []uint32{0, 1, 40, 65530}[i%4])
	}
	r := interpreter(f)
	var onTick func(api.Module)
	tick := api.GoModuleFunc(func(_ context.Context, m api.Module, _ []uint64) { onTick(m) })
	if _, err := r.NewHostModuleBuilder(instrument.TickModule).NewFunctionBuilder().WithGoModuleFunction(tick, nil, nil).Export(instrument.TickName).Instantiate(f.Context()); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, choices []byte, arg uint32) {
		start := func(wasm []byte) api.Module {
			m, err := r.InstantiateWithConfig(t.Context(), wasm, wazero.NewModuleConfig().WithName(""))
			if err != nil {
				t.Fatalf("%v in %x", err, wasm)
			}
			t.Cleanup(func() { _ = m.Close(context.Background()) })
			return m
		}
		a := &author{choices: choices[:min(len(choices), 1000)]}
		wasm := a.module()
		result, err := rewrite(bytes.Clone(wasm))
		if err != nil {
			t.Fatal(err)
		}
		var paid uint64
		onTick = func(m api.Module) {
			steps := stepsOf(m)
			if steps-paid > uint64((tank+1)*a.steps) {
				t.Errorf("%d units of fuel lasted for %d steps, in %x", tank, steps-paid, wasm)
			}
			paid = steps
			m.ExportedGlobal(instrument.TaintExport).(api.MutableGlobal).Set(tank)
		}
		rewritten := start(bytes.Replace(result.Wasm, []byte(instrument.TaintExport+"\x03\x02"), []byte(instrument.TaintExport+"\x03\x01"), 1))
		onTick(rewritten)
		got, gotMemory := outcome(t.Context(), rewritten, arg)
		onTick(rewritten)
		if want, wantMemory := outcome(t.Context(), start(wasm), arg); got != want || !bytes.Equal(gotMemory, wantMemory) {
			t.Errorf("f(%d) gives %q, and the original %q, or memory differs, in %x", arg, got, want, wasm)
		}
	})
}
