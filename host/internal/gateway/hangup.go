package gateway

import (
	"context"
	"crypto/tls"
	"net"
	"time"
)

// hangUpInterval is how often the connection of a streamed request is checked.
const hangUpInterval = 250 * time.Millisecond

type connKey struct{}

// connection is where a request came from.
type connection struct {
	net.Conn
	// server ends when the server stops its requests.
	server context.Context
}

// ConnContext is for [net/http.Server.ConnContext].
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, &connection{Conn: conn, server: ctx})
}

func connectionOf(ctx context.Context) *connection { return ctx.Value(connKey{}).(*connection) }

// watchForHangUp calls left if the client closes the connection. The HTTP server notices that by
// itself only once a request's body has been read to its end.
func watchForHangUp(ctx context.Context, left func()) (stop func()) {
	conn := connectionOf(ctx).Conn
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(hangUpInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				if hungUp(conn) {
					left()
					return
				}
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
