package conformance_test

import (
	"testing"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/testenv"
)

// onEveryStore runs a suite on each kind of store.
func onEveryStore(t *testing.T, suite func(*testing.T, conformance.Store)) {
	for name, store := range map[string]conformance.Store{
		"memory":   {NewURL: func(testing.TB) string { return "memory:" }},
		"sqlite":   {NewURL: testenv.SQLite},
		"postgres": {NewURL: testenv.Postgres, Shared: true},
		"pgbouncer": {Shared: true, NewURL: func(t testing.TB) string {
			return testenv.PgBouncer(t, testenv.Postgres(t)) + "&default_query_exec_mode=cache_describe"
		}},
	} {
		t.Run(name, func(t *testing.T) { suite(t, store) })
	}
}

func TestRateLimit(t *testing.T) { onEveryStore(t, conformance.RateLimit) }

func TestBlobInTheStore(t *testing.T) {
	onEveryStore(t, func(t *testing.T, store conformance.Store) { conformance.Blob(t, store, "") })
}

func TestBlobInAFolder(t *testing.T) {
	conformance.Blob(t, conformance.Store{NewURL: testenv.SQLite}, "file:"+t.TempDir())
}

func TestBlobInS3(t *testing.T) {
	conformance.Blob(t, conformance.Store{NewURL: testenv.Postgres, Shared: true}, testenv.Bucket(t))
}

func TestAuth(t *testing.T) { onEveryStore(t, conformance.Auth) }
