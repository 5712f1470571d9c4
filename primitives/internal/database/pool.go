package database

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// trustIdle is how long a connection may have been idle and be lent without a check.
	trustIdle = time.Second
	// resetTimeout bounds the cleaning of a connection, which is closed if that takes longer.
	resetTimeout = 5 * time.Second
	// Nobody is charged for an idle connection, so all of them together hold at most maxIdleBytes. The memory of a
	// connection to SQLite never shrinks, so one that has grown past maxIdleConnBytes is closed instead of kept.
	maxIdleBytes, maxIdleConnBytes = 64 << 20, 8 << 20
)

// pool bounds the connections to each database, and to all together. Waiters are served in order.
type pool struct {
	dialer driver.Dialer
	limits Limits
	// lent has a token for each connection that is lent or being made.
	lent   chan struct{}
	reaper sync.WaitGroup
	closed chan struct{}
	// probations are here because the reaper expires them.
	probations probations

	mu    sync.Mutex
	lines map[driver.Location]*line
	// idle has the oldest first.
	idle []idleConn
	// idleBytes is the memory of the idle connections.
	idleBytes int64
}

// line exists while anyone has or awaits a connection to its database.
type line struct {
	lent chan struct{}
	// measuring has a token while the database's size is being read, on a connection that is not in lent.
	measuring chan struct{}
	users     int
}

type idleConn struct {
	driver.DatabaseConn
	at    driver.Location
	since time.Time
	bytes int64
}

func newPool(dialer driver.Dialer, limits Limits) *pool {
	p := &pool{
		dialer: dialer, limits: limits, lent: make(chan struct{}, limits.HostConnections),
		closed: make(chan struct{}), lines: map[driver.Location]*line{},
	}
	p.reaper.Go(func() {
		for tick := time.Tick(max(limits.IdleTime/4, time.Millisecond)); !p.isClosed(); {
			select {
			case <-tick:
			case <-p.closed:
			}
			p.trim()
			p.probations.expire()
		}
	})
	return p
}

func (p *pool) isClosed() bool {
	select {
	case <-p.closed:
		return true
	default:
		return false
	}
}

func (p *pool) close() {
	close(p.closed)
	p.reaper.Wait()
	p.trim()
}

// trim closes the idle connections that are too old, too many or too large together.
func (p *pool) trim() {
	p.mu.Lock()
	var spare []idleConn
	for len(p.idle) > 0 && p.oldestIsSpare() {
		spare = append(spare, p.removeIdle(0))
	}
	p.mu.Unlock()
	for _, conn := range spare {
		conn.Close()
	}
}

// oldestIsSpare needs the lock.
func (p *pool) oldestIsSpare() bool {
	tooMany := len(p.idle)+len(p.lent) > cap(p.lent)
	tooOld := time.Since(p.idle[0].since) > p.limits.IdleTime
	return p.isClosed() || tooMany || tooOld || p.idleBytes > maxIdleBytes
}

// removeIdle needs the lock.
func (p *pool) removeIdle(i int) idleConn {
	conn := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	p.idleBytes -= conn.bytes
	return conn
}

func (p *pool) join(at driver.Location, users int) *line {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.lines[at]
	if l == nil {
		l = &line{lent: make(chan struct{}, p.limits.Connections), measuring: make(chan struct{}, 1)}
		p.lines[at] = l
	}
	if l.users += users; l.users == 0 {
		delete(p.lines, at)
	}
	return l
}

// borrow returns a clean connection, and the function that takes it back.
func (p *pool) borrow(ctx context.Context, at driver.Location) (conn driver.DatabaseConn, giveBack func(), err error) {
	var held []chan struct{}
	leave := func() {
		for _, tokens := range held {
			<-tokens
		}
		p.join(at, -1)
	}
	for _, tokens := range []chan struct{}{p.join(at, 1).lent, p.lent} {
		select {
		case tokens <- struct{}{}:
			held = append(held, tokens)
		case <-ctx.Done():
			leave()
			return nil, nil, fault.New(fault.Unavailable, "all %d connections stayed busy; close results and end transactions sooner", cap(tokens))
		}
	}
	if conn, err = p.connect(ctx, at); err != nil {
		leave()
		return nil, nil, err
	}
	return conn, func() {
		p.keep(conn, at)
		leave()
		p.trim()
	}, nil
}

func (p *pool) connect(ctx context.Context, at driver.Location) (driver.DatabaseConn, error) {
	if p.isClosed() {
		return nil, fault.New(fault.Unavailable, "the backend is closed")
	}
	for {
		conn, ok := p.takeIdle(at)
		if !ok {
			break
		}
		if time.Since(conn.since) < trustIdle || conn.Reset(ctx) == nil {
			return conn.DatabaseConn, nil
		}
		conn.Close()
	}
	p.trim()
	return p.dialer.DialDatabase(ctx, at, driver.DatabaseBounds{
		StatementTime: p.limits.StatementTime, TransactionTime: p.limits.TransactionTime,
		RowBytes: p.limits.RowBytes, FileBytes: p.limits.FileBytes, MemoryBytes: p.limits.MemoryBytes,
	})
}

// takeIdle takes the newest, so that those that are not needed grow old.
func (p *pool) takeIdle(at driver.Location) (idleConn, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, conn := range slices.Backward(p.idle) {
		if conn.at == at {
			return p.removeIdle(i), true
		}
	}
	return idleConn{}, false
}

func (p *pool) keep(conn driver.DatabaseConn, at driver.Location) {
	ctx, cancel := context.WithTimeout(context.Background(), resetTimeout)
	defer cancel()
	if conn.Reset(ctx) != nil || conn.MemoryBytes() > maxIdleConnBytes {
		conn.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleConn{DatabaseConn: conn, at: at, since: time.Now(), bytes: conn.MemoryBytes()})
	p.idleBytes += conn.MemoryBytes()
}
