package main

import (
	"github.com/kilnhost/kiln/abi/internal/cgen"
	"github.com/kilnhost/kiln/abi/internal/rustgen"
)

func init() {
	targets = append(targets, target{"sdk/rust/src", "*_gen.rs", rustgen.Guest}, target{"sdk/c", "kiln.[ch]", cgen.Guest})
}
