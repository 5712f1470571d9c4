package dispatch

import (
	"fmt"
	"testing"
	"time"
)

var (
	twoCores = Limits{Cores: 2, Batch: 1000}
	noOp     = work{compute: 50 * time.Microsecond}
)

const forever = 1000 * time.Hour

func TestEveryJobRunsWhateverTheLoad(t *testing.T) {
	kinds := []work{
		noOp,
		{compute: 50 * time.Microsecond, lastAttempt: true},
		{compute: 30 * time.Millisecond},
		{compute: time.Second},
		{compute: 100 * time.Microsecond, wait: 3 * time.Second},
	}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s := newSimulation(t, seed, Limits{Cores: 1 + int(seed%3), Workers: []int{0, 0, 1, 64}[seed%4], Batch: 1000})
			random := s.random
			s.failureRate = []float64{0, 0.2}[random.IntN(2)]
			sometime := func() time.Duration { return time.Duration(random.Int64N(int64(5 * time.Second))) }
			for i := range 1 + random.IntN(30) {
				n := s.tenant(fmt.Sprint("t", i))
				n.weight, n.quota = 1+random.IntN(5), []int{1, 8, 256}[random.IntN(3)]
				for range 1 + random.IntN(10) {
					queue, count, kind := fmt.Sprint("q", random.IntN(6)), 1+random.IntN(60), kinds[random.IntN(len(kinds))]
					s.after(sometime(), func() { n.enqueue(queue, count, kind) })
				}
				if random.IntN(4) == 0 {
					s.after(sometime(), func() {
						n.suspended = true
						s.after(sometime(), func() {
							n.suspended = false
							s.d.Retry(s.now, n.name)
						})
					})
				}
			}
			s.run(forever)
			s.expectAllDone()
		})
	}
}

func TestAQuietTenantStartsAtOnceWhateverEightOthersDo(t *testing.T) {
	for seed := range uint64(20) {
		s := newSimulation(t, seed, twoCores)
		floods := []func(*simulatedTenant){
			func(n *simulatedTenant) { n.enqueue("q", 20_000, noOp) },
			func(n *simulatedTenant) { n.enqueue("q", 1000, work{compute: time.Hour}) },
			func(n *simulatedTenant) { n.enqueue("q", 1000, work{wait: time.Hour}) },
			func(n *simulatedTenant) {
				for i := range 1000 {
					n.enqueue(fmt.Sprint("q", i), 3, work{compute: time.Duration(i%2) * time.Hour})
				}
			},
		}
		for i := range 8 {
			floods[s.random.IntN(len(floods))](s.tenant(fmt.Sprint("t", i)))
		}
		quiet := s.tenant("quiet")
		for i := range 50 {
			s.after(time.Duration(i)*20*time.Millisecond, func() { quiet.enqueue("q", 1, noOp) })
		}
		s.run(2 * time.Second)
		if quiet.finished != 50 || quiet.longestDelay > 20*time.Millisecond {
			t.Errorf("seed %d: %d of 50 jobs ran, after up to %s", seed, quiet.finished, quiet.longestDelay)
		}
	}
}

func TestTheWorkForAJobDoesNotGrowWithQueuesOrTenants(t *testing.T) {
	const queues, jobs = 5000, 100
	for name, tenants := range map[string]int{"one tenant": 1, "a tenant for each queue": queues} {
		s := newSimulation(t, 1, twoCores)
		for i := range tenants {
			s.tenant(fmt.Sprint("t", i))
		}
		for i := range queues {
			s.tenants[fmt.Sprint("t", i%tenants)].enqueue(fmt.Sprint("q", i), jobs, noOp)
		}
		s.run(forever)
		s.expectAllDone()
		claims, givenBack := 0, 0
		for _, n := range s.tenants {
			claims += n.claims
			givenBack += n.givenBack
		}
		if claims > 5*queues || givenBack > 0 || s.handled > 3*queues*jobs {
			t.Errorf("%s: %d claims, %d jobs given back and %d events", name, claims, givenBack, s.handled)
		}
	}
}

func TestWorkersAreSharedByWeight(t *testing.T) {
	s := newSimulation(t, 1, Limits{Cores: 2, Workers: 16, Batch: 1000})
	var light, heavy int
	for i := range 20 {
		n := s.tenant(fmt.Sprint("t", i))
		n.weight = 1 + i%2*2
		for range 10_000 {
			n.enqueue("q", 1, work{wait: time.Duration(1+s.random.IntN(2000)) * time.Millisecond})
		}
	}
	s.run(10 * time.Minute)
	for _, n := range s.tenants {
		if n.weight == 1 {
			light += n.finished
		} else {
			heavy += n.finished
		}
	}
	if ratio := float64(heavy) / float64(light); ratio < 2.5 || ratio > 3.5 {
		t.Errorf("weight 3 finished %d jobs, and weight 1 finished %d", heavy, light)
	}
}

func TestJobsThatWaitAreBoundedOnlyByTheQuota(t *testing.T) {
	s := newSimulation(t, 1, twoCores)
	n := s.tenant("sleepy")
	n.quota = 3000
	n.enqueue("q", 5000, work{compute: 50 * time.Microsecond, wait: time.Minute})
	s.run(10 * time.Second)
	if n.running != 3000 || n.givenBack != 0 {
		t.Errorf("%d jobs run, and %d were given back", n.running, n.givenBack)
	}
}

func TestJobsThatComputeAreLeftForOtherHostsAndShutOutNoOtherQueue(t *testing.T) {
	s := newSimulation(t, 1, twoCores)
	n := s.tenant("busy")
	n.enqueue("long", 100, work{compute: time.Hour})
	s.after(time.Second, func() { n.enqueue("short", 1, noOp) })
	s.run(time.Minute)
	if left := len(n.queues["long"]); left != 100-twoCores.tenantComputeLimit() || n.finished != 1 {
		t.Errorf("%d long jobs are left in the queue, and %d short ones ran", left, n.finished)
	}
}

func TestSuspendedTenantsCostNothingUntilTheyResume(t *testing.T) {
	s := newSimulation(t, 1, twoCores)
	for i := range 500 {
		n := s.tenant(fmt.Sprint("t", i))
		n.suspended = true
		n.enqueue("q", 1, noOp)
	}
	s.run(forever)
	if s.handled != 0 || s.d.Backlog() != (Backlog{}) {
		t.Fatalf("%d events, and a backlog of %+v", s.handled, s.d.Backlog())
	}
	for _, n := range s.tenants {
		if s.random.IntN(2) == 0 {
			n.suspended = false
			s.d.Retry(s.now, n.name)
		} else {
			n.enqueued = 0
			s.d.Drop(s.now, n.name)
		}
	}
	s.run(forever)
	s.expectAllDone()
}

func TestADrainGivesBackWhatHasNotStarted(t *testing.T) {
	s := newSimulation(t, 1, twoCores)
	n := s.tenant("t")
	n.enqueue("q", 100_000, noOp)
	s.after(50*time.Millisecond, func() { s.d.Drain(s.now) })
	s.run(forever)
	if n.givenBack == 0 || n.finished+len(n.queues["q"]) != n.enqueued || !s.d.Idle() {
		t.Errorf("%d jobs finished, %d were given back, and %d are queued", n.finished, n.givenBack, len(n.queues["q"]))
	}
}
