package postgres

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	// maxUnsent is how many signals may wait to be sent. More are dropped.
	maxUnsent = 4096
	// sendPause follows each round of NOTIFY, so that a busy host sends many signals in few rounds.
	sendPause   = 5 * time.Millisecond
	sendTimeout = 2 * time.Second
	// quietLimit is how long the listener hears nothing before it checks its connection.
	quietLimit                 = 15 * time.Second
	minReconnect, maxReconnect = 50 * time.Millisecond, 2 * time.Second
)

// signals implements [driver.Signals]. Every channel travels on the one PostgreSQL channel "kiln",
// so names have no 63-byte limit and listening costs no statement. A notification is
// "ORIGIN SERIAL BASE64": a host skips its own, which it has already delivered, and the serial
// keeps PostgreSQL from merging equal ones.
type signals struct {
	local   driver.Bus
	origin  string
	pool    *pgxpool.Pool
	logger  *slog.Logger
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	unsent  []signal
	byKey   map[string]int // the places in unsent of the signals that can be merged
	pending chan struct{}
}

type signal struct{ channel, payload string }

func startSignals(pool *pgxpool.Pool, listenConfig *pgx.ConnConfig, logger *slog.Logger) *signals {
	ctx, stop := context.WithCancel(context.Background())
	s := &signals{origin: rand.Text(), pool: pool, logger: logger, stop: stop, byKey: map[string]int{}, pending: make(chan struct{}, 1)}
	s.running.Go(func() { s.keepSending(ctx) })
	if listenConfig != nil {
		s.running.Go(func() { s.keepListening(ctx, listenConfig) })
	}
	return s
}

func (s *signals) stopSignals() {
	s.stop()
	s.running.Wait()
}

// Listen implements [driver.Signals].
func (s *signals) Listen(channel string, onMessage func(payload string), onResync func()) (stop func()) {
	return s.local.Listen(channel, onMessage, onResync)
}

// Notify implements [driver.Signals].
func (s *signals) Notify(channel, payload string) { s.notifyLeast(channel, "", payload) }

// notifyLeast is Notify, but of the unsent signals that share a key only the least payload is sent.
// The empty key merges nothing.
func (s *signals) notifyLeast(channel, key, payload string) {
	s.local.Notify(channel, payload)
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, ok := s.byKey[key]; ok {
		s.unsent[at].payload = min(s.unsent[at].payload, payload)
		return
	}
	if len(s.unsent) == maxUnsent || len(channel)+len(payload) > driver.MaxSignal {
		return
	}
	if key != "" {
		s.byKey[key] = len(s.unsent)
	}
	s.unsent = append(s.unsent, signal{channel, payload})
	select {
	case s.pending <- struct{}{}:
	default:
	}
}

// keepSending sends outside the commits that the signals announce: NOTIFY takes a lock on the whole
// server until its transaction is flushed, which would put those commits in single file.
func (s *signals) keepSending(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-s.pending:
		case <-ctx.Done():
		}
		s.flush(context.WithoutCancel(ctx))
		pause(ctx, sendPause)
	}
	s.flush(context.WithoutCancel(ctx))
}

func (s *signals) flush(ctx context.Context) {
	s.mu.Lock()
	unsent := s.unsent
	s.unsent = nil
	clear(s.byKey)
	s.mu.Unlock()
	if len(unsent) == 0 {
		return
	}
	notifications := make([]string, len(unsent))
	for i, signal := range unsent {
		notifications[i] = s.encode(i, signal)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if _, err := s.pool.Exec(ctx, `SELECT pg_notify('kiln', n) FROM unnest($1::text[]) n`, notifications); err != nil {
		s.logger.DebugContext(ctx, "signals to other hosts were lost", "count", len(unsent), "error", err)
	}
}

// encode returns a signal's notification. Its serial is unique within one transaction.
func (s *signals) encode(serial int, signal signal) string {
	return fmt.Sprint(s.origin, " ", serial, " ", base64.StdEncoding.EncodeToString([]byte(signal.channel+"\x00"+signal.payload)))
}

// keepListening logs once when the connection is lost and once when it is back.
func (s *signals) keepListening(ctx context.Context, config *pgx.ConnConfig) {
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { s.receive(n.Payload) }
	for wait, lost := minReconnect, false; ; wait = min(2*wait, maxReconnect) {
		err := listen(ctx, config, func() {
			if lost {
				s.logger.InfoContext(ctx, "listening to PostgreSQL again")
			}
			wait, lost = minReconnect, false
			s.local.Resync()
		})
		if ctx.Err() != nil {
			return
		}
		if !lost {
			s.logger.WarnContext(ctx, "cannot listen to PostgreSQL; polling until it is back", "error", err)
		}
		lost = true
		pause(ctx, wait)
	}
}

// listen runs one connection until it fails.
func listen(ctx context.Context, config *pgx.ConnConfig, onListening func()) error {
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return err
	}
	within := func(limit time.Duration, fn func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return fn(ctx)
	}
	defer func() { _ = within(sendTimeout, conn.Close) }()
	if err := within(config.ConnectTimeout, func(ctx context.Context) error { return conn.Exec(ctx, "LISTEN kiln").Close() }); err != nil {
		return err
	}
	onListening()
	for err == nil {
		if err = within(quietLimit, conn.WaitForNotification); pgconn.Timeout(err) {
			err = within(config.ConnectTimeout, conn.Ping)
		}
	}
	return err
}

func (s *signals) receive(notification string) {
	fields := strings.Fields(notification)
	if len(fields) != 3 || fields[0] == s.origin {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(fields[2])
	if channel, payload, ok := strings.Cut(string(decoded), "\x00"); ok && err == nil {
		s.local.Notify(channel, payload)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
