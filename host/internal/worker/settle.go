package worker

import (
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
)

const (
	settleTimeout = 10 * time.Second
	settlePause   = 250 * time.Millisecond
)

// settle queues a settlement. Those that arrive while a batch is in flight make up the next one.
func (l *lane) settle(held *lease, settlement queue.Settlement) {
	if held.lost {
		return
	}
	if settlement.Outcome == "" { // An atomic call has stored it, which may have made room for others.
		delete(l.leases, held)
		l.mayHaveJobs = true
		return
	}
	settlement.Receipt = held.job.Receipt
	held.settlement = settlement
	l.unsettled = append(l.unsettled, held)
	if !l.settling {
		l.settling = true
		l.w.tasks.Go(l.keepSettling)
	}
}

// keepSettling repeats a batch that fails, which is safe, for as long as its leases last.
func (l *lane) keepSettling() {
	w := l.w
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(l.unsettled) > 0 {
		batch := l.nextBatch()
		w.mu.Unlock()
		err := l.store(batch)
		w.mu.Lock()
		if err != nil {
			l.warn("cannot store the outcomes of jobs; trying until their leases run out", err)
			l.unsettled = slices.DeleteFunc(append(batch, l.unsettled...), func(held *lease) bool { return held.lost })
			continue
		}
		// A refused settlement has lost its lease, and the store has decided already.
		for _, held := range batch {
			delete(l.leases, held)
		}
		// The jobs may have held back others, under a concurrency limit.
		l.mayHaveJobs = true
		w.dispatch()
	}
	l.settling = false
}

func (l *lane) nextBatch() []*lease {
	limits := l.w.Backend.Limits().Queue
	n, bytes := 0, 0
	for n < min(len(l.unsettled), limits.BatchJobs) {
		if bytes += len(l.unsettled[n].settlement.Result); bytes > limits.BatchBytes && n > 0 {
			break
		}
		n++
	}
	batch := slices.Clone(l.unsettled[:n])
	l.unsettled = slices.Delete(l.unsettled, 0, n)
	return batch
}

// store is called without the lock. After a failure it pauses.
func (l *lane) store(batch []*lease) error {
	settlements := make([]queue.Settlement, len(batch))
	for i, held := range batch {
		settlements[i] = held.settlement
	}
	ctx, cancel := context.WithTimeout(l.w.store, settleTimeout)
	defer cancel()
	_, err := l.handle.SettleOrNack(ctx, settlements)
	if err != nil {
		time.Sleep(settlePause)
	}
	return err
}
