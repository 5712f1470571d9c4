package main

import "github.com/kilnhost/kiln/abi/internal/jsgen"

func init() {
	targets = append(targets,
		target{"host/internal/script/engine", "*_gen.c", jsgen.Engine},
		target{"sdk/js/kiln", "*_gen.ts", jsgen.Raw})
}
