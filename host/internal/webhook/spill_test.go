package webhook_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/queue"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestASpilledPayloadLastsAsLongAsTheQueueWouldKeepIt(t *testing.T) {
	var passed atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(passed.Load())) }
	ctx, backend := t.Context(), must(primitives.Open(t.Context(), primitives.Config{Store: "memory:", Clock: now}))
	defer backend.Close()
	tenant := backend.Tenant("acme")
	for _, name := range []string{"waiting", "succeeded", "dead", "refused"} {
		job := queue.EnqueueRequest{Queue: name, Payload: []byte(name), Metadata: map[string]string{}}
		if name == "refused" {
			job.Priority = "none"
		}
		if _, err := webhook.Enqueue(ctx, tenant, job, 1); (err != nil) != (name == "refused") {
			t.Fatalf("%s: %v", name, err)
		}
	}
	receipt := func(name string) string {
		return must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: name})).Jobs[0].Receipt
	}
	must(0, tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: receipt("succeeded")}))
	must(0, tenant.Queue().Nack(ctx, queue.NackRequest{Receipt: receipt("dead"), Permanent: true}))
	must(tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "_kiln/webhooks/mine"}, Body: []byte("own")}))

	for _, c := range []struct {
		after time.Duration
		want  []string
	}{
		{0, []string{"dead", "own", "refused", "succeeded", "waiting"}},
		{2 * time.Hour, []string{"dead", "own", "succeeded", "waiting"}},
		{25 * time.Hour, []string{"dead", "own", "waiting"}},
		{8 * 24 * time.Hour, []string{"own", "waiting"}},
	} {
		passed.Store(int64(c.after))
		must(0, webhook.Sweep(ctx, tenant, now().Add(-webhook.SpillGrace)))
		var kept []string
		for _, object := range must(tenant.Blob().List(ctx, blob.ListRequest{})).Objects {
			kept = append(kept, string(must(tenant.Blob().Get(ctx, blob.ReadRequest{Key: object.Key})).Body))
		}
		if slices.Sort(kept); !slices.Equal(kept, c.want) {
			t.Errorf("after %s: kept %v, want %v", c.after, kept, c.want)
		}
	}
}
