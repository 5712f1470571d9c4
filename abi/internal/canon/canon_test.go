package canon_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

func TestLayoutFollowsTheCanonicalABI(t *testing.T) {
	var manyCases []string
	for i := range 257 {
		manyCases = append(manyCases, fmt.Sprint("c", i))
	}
	for declaration, want := range map[string]string{
		"record t { a: u8, b: u64, c: u16 }":                   "{24 8 [0 8 16] 0 0} [i32 i64 i32]",
		"record t { a: bool, b: string }":                      "{12 4 [0 4] 0 0} [i32 i32 i32]",
		"type t = option<u8>;":                                 "{2 1 [] 1 1} [i32 i32]",
		"type t = option<f64>;":                                "{16 8 [] 1 8} [i32 f64]",
		"type t = result;":                                     "{1 1 [] 1 1} [i32]",
		"type t = result<f32, u32>;":                           "{8 4 [] 1 4} [i32 i32]",
		"variant t { a(f32), b(f64), c(list<u8>), d }":         "{16 8 [] 1 8} [i32 i64 i32]",
		"enum t { " + strings.Join(manyCases[:256], ",") + "}": "{1 1 [] 1 1} [i32]",
		"enum t { " + strings.Join(manyCases, ",") + "}":       "{2 2 [] 2 2} [i32]",
	} {
		pkg, err := wit.Parse(fstest.MapFS{"x.wit": {Data: []byte("package a:b@1.0.0; interface i {" + declaration + "}")}})
		if err != nil {
			t.Fatal(err)
		}
		typ := pkg.Interfaces[0].Types[0]
		if got := fmt.Sprint(canon.LayoutOf(typ), canon.Flatten(typ)); got != want {
			t.Errorf("%.60s: got %s, want %s", declaration, got, want)
		}
	}
}
