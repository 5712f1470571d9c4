package runtime_test

import (
	"context"
	"fmt"

	"github.com/kilnhost/kiln/runtime"
)

func Example() {
	// A module whose function "count" adds one to a global and returns it.
	wasm := []byte("\x00asm\x01\x00\x00\x00\x01\x05\x01\x60\x00\x01\x7f\x03\x02\x01\x00\x06\x06\x01\x7f\x01\x41\x00\x0b" +
		"\x07\x09\x01\x05count\x00\x00\x0a\x0d\x01\x0b\x00\x23\x00\x41\x01\x6a\x24\x00\x23\x00\x0b")

	ctx := context.Background()
	engine, err := runtime.New(ctx, runtime.Config{})
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	program, err := engine.Prepare(ctx, runtime.Source{
		Digest: runtime.Digest(wasm),
		Wasm:   func(context.Context) ([]byte, error) { return wasm, nil },
	})
	if err != nil {
		panic(err)
	}
	for range 2 {
		result := []uint64{0}
		err := program.Call(ctx, nil, func(in *runtime.Instance) error { return in.Invoke("count", result) })
		fmt.Println(result[0], err)
	}
	// Output:
	// 1 <nil>
	// 1 <nil>
}
