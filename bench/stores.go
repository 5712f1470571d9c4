package main

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/ncruces/go-sqlite3/driver" // for counting in a SQLite store while its host runs
)

// store is an empty store of either kind, for as long as its fixture lasts.
type store struct {
	url string
	// number runs a query that names tables as PostgreSQL has them.
	number func(query string) (int, error)
}

func newPostgresStore(f *fixture) (store, error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return store{}, err
	}
	conn, err := db.connect(f)
	return store{url: db.url, number: func(query string) (n int, err error) {
		err = conn.QueryRow(f.ctx, query).Scan(&n)
		return n, err
	}}, err
}

func newSQLiteStore(f *fixture) (store, error) {
	folder, err := os.MkdirTemp(f.dir, "sqlite-")
	if err != nil {
		return store{}, err
	}
	f.onClose(func() error { return os.RemoveAll(folder) })
	path := filepath.Join(folder, "kiln.db")
	return store{url: "sqlite:" + path, number: func(query string) (n int, err error) {
		db, err := sql.Open("sqlite3", "file:"+path+"?mode=ro")
		if err != nil {
			return 0, err
		}
		err = db.QueryRowContext(f.ctx, strings.NewReplacer("kiln.", "", "::int", "").Replace(query)).Scan(&n)
		return n, errors.Join(err, db.Close())
	}}, nil
}

// storeGauge is a row's measurement on one kind of store.
type storeGauge func(f *fixture, newStore func(*fixture) (store, error)) ([]amount, error)

// rowsOnBothStores returns a row on PostgreSQL, and one on SQLite whose name ends in "-sqlite".
func rowsOnBothStores(name, work string, count int, gauge storeGauge) []row {
	return []row{
		{name: name, work: work, count: count, gauge: func(f *fixture) ([]amount, error) { return gauge(f, newPostgresStore) }},
		{name: name + "-sqlite", work: work, count: count, gauge: func(f *fixture) ([]amount, error) { return gauge(f, newSQLiteStore) }},
	}
}
