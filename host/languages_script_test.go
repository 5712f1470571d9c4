package host_test

import (
	"os"
	"testing"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
)

func TestTheScenarioPassesInTypeScript(t *testing.T) {
	runScenario(t, &plugins.Upload{
		Source: []byte("name = \"scenario\"\nmodule = \"index.ts\"\n" + scenarioManifest),
		Files:  map[string][]byte{"index.ts": Must(os.ReadFile("testdata/scenario/ts/index.ts"))},
	})
}
