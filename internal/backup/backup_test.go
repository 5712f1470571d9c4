package backup_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/backup"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func on(t *testing.T, store string) *Host {
	return Start(t, host.Config{Backend: primitives.Config{Store: store}})
}

func TestABackupOfABusyHostIsRestored(t *testing.T) {
	ctx, h := t.Context(), on(t, testenv.SQLite(t))
	tenant := h.NewTenant(t)
	for _, sql := range []string{`CREATE TABLE accounts (cents INTEGER)`, `INSERT INTO accounts VALUES (100), (0)`} {
		Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: sql}))
	}
	for i := range 6 { // The copy takes several steps.
		Must(tenant.KV().Set(ctx, kv.SetRequest{Key: fmt.Sprint(i), Value: make([]byte, 1<<20)}))
	}
	busy, stop := context.WithCancel(ctx)
	written := make(chan int64)
	testenv.NewGroup(t).Go(func() {
		defer close(written)
		for busy.Err() == nil {
			Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: `UPDATE accounts SET cents = cents + iif(rowid = 1, -1, 1)`}))
			count := Must(tenant.KV().Increment(ctx, kv.IncrementRequest{Key: "n", By: 1})).Value
			select {
			case written <- count:
			default:
			}
		}
	})
	before := <-written
	var file bytes.Buffer
	Must(0, h.Backup(ctx, &file))
	stop()
	for range written {
	}

	folder := t.TempDir()
	path := filepath.Join(folder, "restored.db")
	flipped := bytes.Clone(file.Bytes())
	flipped[5000] ^= 1
	var escaping bytes.Buffer
	out := tar.NewWriter(&escaping)
	for _, name := range []string{backup.Store, backup.Folder + "/../../x.db"} {
		Must(0, out.WriteHeader(&tar.Header{Name: name}))
	}
	for want, bad := range map[string][]byte{
		"truncated": file.Bytes()[:file.Len()/2], "do not match": flipped, "not a backup": []byte("kiln-archive 1\n"), "no tenant's database": escaping.Bytes(),
	} {
		if err := backup.Restore(bytes.NewReader(bad), path, path+".tenants"); !strings.Contains(fmt.Sprint(err), want) || len(Must(os.ReadDir(folder))) > 0 {
			t.Errorf("want %q and no files, got %v", want, err)
		}
	}
	Must(0, backup.Restore(bytes.NewReader(file.Bytes()), path, path+".tenants"))
	if err := backup.Restore(&file, path, path+".tenants"); !strings.Contains(fmt.Sprint(err), "overwrites nothing") {
		t.Errorf("got %v", err)
	}

	restored := on(t, "sqlite:"+path).Tenant(tenant.Name)
	if count := Must(strconv.ParseInt(string(Must(restored.KV().Get(ctx, "n")).Value), 10, 64)); count < before {
		t.Errorf("the backup has %d of the %d writes before it", count, before)
	}
	if got := Must(restored.SQL().Query(ctx, sqldb.Statement{SQL: `SELECT sum(cents), sum(cents * (rowid = 2)) > 0 FROM accounts`})); fmt.Sprint(got.Rows) != "[[100 1]]" {
		t.Errorf("got %v", got.Rows)
	}
}

func TestOtherStoresSayWhatToUse(t *testing.T) {
	for store, want := range map[string]string{testenv.Postgres(t): "pg_dump", "memory:": "kiln export"} {
		if err := on(t, store).Backup(t.Context(), io.Discard); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v", err)
		}
	}
}
