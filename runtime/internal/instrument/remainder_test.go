package instrument_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

func TestRemaindersAreReplacedAndKeepTheirValues(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -7, 10, math.MinInt32, math.MaxInt32, math.MinInt64, math.MaxInt64}
	for op, kind := range map[string]string{"\x6f": "\x7f", "\x70": "\x7f", "\x81": "\x7e", "\x82": "\x7e"} {
		body := "\x20\x00\x20\x01" + op
		original := []byte(header + section(1, "\x01\x60\x02"+kind+kind+"\x01"+kind) + oneFunc +
			section(7, "\x01"+sized("f")+"\x00\x00") + section(10, "\x01"+sized("\x00"+body+"\x0b")))
		result, err := rewrite(original)
		if err != nil || bytes.Contains(result.Wasm, []byte(body)) {
			t.Fatalf("%x is not replaced: %v", op, err)
		}
		outcomes := func(wasm []byte) (all []string) {
			engine := wazero.NewRuntime(t.Context())
			defer engine.Close(t.Context())
			_, err := engine.NewHostModuleBuilder(instrument.TickModule).
				NewFunctionBuilder().WithFunc(func() {}).Export(instrument.TickName).Instantiate(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			module, err := engine.Instantiate(t.Context(), wasm)
			if err != nil {
				t.Fatal(err)
			}
			bits := map[string]uint64{"\x7f": math.MaxUint32, "\x7e": math.MaxUint64}[kind]
			for _, a := range edges {
				for _, b := range edges {
					values, err := module.ExportedFunction("f").Call(t.Context(), uint64(a)&bits, uint64(b)&bits)
					outcome, _, _ := strings.Cut(fmt.Sprint(err), "\n")
					if err == nil {
						outcome = fmt.Sprint(values[0] & bits)
					}
					all = append(all, fmt.Sprint(a, " % ", b, " = ", outcome))
				}
			}
			return all
		}
		want := outcomes(original)
		for i, got := range outcomes(result.Wasm) {
			if got != want[i] {
				t.Errorf("%x: got %s, want %s", op, got, want[i])
			}
		}
	}
}
