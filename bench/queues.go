package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/greedy"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

func queueRows() []row {
	return slices.Concat(
		rowsOnBothStores("many-queues", "100 no-op jobs in each of 5,000 queues, beside as many in one", 5000, manyQueues),
		rowsOnBothStores("idle-queues", "a host whose queues have no work that it can do", 10_000, idleQueues),
		rowsOnBothStores("waiting-jobs", "jobs that sleep, all at once", 1000, waitingJobs))
}

const (
	jobsOfAQueue    = 100
	queuesOfAPlugin = 500
)

func queueName(number int) string { return "q" + strconv.Itoa(number) }

// consumeQueues deploys a command that does nothing for a tenant's first queues.
func consumeQueues(f *fixture, t tenant, queues int) error {
	for first := 0; first < queues; first += queuesOfAPlugin {
		var source strings.Builder
		fmt.Fprintf(&source, "name = \"app%d\"\nmodule = \"app.wasm\"\n", first)
		for i := first; i < min(first+queuesOfAPlugin, queues); i++ {
			fmt.Fprintf(&source, "[[job]]\nqueue = %q\n", queueName(i))
		}
		upload := &plugins.Upload{Source: []byte(source.String()), Files: map[string][]byte{"app.wasm": greedy.EmptyCommand()}}
		if _, err := t.Deploy(f.ctx, upload); err != nil {
			return err
		}
	}
	return nil
}

// spread is a way to divide jobs.
type spread struct{ tenants, queuesOfATenant, jobsOfAQueue int }

func (s spread) tenantName(number int) string { return "tenant" + strconv.Itoa(number) }

func (s spread) deploy(f *fixture, url string) error {
	h, err := hostOn(f, url)
	if err != nil {
		return err
	}
	var settings []string
	if s.tenants == 1 {
		settings = aboveTheLoad
	}
	_, err = together(8, func(_, i int) error {
		t, err := h.emptyTenant(s.tenantName(i), settings...)
		if err != nil {
			return err
		}
		return consumeQueues(f, t, s.queuesOfATenant)
	})(s.tenants)
	return err
}

func (s spread) enqueue(f *fixture, url string) error {
	backend, err := primitives.Open(f.ctx, primitives.Config{Store: url})
	if err != nil {
		return err
	}
	f.onClose(backend.Close)
	queues := s.tenants * s.queuesOfATenant
	_, err = together(8, func(_, batch int) error {
		number := batch % queues
		job := queue.EnqueueRequest{Queue: queueName(number / s.tenants), Payload: []byte(payload)}
		_, err := backend.Tenant(s.tenantName(number%s.tenants)).Queue().EnqueueMany(f.ctx, slices.Repeat([]queue.EnqueueRequest{job}, jobsOfAQueue))
		return err
	})(queues * s.jobsOfAQueue / jobsOfAQueue)
	return err
}

// rate is how many jobs a second a host drains, from its start. It loads every plugin meanwhile.
func (s spread) rate(f *fixture, newStore func(*fixture) (store, error)) (perSecond float64, err error) {
	err = f.within(func(f *fixture) error {
		db, err := newStore(f)
		if err != nil {
			return err
		}
		for _, step := range []func(*fixture, string) error{s.deploy, s.enqueue} {
			if err := f.within(func(f *fixture) error { return step(f, db.url) }); err != nil {
				return err
			}
		}
		total, began := s.tenants*s.queuesOfATenant*s.jobsOfAQueue, time.Now()
		if _, err := hostOn(f, db.url); err != nil {
			return err
		}
		err = until(f, func() (bool, error) {
			time.Sleep(200 * time.Millisecond) // The count reads a row for each queue.
			done, err := db.number(succeeded)
			return done >= total, err
		})
		perSecond = float64(total) / time.Since(began).Seconds()
		once, countErr := db.number("SELECT count(*) FROM kiln.finished_jobs WHERE state = 'succeeded' AND attempts = 1")
		if once != total {
			err = errors.Join(err, fmt.Errorf("%d of %d jobs succeeded at their first attempt", once, total))
		}
		return errors.Join(err, countErr)
	})
	return perSecond, err
}

func manyQueues(f *fixture, newStore func(*fixture) (store, error)) (amounts []amount, err error) {
	one, err := spread{1, 1, f.count * jobsOfAQueue}.rate(f, newStore)
	if err != nil {
		return nil, err
	}
	for _, s := range []spread{{1, f.count, jobsOfAQueue}, {f.count, 1, jobsOfAQueue}} {
		rate, err := s.rate(f, newStore)
		if err != nil {
			return nil, err
		}
		of := fmt.Sprintf("%d tenants with %d queues each: %.0f jobs/s, and %.0f from one queue", s.tenants, s.queuesOfATenant, rate, one)
		amounts = append(amounts, amount{Of: of, Value: rate / one, Unit: "times", Above: 0.333})
	}
	return amounts, nil
}

// enqueueOnEach adds one job to each of a tenant's first queues.
func enqueueOnEach(f *fixture, t tenant, queues int) error {
	jobs := make([]queue.EnqueueRequest, queues)
	for i := range jobs {
		jobs[i].Queue = queueName(i)
	}
	for batch := range slices.Chunk(jobs, 1000) {
		if _, err := t.Queue().EnqueueMany(f.ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// holdQueues gives a host so many idle queues, so many paused ones with a job, and so many with a job whose
// tenants are suspended.
func holdQueues(f *fixture, h *host, queues int) error {
	const queuesOfASuspendedTenant = 20
	c, errA := h.client()
	idle, errB := h.emptyTenant("idle")
	paused, errC := h.emptyTenant("paused")
	if err := errors.Join(errA, errB, errC); err != nil {
		return err
	}
	errA = errors.Join(consumeQueues(f, idle, queues), consumeQueues(f, paused, queues))
	_, errB = together(8, func(_, i int) error { return paused.Queue().Pause(f.ctx, queueName(i)) })(queues)
	_, errC = together(8, func(_, i int) error {
		t, err := h.emptyTenant(fmt.Sprint("suspended", i))
		if err != nil {
			return err
		}
		err = consumeQueues(f, t, queuesOfASuspendedTenant)
		_, suspendErr := c.SuspendTenant(f.ctx, t.name)
		return errors.Join(err, suspendErr, enqueueOnEach(f, t, queuesOfASuspendedTenant))
	})(queues / queuesOfASuspendedTenant)
	return errors.Join(errA, errB, errC, enqueueOnEach(f, paused, queues))
}

// idleCPU returns the percentage of a core that a host uses, over a time that takes in its maintenance.
func idleCPU(f *fixture, h *host) (float64, error) {
	settle, length := 10*time.Second, time.Minute
	if f.quick {
		settle, length = 0, 50*time.Millisecond
	}
	time.Sleep(settle)
	before, errA := cpuTime(h.pid)
	time.Sleep(length)
	after, errB := cpuTime(h.pid)
	return 100 * (after - before).Seconds() / length.Seconds(), errors.Join(errA, errB)
}

// lateness returns the most that any of a few delayed jobs started after its time.
func lateness(f *fixture, t tenant) (worst time.Duration, err error) {
	const delay = 300 * time.Millisecond
	for range min(f.count/10, 10) {
		due := time.Now().Add(delay)
		job, err := t.Queue().Enqueue(f.ctx, queue.EnqueueRequest{Queue: "clock", Delay: wire.Duration(delay)})
		if err != nil {
			return 0, err
		}
		started, err := startOf(f, t, "clock", job.ID)
		if err != nil {
			return 0, err
		}
		worst = max(worst, started.Sub(due))
	}
	return worst, nil
}

// startOf waits for a job whose result is when it started, and fails unless its first attempt succeeds.
func startOf(f *fixture, t tenant, name, id string) (time.Time, error) {
	status, err := t.Queue().Wait(f.ctx, queue.WaitRequest{Queue: name, ID: id, Timeout: wire.Duration(2 * time.Minute)})
	if err != nil || status.State != queue.Succeeded || status.Attempts != 1 {
		return time.Time{}, errors.Join(err, fmt.Errorf("a job of %s ended as %+v", t.name, status))
	}
	started, err := strconv.ParseInt(string(status.Result), 10, 64)
	return time.Unix(0, started), err
}

func idleQueues(f *fixture, newStore func(*fixture) (store, error)) ([]amount, error) {
	db, err := newStore(f)
	if err != nil {
		return nil, err
	}
	h, neighbour, err := deployedOn(f, db.url)
	if err == nil {
		err = holdQueues(f, h, f.count)
	}
	if err != nil {
		return nil, err
	}
	held, errA := idleCPU(f, h)
	c, errB := h.client()
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	errA = enqueueOnEach(f, tenant{c.Tenant("default"), "default"}, 10*f.count)
	unhandled, errB := idleCPU(f, h)
	late, errC := lateness(f, neighbour)
	return []amount{
		{Of: fmt.Sprintf("idle CPU with %d queues each that are idle, paused and suspended", f.count), Value: held, Unit: "% of a core", Below: 2},
		{Of: fmt.Sprintf("idle CPU with %d more that have a job and no handler", 10*f.count), Value: unhandled, Unit: "% of a core"},
		{Of: "the most that a neighbour's delayed job is then late", Value: 1000 * late.Seconds(), Unit: "ms"},
	}, errors.Join(errA, errB, errC)
}

func waitingJobs(f *fixture, newStore func(*fixture) (store, error)) ([]amount, error) {
	sleep := 20 * time.Second
	if f.quick {
		sleep = time.Second
	}
	db, err := newStore(f)
	if err != nil {
		return nil, err
	}
	h, err := hostOn(f, db.url)
	if err != nil {
		return nil, err
	}
	c, err := h.client()
	if err != nil {
		return nil, err
	}
	t := tenant{c.Tenant("default"), "default"}
	if err := h.deployGuest(t); err != nil {
		return nil, err
	}
	began := time.Now()
	enqueued, err := t.Queue().EnqueueMany(f.ctx, slices.Repeat([]queue.EnqueueRequest{{Queue: "sleep", Payload: []byte(sleep.String())}}, f.count))
	if err != nil {
		return nil, err
	}
	atOnce, last := 0, began
	for _, job := range enqueued.Results {
		started, err := startOf(f, t, "sleep", job.ID)
		if err != nil {
			return nil, err
		}
		if started.Before(began.Add(sleep)) { // No job has ended by then.
			atOnce++
		}
		if started.After(last) {
			last = started
		}
	}
	peak, err := h.memory("VmHWM")
	return []amount{
		{Of: "jobs that ran at once", Value: float64(atOnce), Unit: "jobs", Above: 1000},
		{Of: "from the enqueue until the last had started", Value: last.Sub(began).Seconds(), Unit: "s"},
		{Of: "the host's peak of resident memory", Value: float64(peak) / mebibyte, Unit: "MiB"},
	}, err
}
