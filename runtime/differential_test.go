package runtime_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/runtime/internal/guesttest"
	"github.com/kilnhost/kiln/runtime/testdata/reactor/words"
)

// agree runs exports of type (i32) -> i32 on Kiln and, unchanged, on a new instance in wazero's
// interpreter. Result and trap must be the same, and so must the final memory, unless an access was out of bounds.
func agree(t *testing.T, text string, exports []string, args ...uint64) {
	t.Helper()
	wasm := guesttest.WAT(t, text)
	p := prepare(t, newEngine(t, runtime.Config{}), sourceOf(wasm))
	r := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer r.Close(context.Background())
	compiled, err := r.CompileModule(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	for _, export := range exports {
		for _, arg := range args {
			original, err := r.InstantiateModule(t.Context(), compiled, wazero.NewModuleConfig().WithName(""))
			if err != nil {
				t.Fatal(err)
			}
			want, trap := original.ExportedFunction(export).Call(t.Context(), arg)
			memory, _ := original.Memory().Read(0, original.Memory().Size())
			err = p.Call(t.Context(), nil, func(in *runtime.Instance) error {
				got := []uint64{arg}
				err := in.Invoke(export, got)
				const outside = "out of bounds memory access"
				stray := strings.Contains(fmt.Sprint(trap), outside)
				if (err != nil) != (trap != nil) || (err == nil && uint32(got[0]) != uint32(want[0])) ||
					stray != strings.Contains(fmt.Sprint(err), outside) || !stray && !bytes.Equal(in.Memory(), memory) {
					t.Errorf("%s(%d) = %v, %v; the original gives %v, %v", export, arg, got, err, want, trap)
				}
				return original.Close(t.Context())
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestInstrumentedFeaturesComputeWhatTheOriginalsDo(t *testing.T) {
	agree(t, `(module (type $unary (func (param i32) (result i32)))
		(memory 1 3) (data (i32.const 3) "active") (data (i32.const 5) "overlap") (data $passive "passive")
		(table $a 4 8 funcref) (table $b 2 funcref) (table $x 1 externref)
		(elem (table $a) (i32.const 0) func $double $square) (elem (table $b) (i32.const 1) funcref (ref.func $square))
		(elem $later funcref (ref.func $double) (ref.null func))
		(global $g (mut i64) (i64.const -9223372036854775808)) (global $f funcref (ref.func $square))
		(global $v (mut v128) (v128.const i32x4 1 2 3 4))
		(func $start (global.set $g (i64.add (global.get $g) (i64.const 5)))) (start $start)
		(func $double (type $unary) (i32.shl (local.get 0) (i32.const 1)))
		(func $square (type $unary) (i32.mul (local.get 0) (local.get 0)))
		(func $pair (param i32) (result i32 i64) (local.get 0) (global.get $g))
		(func (export "indirect") (type $unary) (call_indirect $a (type $unary) (i32.const 7) (local.get 0)))
		(func (export "references") (type $unary)
			(table.set $a (i32.const 2) (select (result funcref) (ref.func $double) (global.get $f) (local.get 0)))
			(i32.add (call_indirect $a (type $unary) (i32.const 9) (i32.const 2)) (ref.is_null (table.get $x (i32.const 0)))))
		(func (export "tables") (type $unary)
			(table.init $a $later (i32.const 2) (i32.const 0) (i32.const 2))
			(table.copy $a $b (i32.const 0) (i32.const 1) (i32.const 1))
			(table.fill $b (i32.const 0) (ref.func $double) (i32.const 2))
			(i32.add (table.grow $a (ref.null func) (local.get 0)) (table.size $a))
			(call_indirect $a (type $unary) (i32.const 0)))
		(func (export "bulk") (type $unary)
			(memory.fill (i32.const 100) (i32.const 7) (local.get 0))
			(memory.init $passive (i32.const 101) (i32.const 1) (i32.const 5)) (data.drop $passive)
			(memory.copy (i32.const 200) (i32.const 0) (local.get 0)) (i32.load (i32.const 203)))
		(func (export "grow") (type $unary) (i32.add (memory.grow (local.get 0)) (i32.shl (memory.size) (i32.const 8))))
		(func (export "values") (type $unary) (local i64)
			(call $pair (local.get 0))
			(loop (param i32 i64) (result i32 i64)
				(local.tee 1 (i64.add (i64.const 1))) (br_if 0 (i32.lt_u (i32.wrap_i64 (local.get 1)) (i32.const 150000))))
			i32.wrap_i64 i32.add (i32.extend8_s) (i32.trunc_sat_f64_s (f64.const 1e100)) i32.xor)
		(func (export "vectors") (type $unary)
			(global.set $v (i32x4.mul (global.get $v) (i32x4.splat (local.get 0))))
			(v128.store offset=32 (i32.const 0) (i8x16.shuffle 0 17 2 19 4 21 6 23 8 25 10 27 12 29 14 31 (global.get $v) (v128.load (i32.const 0))))
			(v128.store16_lane 3 (i32.const 64) (v128.load8_lane 6 (i32.const 4) (v128.load64_zero (i32.const 3))))
			(i32x4.extract_lane 2 (i32x4.trunc_sat_f32x4_u (f32x4.convert_i32x4_u (global.get $v))))))`,
		[]string{"indirect", "references", "tables", "bulk", "grow", "values", "vectors"}, 0, 1, 2, 3, 9, 60_000, 1<<32-1)
}

// The functions have the shape that Go gives them, with random tables and jumps, so that the
// instrumenter redirects some jumps and must leave others alone.
func TestRandomDispatchLoopsComputeWhatTheOriginalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	var exports []string
	for f := range 120 {
		exports = append(exports, fmt.Sprint("f", f))
		blocks := 1 + random.IntN(6)
		fmt.Fprintf(&text, `(func (export "f%d") (param i32) (result i32) (local $next i32) (local $other i32) (local $steps i32)
			block $exit loop $top %s local.get $next br_table`, f, strings.Repeat("block ", blocks))
		for range 1 + random.IntN(8) {
			label := random.IntN(blocks + 1)
			fmt.Fprint(&text, " ", label+label/blocks) // any but the loop
		}
		for range blocks {
			fmt.Fprintf(&text, ` end
				(local.set 0 (i32.add (i32.mul (i32.xor (local.get 0) (local.get $next)) (i32.const 31)) (i32.const %d)))
				(br_if $exit (i32.gt_u (local.tee $steps (i32.add (local.get $steps) (i32.const 1))) (i32.const 50)))
				(block (if (i32.and (local.get 0) (i32.const %d)) (then i32.const %d local.set %s br $top)))`,
				random.IntN(1000), random.IntN(16), random.IntN(10)-1, []string{"$next", "$next", "$other"}[random.IntN(3)])
		}
		text.WriteString(" end end local.get 0)")
	}
	agree(t, "(module (memory 1) "+text.String()+")", exports, 0, 1, 2, 77, 1234567)
}

// The accesses are near each other, near the end of memory and near where addresses wrap around, so that
// they share checks, and a shared check decides whether they trap.
func TestRandomAccessesComputeWhatTheOriginalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var value func(depth int) string
	address := func(depth int) string {
		near := random.IntN(33) - 16 + []int{0, 0, 0, 0, 0, 0, 0, 32768, -32768}[random.IntN(9)]
		forms := []string{
			"(local.get 0)", "(local.get $p)", "(i32.wrap_i64 (local.get $wide))", fmt.Sprintf("(i32.const %d)", 100+near&15),
			fmt.Sprintf("(i32.%s (local.get %s) (i32.const %d))", pick("add", "sub"), pick("0", "$p"), near),
			fmt.Sprintf("(local.tee $p (i32.%s (i32.const %d) (local.get $p)))", pick("add", "add", "add", "sub"), near%16),
			fmt.Sprintf("(i32.wrap_i64 (i64.add (i64.extend_i32_%s (local.get 0)) (i64.const %d)))", pick("s", "u"), near+1<<32),
		}
		if depth > 0 {
			forms = append(forms, fmt.Sprintf("(i32.add (local.get 0) (i32.and (i32.const 7) (i32.wrap_i64 %s)))", value(depth-1)))
		}
		return fmt.Sprintf("offset=%d %s", random.IntN(3)*random.IntN(9), pick(forms...))
	}
	value = func(depth int) string {
		load := "(" + pick("i64.load", "i64.load8_s", "i64.load16_u", "i64.load32_u") + " " + address(depth) + ")"
		return pick(load, load, "(i64.extend_i32_u (i32.load16_s "+address(0)+"))", "(i64.reinterpret_f64 (f64.load "+address(0)+"))",
			"(i64.add (i64.clz (local.get $sum)) "+load+")", "(select (local.get $sum) "+load+" (i32.eqz (local.get $p)))",
			"(i64.div_u "+load+" (i64.extend_i32_u (local.get 0)))")
	}
	var text strings.Builder
	var exports []string
	for f := range 150 {
		exports = append(exports, fmt.Sprint("f", f))
		fmt.Fprintf(&text, `(func (export "f%d") (param i32) (result i32) (local $p i32) (local $wide i64) (local $sum i64)
			(local.set $wide (i64.extend_i32_s (local.tee $p (local.get 0)))) block`, f)
		for range 1 + random.IntN(6) {
			text.WriteString(pick(
				"("+pick("i64.store", "i64.store8", "i64.store16", "i64.store32")+" "+address(1)+" (i64.add (i64.const 0x0102030405060708) "+value(1)+"))",
				"("+pick("i32.store", "i32.store8", "i32.store16")+" "+address(0)+" (local.get $p))",
				"(local.set $sum (i64.add (local.get $sum) "+value(1)+"))", "(local.set $sum (i64.xor (local.get $sum) "+value(0)+"))",
				"(br_if 0 (i32.gt_u (local.get 0) (i32.const 65500)))", "(local.set $wide (i64.sub (local.get $wide) (i64.const 3)))"))
		}
		text.WriteString("end (i32.xor (local.get $p) (i32.wrap_i64 (local.get $sum))))")
	}
	agree(t, `(module (memory 1) (data (i32.const 0) "`+strings.Repeat("abcdefghijklm", 5041)+`")`+text.String()+")", exports,
		0, 9, 32760, 40000, 65505, 65520, 65527, 65533, 1<<32-3)
}

func TestAnInstrumentedGoGuestComputesWhatNativeGoDoes(t *testing.T) {
	var text strings.Builder
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		text.WriteRune([]rune("abcdéß \n")[random.IntN(8)])
	}
	got := printed(t, prepareGo(t, goReactor), runtime.Call{Stdin: strings.NewReader(text.String())}, "digest")
	if want := string(words.Digest(text.String())); got != want {
		t.Errorf("got %.100q, want %.100q", got, want)
	}
}
