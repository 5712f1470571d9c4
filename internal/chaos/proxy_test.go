//go:build linux

package chaos

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/kilnhost/kiln/internal/hosttest"
)

// chunk is bytes on their way through a proxy.
type chunk struct {
	answer bool
	// ends says that a PostgreSQL server's answer ends a transaction, and within that a request comes inside one.
	ends, within bool
}

// tamper may hold a chunk up. It returns false to drop the chunk and cut its connection.
type tamper func(chunk) bool

// proxy passes loopback connections on to one server.
type proxy struct {
	net.Listener
	tamper atomic.Pointer[tamper]
	// conns holds both ends of each connection.
	conns sync.Map
}

func newProxy(t *testing.T, server string) *proxy {
	p := &proxy{Listener: Must(net.Listen("tcp", "127.0.0.1:0"))}
	var pumps sync.WaitGroup
	t.Cleanup(func() {
		_ = p.Close()
		p.cut()
		pumps.Wait()
	})
	pumps.Go(func() {
		for near, err := p.Accept(); err == nil; near, err = p.Accept() {
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			var inTransaction atomic.Bool
			pumps.Go(func() { p.pump(near, far, false, &inTransaction) })
			pumps.Go(func() { p.pump(far, near, true, &inTransaction) })
		}
	})
	return p
}

// readyForQuery is PostgreSQL's last message of an answer, less the byte that says whether a transaction is open.
var readyForQuery = []byte("Z\x00\x00\x00\x05")

// pump delivers a chunk that it has held up even if its sender has gone, as a network does.
func (p *proxy) pump(from, to net.Conn, answers bool, inTransaction *atomic.Bool) {
	p.conns.Store(from, nil)
	defer p.conns.Delete(from)
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		c := chunk{answer: answers, within: !answers && inTransaction.Load()}
		if answers && bytes.HasSuffix(buffer[:n-1], readyForQuery) {
			c.ends = buffer[n-1] == 'I'
			inTransaction.Store(!c.ends)
		}
		if tamper := p.tamper.Load(); tamper != nil && !(*tamper)(c) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *proxy) cut() {
	for conn := range p.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

// during tampers with the chunks that pass for a time.
func (p *proxy) during(length time.Duration, with tamper) {
	p.tamper.Store(&with)
	time.Sleep(length)
	p.tamper.Store(nil)
}

// behind is a listener that gives a proxy's address as its own.
type behind struct {
	net.Listener
	proxy *proxy
}

func (b behind) Addr() net.Addr { return b.proxy.Addr() }
