package share_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kilnhost/kiln/runtime/internal/share"
)

func TestALoadOutlivesImpatientCallersButNotTheirAbsence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, freed := 0, 0
		g := share.NewGroup(t.Context(), 10*time.Second, func(string) { freed++ })
		hold := func() (string, func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			return g.Hold(ctx, "key", func(ctx context.Context) (string, error) {
				started++
				select {
				case <-time.After(29 * time.Second):
					return "value", nil
				case <-ctx.Done():
					return "", ctx.Err()
				}
			})
		}
		for range 4 {
			if _, _, err := hold(); err == nil {
				t.Fatal("loaded too soon")
			}
			time.Sleep(5 * time.Second)
		}
		value, release, err := hold()
		if value != "value" || err != nil || started != 1 || freed != 0 {
			t.Fatalf("got %q, %v, after %d loads and %d frees", value, err, started, freed)
		}
		release()

		_, _, _ = hold()
		time.Sleep(11 * time.Second)
		synctest.Wait()
		if g.Len() != 0 || started != 2 || freed != 1 {
			t.Errorf("%d entries, %d loads and %d frees after a load was abandoned", g.Len(), started, freed)
		}
	})
}
