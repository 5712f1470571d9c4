package plugins_test

import (
	"strings"
	"testing"

	"github.com/kilnhost/kiln/plugins"
)

func TestBadSchedulesAndSubscriptionsNameTheCause(t *testing.T) {
	const nightly, prices = "[[schedule]]\nname = \"n\"\nqueue = \"q\"\n", "[[subscribe]]\ntopic = \"prices\"\n"
	const daily = nightly + "cron = \"@daily\"\n"
	for manifest, want := range map[string]string{
		"[[schedule]]":                  "has no name",
		nightly:                         "has no cron",
		nightly + `cron = "0 0 30 2 *"`: "never matches",
		daily + `zone = "Berlin"`:       "IANA",
		daily + `on_outage = "all"`:     "run_once, skip or catch_up",
		daily + `timezone = "UTC"`:      "the keys there are name, cron, zone",
		daily + daily:                   "listed twice",
		"[[subscribe]]":                 "topic is empty",
		prices + prices:                 "listed twice",
		strings.Repeat(prices, 101):     "the limit is 100",
	} {
		_, err := plugins.ParseManifest([]byte("name = \"a\"\nmodule = \"a.wasm\"\n" + manifest))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", manifest, err, want)
		}
	}
}
