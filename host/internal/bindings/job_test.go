package bindings_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/runtime"
)

// attempt runs a job with two hours to do it in.
func attempt(t *testing.T, scope *bindings.Scope, job queue.Job) (outcome bindings.Outcome) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
	defer cancel()
	if err := call(ctx, plugin, scope, func(in *runtime.Instance) (err error) {
		outcome, err = bindings.HandleJob(in, &job)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestHandlersChooseTheSettlement(t *testing.T) {
	for _, c := range []struct {
		job  queue.Job
		want string
	}{
		{queue.Job{
			Queue: "work", ID: "7", Kind: "other", Payload: []byte{0, 255}, Metadata: map[string]string{"k": "v"},
			Attempt: 2, MaxAttempts: 5, Checkpoint: []byte("saved"), EnqueuedAt: time.Unix(1e9, 0),
		}, `ack <nil> false work 7 other "\x00\xff" map[k:v] 2/5 "saved" 2001 2h0m0s`},
		{queue.Job{Queue: "work", Kind: "error"}, "nack <nil> false it broke \uFFFD"},
		{queue.Job{Queue: "work", Kind: "later"}, "nack 1m0s false wrapped: busy"},
		{queue.Job{Queue: "work", Kind: "snooze"}, "snooze " + queue.MaxDelay.String() + " false "},
		{queue.Job{Queue: "work", Kind: "permanent"}, "nack <nil> true hopeless"},
		{queue.Job{Queue: "work", Kind: "panic"}, "nack <nil> false panic: runtime error: integer divide by zero\n\ngoroutine"},
		{queue.Job{Queue: "sums", Kind: "add", Payload: []byte(`{"Terms":[1,2]}`)}, "ack <nil> false 3"},
		{queue.Job{Queue: "sums", Kind: "add", Payload: []byte(`{`)}, "nack <nil> true the payload is not the JSON of a main.sum"},
		{queue.Job{Queue: "sums", Kind: "new"}, `nack <nil> false queue "sums" has no handler for kind "new"`},
	} {
		s := attempt(t, &bindings.Scope{}, c.job).Settlement("receipt")
		if got := fmt.Sprintf("%s %v %t %s%s", s.Outcome, s.Delay, s.Permanent, s.Error, []byte(s.Result)); !strings.HasPrefix(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestCheckpointAndProgressAreSavedApart(t *testing.T) {
	var saved []string
	outcome := attempt(t, &bindings.Scope{Checkpoint: func(_ context.Context, checkpoint []byte, progress *string) error {
		if checkpoint != nil {
			saved = append(saved, "checkpoint="+string(checkpoint))
		}
		if progress != nil {
			saved = append(saved, "progress="+*progress)
		}
		return nil
	}}, queue.Job{Queue: "work", Kind: "save"})
	if want := []string{"checkpoint=step 2", "progress=half", "checkpoint="}; !slices.Equal(saved, want) || outcome.Verdict != bindings.Done {
		t.Errorf("saved %q, outcome %+v", saved, outcome)
	}
}

func TestCauseOfAnErrorGoesToTheOperatorOnly(t *testing.T) {
	var causes []error
	outcome := attempt(t, &bindings.Scope{
		Checkpoint: func(context.Context, []byte, *string) error { return fmt.Errorf("password of db.internal") },
		Fault:      func(f *fault.Error) { causes = append(causes, f.Cause) },
	}, queue.Job{Queue: "work", Kind: "save"})
	if seen := outcome.Failure.Message; !strings.HasPrefix(seen, "internal: ") || strings.Contains(seen, "password") || len(causes) != 3 {
		t.Errorf("the guest saw %q, and the operator %q", seen, causes)
	}
}
