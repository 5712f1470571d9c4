package host_test

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
)

// builtPlugin is a scenario's guest as a release's SDK built it.
type builtPlugin struct {
	Manifest string
	Files    map[string][]byte
}

// keepIfReleasing names the fixture after its test. A test may have several builds.
func keepIfReleasing(t *testing.T, upload *plugins.Upload) {
	if Releasing() != "" && !strings.Contains(t.Name(), "/") {
		language := ""
		for _, language = range []string{"TypeScript", "Rust", "Go", "C"} {
			if strings.Contains(t.Name(), language) {
				break
			}
		}
		name := fmt.Sprintf("%s-%08x", strings.ToLower(language), crc32.ChecksumIEEE(upload.Files["m.wasm"]))
		KeepReleased(t, name, builtPlugin{string(upload.Source), upload.Files})
	}
}

func TestPluginsThatReleasesBuiltPassTheScenario(t *testing.T) {
	EachReleased(t, "*", func(t *testing.T, built *builtPlugin) {
		runScenario(t, &plugins.Upload{Source: []byte(built.Manifest), Files: built.Files})
	})
}
