package postgres_test

import (
	"testing"

	"github.com/kilnhost/kiln/internal/postgres"
	"github.com/kilnhost/kiln/internal/testenv"
)

func TestOpenMigratesAnEmptyDatabase(t *testing.T) {
	store, err := postgres.Open(t.Context(), postgres.Config{URL: testenv.Postgres(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if _, err := store.Now(t.Context()); err != nil {
		t.Fatal(err)
	}
}
