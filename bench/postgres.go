package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func startPostgres(f *fixture) (*testenv.PostgresServer, error) {
	return startServer(f, "initdb", func(program string) (*testenv.PostgresServer, error) { return testenv.StartPostgres(program, !f.quick) })
}

// database is one on the row's server, which both sides share.
type database struct {
	fixture   *fixture
	name, url string
}

// newDatabase makes a copy of another, or an empty one, for as long as the fixture lasts.
func newDatabase(f *fixture, original string) (db database, err error) {
	if f.postgres == nil {
		if f.postgres, err = startPostgres(f); err != nil {
			return db, err
		}
	}
	server := database{fixture: f, url: f.postgres.URL()}
	db = database{fixture: f, name: "bench_" + strings.ToLower(rand.Text())}
	db.url = strings.Replace(server.url, "/postgres?", "/"+db.name+"?", 1)
	create := "CREATE DATABASE " + db.name + " STRATEGY FILE_COPY"
	if original != "" {
		create += " TEMPLATE " + original
	}
	if err = server.execute(create); err == nil {
		f.onClose(func() error { return server.execute("DROP DATABASE " + db.name + " WITH (FORCE)") })
	}
	return db, err
}

// connect opens a connection for as long as f lasts.
func (db database) connect(f *fixture) (*pgx.Conn, error) {
	conn, err := pgx.Connect(f.ctx, db.url)
	if err == nil {
		f.onClose(func() error { return conn.Close(f.ctx) })
	}
	return conn, err
}

func (db database) execute(statements ...string) error {
	return db.fixture.within(func(f *fixture) error {
		conn, err := db.connect(f)
		for i := 0; i < len(statements) && err == nil; i++ {
			_, err = conn.Exec(f.ctx, statements[i])
		}
		return err
	})
}

func (db database) number(query string) (n int, err error) {
	err = db.fixture.within(func(f *fixture) error {
		conn, err := db.connect(f)
		if err != nil {
			return err
		}
		return conn.QueryRow(f.ctx, query).Scan(&n)
	})
	return n, err
}

// expect checks that each query gives a number.
func (db database) expect(want int, queries ...string) error {
	for _, query := range queries {
		if got, err := db.number(query); err != nil || got != want {
			return errors.Join(err, fmt.Errorf("%s gives %d, and should give %d", query, got, want))
		}
	}
	return nil
}

// holdSnapshot keeps vacuum from removing any row for as long as f lasts.
func (db database) holdSnapshot(f *fixture) error {
	conn, err := db.connect(f)
	if err == nil {
		_, err = conn.Exec(f.ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pg_class")
	}
	return err
}

// library opens a store as a Go program would, for as long as f lasts.
func library(f *fixture, store, tenant string) (*primitives.Tenant, error) {
	backend, err := primitives.Open(f.ctx, primitives.Config{Store: store})
	if err != nil {
		return nil, err
	}
	f.onClose(backend.Close)
	return backend.Tenant(tenant), nil
}

// attachDatabase gives a tenant a database and a role of its own on the row's server.
func attachDatabase(f *fixture, t tenant) error {
	db, err := newDatabase(f, "")
	if err != nil {
		return err
	}
	address, err := url.Parse(db.url)
	if err != nil {
		return err
	}
	role, password := db.name, rand.Text()
	address.User = url.UserPassword(role, password)
	err = db.execute(
		fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", role, password),
		fmt.Sprintf("ALTER DATABASE %s OWNER TO %s", db.name, role))
	if err != nil {
		return err
	}
	return t.SQL().Attach(f.ctx, sqldb.AttachRequest{URL: address.String()})
}
