package scaffold

import (
	"io/fs"

	"github.com/kilnhost/kiln/sdk"
)

// A script gets the source of the module "kiln", for its types.
func init() {
	files, _ := fs.Sub(sdk.JS, "kiln") // It fails only for a name that is not valid.
	languages["ts"] = sdkCopy{"kiln-sdk", files}
	languages["js"] = languages["ts"]
}
