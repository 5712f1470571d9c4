package dispatch

import (
	"container/heap"
	"math/rand/v2"
	"testing"
	"time"
)

// simulation is a host and its store in virtual time. Computing jobs share the cores equally.
type simulation struct {
	t      *testing.T
	random *rand.Rand
	d      *Dispatcher
	now    time.Time
	events events
	// handled counts the calls of the dispatcher, and computing the jobs that want a core.
	handled, computing int
	tenants            map[string]*simulatedTenant
	// failureRate is the share of claims that fail.
	failureRate float64
}

type event struct {
	at     time.Time
	happen func()
}

type events []event

func (e events) Len() int           { return len(e) }
func (e events) Less(i, j int) bool { return e[i].at.Before(e[j].at) }
func (e events) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)        { *e = append(*e, x.(event)) }

func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

// work describes a job.
type work struct {
	compute, wait time.Duration
	lastAttempt   bool

	queue    string
	enqueued time.Time
}

type simulatedTenant struct {
	s    *simulation
	name string

	weight, quota int
	suspended     bool
	queues        map[string][]*work

	open                                  bool
	calls, running, mostRunning           int
	enqueued, finished, givenBack, claims int
	longestDelay                          time.Duration
}

func newSimulation(t *testing.T, seed uint64, limits Limits) *simulation {
	s := &simulation{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0), tenants: map[string]*simulatedTenant{}}
	s.d = New(limits, func(name string) Effects {
		if s.tenants[name].open {
			t.Fatalf("%s was opened twice", name)
		}
		s.tenants[name].open = true
		return s.tenants[name]
	})
	return s
}

func (s *simulation) tenant(name string) *simulatedTenant {
	s.tenants[name] = &simulatedTenant{s: s, name: name, weight: 1, quota: 256, queues: map[string][]*work{}}
	return s.tenants[name]
}

func (s *simulation) after(delay time.Duration, happen func()) {
	heap.Push(&s.events, event{s.now.Add(delay), happen})
}

func (s *simulation) storeLatency() time.Duration {
	return time.Millisecond + time.Duration(s.random.Int64N(int64(2*time.Millisecond)))
}

// run goes on until nothing is left to happen, or for so long.
func (s *simulation) run(length time.Duration) {
	end := s.now.Add(length)
	for {
		next := event{s.d.NextTick(), func() { s.d.Tick(s.now) }}
		fromHeap := len(s.events) > 0 && (next.at.IsZero() || s.events[0].at.Before(next.at))
		if fromHeap {
			next = s.events[0]
		}
		if next.at.IsZero() || next.at.After(end) {
			return
		}
		if fromHeap {
			heap.Pop(&s.events)
		}
		s.now = next.at
		s.handled++
		next.happen()
		if workers := s.d.limits.Workers; workers > 0 && s.d.admitted > workers {
			s.t.Fatalf("%d jobs are under way on %d workers", s.d.admitted, workers)
		}
	}
}

func (n *simulatedTenant) enqueue(queue string, count int, w work) {
	for range count {
		job := w
		job.queue, job.enqueued = queue, n.s.now
		n.queues[queue] = append(n.queues[queue], &job)
	}
	n.enqueued += count
	n.s.d.Wake(n.s.now, n.name, queue)
}

func (n *simulatedTenant) Weight() int       { return n.weight }
func (n *simulatedTenant) Release(calls int) { n.calls -= calls }

func (n *simulatedTenant) Admit(calls int) (int, time.Duration) {
	if n.suspended {
		return 0, Never
	}
	granted := min(calls, n.quota-n.calls)
	n.calls += granted
	return granted, 50 * time.Millisecond
}

func (n *simulatedTenant) Close() {
	if !n.open || n.calls != 0 {
		n.s.t.Fatalf("%s was closed with %d calls", n.name, n.calls)
	}
	n.open = false
}

func (n *simulatedTenant) Claim(claim *Claim) {
	s := n.s
	n.claims++
	s.after(s.storeLatency(), func() {
		switch luck := s.random.Float64(); {
		case luck < s.failureRate/2:
			s.d.Defer(s.now, claim)
			s.after(time.Second, func() { s.d.Claimed(s.now, claim, Answer{More: true}) })
		case luck < s.failureRate:
			s.d.Claimed(s.now, claim, Answer{More: true, RetryAfter: time.Second, WholeTenant: s.random.IntN(2) == 0})
		default:
			n.answer(claim)
		}
	})
}

func (n *simulatedTenant) answer(claim *Claim) {
	var jobs []*Job
	lastAttempts := 0
	for _, w := range n.queues[claim.Queue] {
		if w.lastAttempt {
			lastAttempts++
		}
		if len(jobs) == claim.Max || lastAttempts > claim.Reserved {
			break
		}
		jobs = append(jobs, &Job{Data: w, LastAttempt: w.lastAttempt, Bytes: 100})
	}
	n.queues[claim.Queue] = n.queues[claim.Queue][len(jobs):]
	before := n.running
	n.s.d.Claimed(n.s.now, claim, Answer{Jobs: jobs, More: len(n.queues[claim.Queue]) > 0})
	if len(jobs) > 0 && n.running == before && !n.s.d.draining {
		n.s.t.Fatalf("a claim of %s brought %d jobs and started none", n.name, len(jobs))
	}
}

func (n *simulatedTenant) Start(job *Job) {
	s, w := n.s, job.Data.(*work)
	n.running++
	n.mostRunning = max(n.mostRunning, n.running)
	n.longestDelay = max(n.longestDelay, s.now.Sub(w.enqueued))
	if n.running > n.quota {
		s.t.Fatalf("%s runs %d jobs, and its quota is %d", n.name, n.running, n.quota)
	}
	finish := func() {
		n.running--
		n.finished++
		s.d.Finished(s.now, job, false)
		s.after(s.storeLatency(), func() { s.d.Settled(s.now, n.name, 1) })
	}
	s.computing++
	slowdown := max(s.computing/s.d.limits.Cores, 1)
	s.after(w.compute*time.Duration(slowdown), func() {
		s.computing--
		if w.wait == 0 {
			finish()
			return
		}
		s.d.SetActivity(s.now, job, Waiting)
		s.after(w.wait, func() {
			s.d.SetActivity(s.now, job, Computing)
			finish()
		})
	})
}

func (n *simulatedTenant) GiveBack(job *Job) {
	s, w := n.s, job.Data.(*work)
	n.givenBack++
	s.after(s.storeLatency(), func() {
		n.queues[w.queue] = append(n.queues[w.queue], w)
		s.d.Settled(s.now, n.name, 1)
		s.d.Wake(s.now, n.name, w.queue)
	})
}

// expectAllDone checks that every job has run once, and that the dispatcher has forgotten everything.
func (s *simulation) expectAllDone() {
	s.t.Helper()
	for _, n := range s.tenants {
		if n.finished != n.enqueued || n.open {
			s.t.Fatalf("%s has finished %d of %d jobs; open: %t", n.name, n.finished, n.enqueued, n.open)
		}
	}
	d := s.d
	if !d.Idle() || d.claims+d.admitted+d.computing+d.totalWeight+d.claimers.Len()+d.timers.Len() != 0 {
		s.t.Fatalf("the dispatcher is left with %+v", d)
	}
}
