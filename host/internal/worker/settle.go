package worker

import (
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
)

const (
	settleTimeout = 10 * time.Second
	// settlePause follows a batch that failed.
	settlePause = 250 * time.Millisecond
)

// settle queues a job's outcome. Those that arrive while a batch is in flight make up the next one.
func (t *tenantWork) settle(held *lease, settlement queue.Settlement) {
	settlement.Receipt = held.job.Receipt
	held.settlement = settlement
	t.unsettled = append(t.unsettled, held)
	if !t.settling {
		t.settling = true
		t.w.tasks.Go(t.keepSettling)
	}
}

// keepSettling repeats a batch that fails, which is safe, for as long as its leases last.
func (t *tenantWork) keepSettling() {
	w := t.w
	w.mu.Lock()
	for len(t.unsettled) > 0 {
		batch, settlements := t.nextBatch()
		w.unlock()
		err := t.store(settlements)
		w.mu.Lock()
		if err != nil {
			t.warn("cannot store the outcomes of jobs; trying until their leases run out", err)
			t.unsettled = append(batch, t.unsettled...)
		} else {
			t.settled(batch)
		}
	}
	t.settling = false
	w.unlock()
}

// nextBatch takes the first unsettled jobs, and returns them with the settlements that are left to store.
func (t *tenantWork) nextBatch() (batch []*lease, settlements []queue.Settlement) {
	limits := t.w.Backend.Limits().Queue
	count, bytes := 0, 0
	for _, held := range t.unsettled[:min(len(t.unsettled), limits.BatchJobs)] {
		bytes += len(held.settlement.Result)
		if bytes > limits.BatchBytes && count > 0 {
			break
		}
		count++
		if !held.lost {
			settlements = append(settlements, held.settlement)
		}
	}
	batch = slices.Clone(t.unsettled[:count])
	t.unsettled = slices.Delete(t.unsettled, 0, count)
	return batch, settlements
}

// store runs without the lock. A settlement that the store refuses has lost its lease, and is over all the same.
func (t *tenantWork) store(settlements []queue.Settlement) error {
	if len(settlements) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(t.w.store, settleTimeout)
	defer cancel()
	_, err := t.handle.SettleOrNack(ctx, settlements)
	if err != nil {
		time.Sleep(settlePause)
	}
	return err
}

func (t *tenantWork) settled(batch []*lease) {
	bytes := 0
	for _, held := range batch {
		t.forget(held)
		bytes += held.dispatched.Bytes + len(held.settlement.Result)
		if held.settlement.Outcome == "" || held.settlement.Outcome != queue.Release && !held.lost {
			t.w.progress.finished++
		}
	}
	t.memory.Release(int64(bytes))
	t.w.dispatcher.Settled(time.Now(), t.name, len(batch))
}
