package primitives_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
)

func ExampleTenant_KV() {
	ctx := context.Background()
	backend, err := primitives.Open(ctx, primitives.Config{Store: "memory:"})
	if err != nil {
		log.Fatal(err)
	}
	defer backend.Close()
	keys := backend.Tenant("acme").KV()

	set, _ := keys.Set(ctx, kv.SetRequest{Key: "plan", Value: []byte("free")})
	for _, plan := range []string{"pro", "team"} {
		swap, _ := keys.CompareAndSwap(ctx, kv.CompareAndSwapRequest{Key: "plan", Version: set.Version, Value: []byte(plan)})
		fmt.Println(plan, swap.Swapped)
	}
	// Output:
	// pro true
	// team false
}

func ExampleTenant_Queue() {
	ctx := context.Background()
	backend, err := primitives.Open(ctx, primitives.Config{Store: "memory:"})
	if err != nil {
		log.Fatal(err)
	}
	defer backend.Close()
	jobs := backend.Tenant("acme").Queue()

	_, _ = jobs.Enqueue(ctx, queue.EnqueueRequest{Queue: "receipts", ID: "order-7", Payload: []byte("7")})
	leased, _ := jobs.Dequeue(ctx, queue.DequeueRequest{Queue: "receipts"})
	for _, job := range leased.Jobs {
		_ = jobs.Ack(ctx, queue.AckRequest{Receipt: job.Receipt, Result: []byte("sent")})
	}
	status, _ := jobs.Status(ctx, "receipts", "order-7")
	fmt.Println(status.State, status.Attempts, string(status.Result))
	// Output: succeeded 1 sent
}
