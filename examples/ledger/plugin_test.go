//go:build !wasip1

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/stream"
)

func TestARepeatedTransferIsBookedOnceAndABadOneIsSetAside(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.InstallExample("ledger")
	hosttest.Must(tenant.Stream().Append(t.Context(), stream.AppendRequest{Stream: transfers, Records: []stream.NewRecord{{Key: []byte("a"), Payload: []byte("not JSON")}}}))
	for _, id := range []string{"t1", "t1", "t2"} {
		if got := hosttest.Do(t, http.MethodPost, plugin+"/transfers", `{"id":"`+id+`","from":"a","to":"b","cents":250}`); got.Status != http.StatusAccepted {
			t.Fatalf("got %+v", got)
		}
	}
	hosttest.Eventually(t, "the group to catch up", func() bool {
		return hosttest.Must(tenant.Stream().Lag(t.Context(), stream.LagRequest{Stream: transfers})).Groups[0].Lag == 0
	})
	if got := hosttest.Get(t, plugin+"/balances/a").Body + hosttest.Get(t, plugin+"/balances/b").Body; got != "-500\n500\n" {
		t.Errorf("got %q", got)
	}
	rejected := hosttest.Must(tenant.Stream().Read(t.Context(), stream.ReadRequest{Stream: "rejected"})).Records
	if len(rejected) != 1 || !strings.Contains(rejected[0].Metadata["kiln-error"], "not the JSON") {
		t.Errorf("got %+v", rejected)
	}
}
