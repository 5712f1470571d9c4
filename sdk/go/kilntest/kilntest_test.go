//go:build !wasip1

package kilntest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/sdk/go/kilntest"
)

const manifest = `name = "app"
module = "m.wasm"
[[http]]
path = "/"
[[job]]
queue = "work"
backoff = { initial = "1h" }
[[stream]]
name = "events"
[[schedule]]
name = "daily"
cron = "@every 24h"
queue = "work"
payload = "add:fired"
`

func TestDrainingAndMovingTheClock(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string][]byte{"kiln.toml": []byte(manifest), "m.wasm": hosttest.Reactor(t, "host/testdata/effects")} {
		hosttest.Must(0, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	t.Setenv("KILN_BIN", hosttest.Binary(t))
	t.Setenv("KILN_CACHE", hosttest.CacheDir(t))
	host := kilntest.Start(t, folder)
	id := host.Enqueue("work", "need:fix")
	host.Run("stream", "append", "events", "add:consumed")
	host.Run("kv", "set", "brief", "", "--ttl", "1h")
	host.Drain()
	if job := host.Job("work", id); job.State != "delayed" || job.Error != "there is no fix" || host.Run("kv", "get", "consumed") != "1" {
		t.Errorf("got %+v", job)
	}
	host.Do("POST", "/", "add:fix")
	host.Advance(25 * time.Hour)
	if job := host.Job("work", id); job.State != "succeeded" || job.Attempts != 2 || host.Run("kv", "get", "fired") != "1" {
		t.Errorf("got %+v", job)
	}
	if got := host.Do("POST", "/", "need:brief"); !strings.Contains(got.Body, "no brief") {
		t.Errorf("the key has not expired: %+v", got)
	}
	host.Do("POST", "/", "clock")
	if now := hosttest.Must(time.Parse(time.RFC3339, host.Run("kv", "get", "clock"))); time.Until(now) < 24*time.Hour {
		t.Errorf("the guest's clock reads %s", now)
	}
}
