//go:build linux

package chaos

import (
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/kilnhost/kiln/internal/hosttest"
)

// lease is that of every job and partition.
const lease = 2 * time.Second

// blow is one fault, with all that the seed decides about it.
type blow struct {
	// victim picks a host or a broker, and size is between 0 and 1.
	victim int
	size   float64
}

// between returns a time that the blow's size picks.
func (b blow) between(least, most time.Duration) time.Duration {
	return least + time.Duration(b.size*float64(most-least))
}

// faultKind strikes, and returns when what it struck has been put right. Faults on one target take turns.
type faultKind struct {
	name, target string
	strike       func(*cluster, blow)
}

var (
	kill = faultKind{"SIGKILL", "", func(c *cluster, b blow) { c.replace(b, syscall.SIGKILL) }}
	term = faultKind{"SIGTERM", "", func(c *cluster, b blow) { c.replace(b, syscall.SIGTERM) }}
	stop = faultKind{"SIGSTOP past the lease", "", func(c *cluster, b blow) {
		c.withHost(b, func(_ *seat, host *Process) {
			_ = host.Signal(syscall.SIGSTOP)
			time.Sleep(b.between(lease+lease/4, 2*lease))
			_ = host.Signal(syscall.SIGCONT)
		})
	}}

	sqliteFaults = []faultKind{kill, kill, term, stop, {"full disk", "", fillDisk}, {"full disk", "", fillDisk}}

	postgresFaults = []faultKind{
		kill, kill, stop, stop, term,
		{"database restart", "postgres", func(c *cluster, b blow) { outage(b, c.postgres.Stop, c.postgres.Start) }},
		{"database crash", "postgres", func(c *cluster, b blow) { outage(b, c.postgres.Crash, c.postgres.Start) }},
		{"connections cut", "postgres", func(c *cluster, _ blow) { c.toPostgres.cut() }},
		{"cut before a commit", "postgres", func(c *cluster, b blow) { c.toPostgres.during(b.window(), func(k chunk) bool { return !k.within }) }},
		{"cut after a commit", "postgres", func(c *cluster, b blow) { c.toPostgres.during(b.window(), func(k chunk) bool { return !k.ends }) }},
		{"stalled before a commit", "postgres", func(c *cluster, b blow) {
			c.toPostgres.during(b.window(), b.stall(func(k chunk) bool { return !k.answer }))
		}},
		{"stalled after a commit", "postgres", func(c *cluster, b blow) {
			c.toPostgres.during(b.window(), b.stall(func(k chunk) bool { return k.ends }))
		}},
		{"Valkey outage", "valkey", func(c *cluster, b blow) { outage(b, c.valkey.Stop, c.valkey.Start) }},
		{"Kafka outage", "kafka", func(c *cluster, b blow) { c.toKafka[b.victim%len(c.toKafka)].fail(b) }},
		{"MinIO outage", "minio", func(c *cluster, b blow) { c.toMinIO.fail(b) }},
	}
)

// window is how long a proxy picks out chunks.
func (b blow) window() time.Duration { return b.between(50*time.Millisecond, 400*time.Millisecond) }

// stall holds up some of the chunks that it picks, until after the lease.
func (b blow) stall(picks func(chunk) bool) tamper {
	return func(k chunk) bool {
		if picks(k) && rand.IntN(3) == 0 {
			time.Sleep(b.between(lease+lease/4, 2*lease))
		}
		return true
	}
}

// fail first loses a server's answers, so that it acts on requests whose senders cannot know, and then the requests too.
func (p *proxy) fail(b blow) {
	p.during(b.window(), func(k chunk) bool { return !k.answer })
	p.cut()
	p.during(b.between(time.Second, 2*lease), func(chunk) bool { return false })
}

func outage(b blow, begin, end func()) {
	begin()
	time.Sleep(b.between(0, lease+lease/2))
	end()
}

func (c *cluster) withHost(b blow, strike func(*seat, *Process)) {
	s := c.seats[b.victim%len(c.seats)]
	s.Lock()
	defer s.Unlock()
	strike(s, s.host.Load())
}

func (c *cluster) replace(b blow, signal syscall.Signal) {
	c.withHost(b, func(s *seat, host *Process) {
		_ = host.Signal(signal)
		if state := host.Wait(); !state.Success() && state.Sys().(syscall.WaitStatus).Signal() != signal {
			c.t.Errorf("a host that was sent %q ended with: %v", signal, state)
		}
		time.Sleep(b.between(0, time.Second))
		c.fill(s)
	})
}

// fillDisk has the kernel refuse the host's writes past some size of file, which tears the one that crosses it.
// That needs no privileges, as a small file system would.
func fillDisk(c *cluster, b blow) {
	c.withHost(b, func(_ *seat, host *Process) {
		var before unix.Rlimit
		Must(0, unix.Prlimit(host.Pid, unix.RLIMIT_FSIZE, nil, &before))
		Must(0, unix.Prlimit(host.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(b.victim % (1 << 20)), Max: before.Max}, nil))
		time.Sleep(b.between(time.Second, 2*lease))
		Must(0, unix.Prlimit(host.Pid, unix.RLIMIT_FSIZE, &before, nil))
	})
}

// inflict deals faults from a shuffled pack, so that each kind has its turn. Those on different targets overlap.
func (c *cluster) inflict(random *rand.Rand, count int, h *history) {
	kinds := postgresFaults
	if c.postgres == nil {
		kinds = sqliteFaults
	}
	turns := map[string]*sync.Mutex{"postgres": {}, "valkey": {}, "kafka": {}, "minio": {}}
	atOnce := make(chan struct{}, len(c.seats))
	var pack []int
	var striking sync.WaitGroup
	for range count {
		if len(pack) == 0 {
			pack = random.Perm(len(kinds))
		}
		kind, b := kinds[pack[0]], blow{random.Int(), random.Float64()}
		pack = pack[1:]
		atOnce <- struct{}{}
		time.Sleep(time.Duration(500+random.IntN(2500)) * time.Millisecond)
		striking.Go(func() {
			defer func() { <-atOnce }()
			if turn := turns[kind.target]; turn != nil {
				turn.Lock()
				defer turn.Unlock()
			}
			h.add(event{What: struck, Note: kind.name})
			kind.strike(c, b)
		})
	}
	striking.Wait()
}
