package sdk

import (
	"embed"
	"io/fs"
)

//go:embed js/kiln js/runtime
var scripts embed.FS

// JS holds the TypeScript source of the JavaScript SDK: in "kiln" the module that plugins import, and in
// "runtime" the web's APIs and the event loop.
var JS, _ = fs.Sub(scripts, "js")
