package sqlite_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
)

func TestConformanceOfWhatHostsAnnounce(t *testing.T) {
	for name, store := range map[string]conformance.Store{
		"file":   {NewURL: testenv.SQLite},
		"memory": {NewURL: func(testing.TB) string { return "memory:" }},
	} {
		t.Run(name+"/pubsub", func(t *testing.T) { conformance.PubSub(t, store) })
		t.Run(name+"/schedule", func(t *testing.T) { conformance.Schedule(t, store) })
		t.Run(name+"/config", func(t *testing.T) { conformance.Config(t, store) })
	}
}

func TestTheKeyOfSecretsIsMadeOnceBesideTheStore(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "kiln.db")
	with := func(use func(*config.Handle) error) error {
		backend, err := primitives.Open(ctx, primitives.Config{Store: "sqlite:" + path})
		if err != nil {
			return err
		}
		defer backend.Close()
		return use(backend.Tenant("a").Config())
	}
	if err := with(func(h *config.Handle) error {
		return h.SetSecret(ctx, config.SetSecretRequest{Name: "s", Value: []byte("v")})
	}); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path + ".key"); err != nil || (runtime.GOOS != "windows" && info.Mode() != 0o600) {
		t.Fatalf("got %v, %v", info, err)
	}
	key, _ := os.ReadFile(path + ".key")
	for content, refusal := range map[string]string{
		string(key): "", "\uFEFF" + config.NewSecretKey() + "\r\n\r\n" + strings.TrimSpace(string(key)): "",
		"": "holds no key", "hunter2": "key 1 of", config.NewSecretKey(): "which this host lacks",
	} {
		if err := os.WriteFile(path+".key", []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		var secret config.Secret
		err := with(func(h *config.Handle) (err error) {
			secret, err = h.Secret(ctx, "s")
			return err
		})
		if refusal == "" && string(secret.Value) != "v" || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%q: got %q, %v", content, secret.Value, err)
		}
	}
}
