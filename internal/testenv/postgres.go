package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// shared is the one server of a test binary, which has no other owner: it ends with the process.
var shared struct {
	once   sync.Once
	server *PostgresServer
	err    error
}

// Postgres returns the URL of an empty database, on a server that the test binary shares.
func Postgres(t testing.TB) string {
	t.Helper()
	initdb := needPostgres(t)
	shared.once.Do(func() { shared.server, shared.err = StartPostgres(initdb, false) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	if err := execute(shared.server.URL(), "CREATE DATABASE "+name+" STRATEGY FILE_COPY"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := execute(shared.server.URL(), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	// A busy machine can take longer to open a connection than a store waits by default.
	return shared.server.url(name) + "&connect_timeout=60"
}

// PostgresServer is a PostgreSQL server on the loopback interface.
type PostgresServer struct {
	t         testing.TB
	bin       string
	fsync     bool
	password  string
	address   *net.TCPAddr
	workspace *workspace
	process   *process
}

// NewPostgres starts a server for this test alone, which may stop and start it. For a benchmark
// the server syncs its commits, as one in production does; for a test it does not.
func NewPostgres(t testing.TB) *PostgresServer {
	t.Helper()
	_, benchmark := t.(*testing.B)
	s, err := StartPostgres(needPostgres(t), benchmark)
	if err != nil {
		t.Fatal(err)
	}
	s.t = t
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Close stops the server and removes its data.
func (s *PostgresServer) Close() error {
	s.Stop()
	s.workspace.remover.stop()
	return nil
}

// URL names a database that is empty at first. It stays the same across restarts.
func (s *PostgresServer) URL() string { return s.url("postgres") }

// Stop ends every connection and shuts the server down.
func (s *PostgresServer) Stop() { s.process.stop() }

// Crash ends the server with no checkpoint, so that it loses what it has not written and recovers from its log.
func (s *PostgresServer) Crash() {
	s.t.Helper()
	stop := s.workspace.command(filepath.Join(s.bin, "pg_ctl"), "stop", "--pgdata=data", "--mode=immediate")
	if output, err := stop.CombinedOutput(); err != nil {
		s.t.Errorf("pg_ctl: %v\n%s", err, output)
	}
	s.Stop()
}

// Start starts a stopped server again and waits until it answers.
func (s *PostgresServer) Start() {
	s.t.Helper()
	if err := s.start(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *PostgresServer) url(database string) string {
	return fmt.Sprintf("postgres://kiln:%s@%s/%s?sslmode=disable", s.password, s.address, database)
}

func needPostgres(t testing.TB) (initdb string) {
	t.Helper()
	Need(t, "sh")
	return Need(t, "initdb")
}

// StartPostgres starts the server that a path of initdb belongs to. It runs until it is closed or this
// process ends.
func StartPostgres(program string, fsync bool) (s *PostgresServer, err error) {
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return nil, err
	}
	bin := filepath.Dir(program)
	s = &PostgresServer{bin: bin, fsync: fsync, password: rand.Text()}
	if s.workspace, err = newWorkspace(); err != nil {
		return nil, err
	}
	s.workspace.unprivileged = true
	passwordFile := filepath.Join(s.workspace.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(s.password), 0o644); err != nil {
		return nil, err
	}
	initdb := s.workspace.command(filepath.Join(bin, "initdb"), "--pgdata=data", "--username=kiln", "--auth=password",
		"--pwfile="+passwordFile, "--encoding=UTF8", "--locale=C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb (as root it runs as nobody, who must be able to reach %s): %w\n%s", bin, err, output)
	}
	// Another process can take the port before the server binds it.
	for range 3 {
		if s.address, err = freeAddress(); err != nil {
			return nil, err
		}
		if err = s.start(); err == nil {
			break
		}
	}
	return s, err
}

func (s *PostgresServer) start() error {
	started, err := s.workspace.serve("INT", func() error { return execute(s.URL(), "SELECT") },
		filepath.Join(s.bin, "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.address.Port),
		"-c", "unix_socket_directories=", "-c", "max_connections=300", "-c", "fsync="+strconv.FormatBool(s.fsync))
	if err == nil {
		s.process = started
	}
	return err
}

func execute(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return conn.Exec(ctx, statement).Close()
}
