package plugins

import (
	"path"
	"slices"
)

// BundleName is the file of a JavaScript plugin that runs: its module and all that it imports, as one ES
// module. The host makes it for an upload that does not have it, from that upload's other files.
const BundleName = "kiln.bundle.js"

// IsScript reports whether the module is JavaScript or TypeScript, and not WebAssembly.
func (m *Manifest) IsScript() bool {
	return slices.Contains([]string{".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx"}, path.Ext(m.Module))
}

// Code returns the file that runs: the bundle of a script, and otherwise the module.
func (v *Version) Code() File {
	at := slices.IndexFunc(v.Files, func(file File) bool { return file.Name == BundleName })
	if at < 0 || !v.Manifest.IsScript() {
		return v.Module()
	}
	return v.Files[at]
}
