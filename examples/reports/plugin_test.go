//go:build !wasip1

package main

import (
	"bufio"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives"
)

func TestTheNightlyReportIsWrittenAndAnnounced(t *testing.T) {
	// The store's clock stands a minute before the next midnight until the test moves it on.
	var now atomic.Pointer[time.Time]
	today := time.Now().UTC().Truncate(24 * time.Hour)
	now.Store(new(today.Add(24*time.Hour - time.Minute)))
	tenant := hosttest.Start(t, host.Config{Backend: primitives.Config{Clock: func() time.Time { return *now.Load() }}}).NewTenant(t)
	plugin := tenant.InstallExample("reports")
	sell := func(item, cents string) int {
		form := url.Values{"item": {item}, "cents": {cents}}.Encode()
		return hosttest.Do(t, http.MethodPost, plugin+"/sales", form, "Content-Type", "application/x-www-form-urlencoded").Status
	}
	if sell("tea", "350") != 204 || sell("tea", "400") != 204 || sell(`=1+1, "large"`, "5") != 204 || sell("tea", "3.50") != 400 || sell("\x00", "1") != 400 {
		t.Fatal("a sale got the wrong status")
	}
	if time.Since(today) >= 24*time.Hour {
		t.Skip("the day ended while the sales were recorded")
	}
	if got := hosttest.Get(t, plugin+"/"); !strings.Contains(got.Body, "EventSource") {
		t.Errorf("got %+v", got)
	}

	response, err := http.Get(plugin + "/events")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	await := func(text string) {
		for !strings.Contains(hosttest.Must(events.ReadString('\n')), text) {
		}
	}
	await("event: resync")
	now.Store(new(today.Add(24 * time.Hour)))
	name := today.Format(time.DateOnly) + ".csv"
	await(`"payload":"` + name + `"`)

	if got := hosttest.Get(t, plugin+"/reports").Body; got != `["`+name+`"]`+"\n" {
		t.Errorf("got %q", got)
	}
	report := hosttest.Get(t, hosttest.Get(t, plugin+"/reports/"+name).Header.Get("Location"))
	if want := "item,cents\n\"'=1+1, \"\"large\"\"\",5\ntea,750\n"; report.Body != want || !strings.HasPrefix(report.Header.Get("Content-Type"), "text/csv") {
		t.Errorf("got %+v", report)
	}
}
