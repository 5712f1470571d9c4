package sdk

import (
	"embed"
	"io/fs"
)

// The patterns leave out what a build in place adds.
//
//go:embed rust/Cargo.toml rust/src c/kiln.h c/kiln.c
var native embed.FS

var (
	// Rust holds the crate kiln.
	Rust fs.FS = sub(native, "rust")
	// C holds kiln.h and kiln.c.
	C fs.FS = sub(native, "c")
)
