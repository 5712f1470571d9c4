//go:build !wasip1

package hono_test

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestHonoAndZodServeRequestsAndRunJobs(t *testing.T) {
	install := exec.CommandContext(t.Context(), testenv.Need(t, "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, output)
	}
	tenant := Start(t, host.Config{}).NewTenant(t)
	url := tenant.InstallScript("examples/hono")
	post := func(body string) Response {
		return Do(t, http.MethodPost, url+"/notes", body, "Content-Type", "application/json")
	}

	if got := post(`{"title": " ", "text": "x", "author": "nobody"}`); got.Status != 422 || !strings.Contains(got.Body, "Invalid email") || !strings.Contains(got.Body, `"title"`) {
		t.Errorf("a note with two faults: %+v", got)
	}
	if got := post(`{"title"`); got.Status != http.StatusBadRequest {
		t.Errorf("broken JSON: %+v", got)
	}
	var note struct{ ID string }
	accepted := post(`{"title": "Grüße", "text": "one two\nthree", "author": "me@example.com"}`)
	if err := json.Unmarshal([]byte(accepted.Body), &note); err != nil || accepted.Status != http.StatusAccepted {
		t.Fatalf("%+v: %v", accepted, err)
	}
	if status := tenant.Finished("notes", note.ID); string(status.Result) != `{"words":3}` {
		t.Fatalf("the job ended as %+v", status)
	}
	stored := Get(t, url+"/notes/"+note.ID)
	if !strings.Contains(stored.Body, `"title":"Grüße"`) || !strings.Contains(stored.Body, `"words":3`) {
		t.Errorf("the stored note: %+v", stored)
	}
	if got := Do(t, http.MethodGet, url+"/notes/"+note.ID, "", "If-None-Match", stored.Header.Get("ETag")); got.Status != http.StatusNotModified {
		t.Errorf("with its ETag: %+v", got)
	}
	if got := Get(t, url+"/notes/other"); got.Status != http.StatusNotFound {
		t.Errorf("an unknown note: %+v", got)
	}
	if status := tenant.Run(queue.EnqueueRequest{Queue: "notes", Payload: []byte(`{}`)}); status.State != queue.Dead || status.Attempts != 1 {
		t.Errorf("a job that is no note ended as %+v", status)
	}
	if got := Get(t, url+"/words").Body; got != `{"words":3}` {
		t.Errorf("the total is %s", got)
	}
}
