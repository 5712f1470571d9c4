package postgres_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
)

func TestCommitsThatFailOnAFullDiskAreLoggedOnce(t *testing.T) {
	var log testenv.Log
	url := testenv.Postgres(t)
	keys := openBackend(t, primitives.Config{Store: url, Logger: log.Logger()}).Tenant("a").KV()
	// The server reports what it would if it could not extend the table's file.
	session(t, url, `
		CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
		CREATE TRIGGER no_space BEFORE INSERT ON kiln.kv EXECUTE FUNCTION no_space()`)
	for range 5 {
		if _, err := keys.Set(t.Context(), kv.SetRequest{Key: "k"}); !errors.Is(err, fault.Unavailable) {
			t.Fatalf("got %v", err)
		}
	}
	if lines := log.With("disk is full"); len(lines) == 0 || len(lines) == 5 || !strings.Contains(lines[0], "No space left") {
		t.Errorf("the log has %q", lines)
	}
}
