// Package database finds tenants' databases and lends bounded sessions on them, for packages sqldb and
// outbox.
package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// attachmentsChannel carries the hint that an attachment has changed.
	attachmentsChannel = "attachments"
	// cacheLife bounds how long a host that missed that hint uses the old attachment.
	cacheLife  = 10 * time.Second
	fileSuffix = ".db"
)

// Limits is sqldb.Limits, with its defaults.
type Limits struct {
	StatementTime, TransactionTime, MigrationTime time.Duration
	StatementBytes, RowBytes                      int
	ResultRows, ResultBytes                       int
	Connections, HostConnections                  int
	IdleTime                                      time.Duration
	FileBytes, MemoryBytes                        int
	InboxRetention, OutboxRetention               time.Duration
}

// Database is a database and where it is.
type Database struct {
	driver.DatabaseName
	driver.Location
}

// Databases is safe for concurrent use.
type Databases struct {
	Env    scope.Env
	Limits Limits
	// Writes announces, within this process, each tenant that has committed through a [Session].
	Writes driver.Bus

	// folder has the SQLite files. It is empty on a store that hosts share.
	folder    string
	temporary bool
	pool      *pool
	sessions  openSessions
	unlisten  func()

	mu sync.Mutex
	// cache is replaced, never cleared, so that a lookup that was under way fills the old one.
	cache    *sync.Map
	cachedAt time.Time
}

// New returns the databases of a backend. The folder may be empty, for the default.
func New(env scope.Env, limits Limits, folder string) (_ *Databases, err error) {
	d := &Databases{Env: env, Limits: limits}
	switch path, isFile := strings.CutPrefix(env.StoreURL, "sqlite:"); {
	case env.Profile.Shared && folder != "":
		return nil, fault.New(fault.Invalid, "a folder for tenants' SQLite files needs a sqlite: or memory: store; on PostgreSQL, use `kiln sql attach`")
	case env.Profile.Shared:
	case folder != "" || isFile:
		d.folder, err = filepath.Abs(cmp.Or(folder, path+".tenants"))
	default:
		d.folder, d.temporary = filepath.Join(os.TempDir(), "kiln-"+rand.Text()), true
	}
	if err != nil {
		return nil, err
	}
	d.pool = newPool(env.Store, limits)
	d.unlisten = d.OnAttach(d.forget)
	return d, nil
}

// Durable reports whether the databases that Kiln makes outlast it.
func (d *Databases) Durable() bool { return !d.temporary }

// Folder has the tenants' SQLite files. It is empty on a store that hosts share.
func (d *Databases) Folder() string { return d.folder }

// Close closes the idle connections. Those that are lent close when they come back.
func (d *Databases) Close() error {
	d.unlisten()
	d.pool.close()
	if d.temporary {
		return os.RemoveAll(d.folder)
	}
	return nil
}

// OnAttach calls hint, which must not block, when the attachments may have changed.
func (d *Databases) OnAttach(hint func()) (stop func()) {
	return d.Env.Store.Listen(attachmentsChannel, func(string) { hint() }, hint)
}

func (d *Databases) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cache = nil
}

func (d *Databases) cached() *sync.Map {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cache == nil || time.Since(d.cachedAt) > cacheLife {
		d.cache, d.cachedAt = new(sync.Map), time.Now()
	}
	return d.cache
}

// Find returns a database, whose file may be yet to be made.
func (d *Databases) Find(ctx context.Context, name driver.DatabaseName) (Database, error) {
	cache := d.cached()
	if found, ok := cache.Load(name); ok {
		return found.(Database), nil
	}
	var found Database
	switch attached, err := d.Env.Store.Attachments(ctx, name, 1); {
	case err != nil:
		return found, err
	case len(attached) == 1 && attached[0].DatabaseName == name:
		found = attachedDatabase(attached[0])
	case name.Source != "":
		return found, fault.New(fault.NotFound, "no outbox source is named %q; the operator adds one with `kiln outbox attach`", name.Source)
	case d.folder == "":
		return found, fault.New(fault.NotConfigured, "the tenant has no database; the operator gives it one with `kiln sql attach`")
	default:
		found = d.file(name.Tenant)
	}
	cache.Store(name, found)
	return found, nil
}

func attachedDatabase(a driver.Attachment) Database {
	return Database{a.DatabaseName, driver.Location{Dialect: driver.Postgres, Address: a.URL}}
}

func (d *Databases) file(tenant string) Database {
	return Database{driver.DatabaseName{Tenant: tenant}, driver.Location{Dialect: driver.SQLite, Address: filepath.Join(d.folder, tenant+fileSuffix)}}
}

// Unmade reports whether the database is a file that nothing has used yet.
func (db Database) Unmade() bool {
	if db.Dialect != driver.SQLite {
		return false
	}
	_, err := os.Stat(db.Address)
	return errors.Is(err, fs.ErrNotExist)
}

// All returns every database that exists, of every tenant.
func (d *Databases) All(ctx context.Context) (map[driver.DatabaseName]Database, error) {
	all := map[driver.DatabaseName]Database{}
	if d.folder != "" {
		files, err := os.ReadDir(d.folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, file := range files {
			if tenant, ok := strings.CutSuffix(file.Name(), fileSuffix); ok {
				all[driver.DatabaseName{Tenant: tenant}] = d.file(tenant)
			}
		}
	}
	for from := (driver.DatabaseName{}); ; {
		page, err := d.Env.Store.Attachments(ctx, from, scope.MaxPage)
		for _, a := range page {
			all[a.DatabaseName], from = attachedDatabase(a), a.DatabaseName
		}
		if len(page) < scope.MaxPage {
			return all, err
		}
	}
}

// Attach checks a PostgreSQL database and stores it under a name.
func (d *Databases) Attach(ctx context.Context, name driver.DatabaseName, url string) error {
	attachment := driver.Attachment{DatabaseName: name, URL: url}
	if err := scope.Name("url", url, 4096); err != nil {
		return err
	}
	if err := d.Env.Store.VetDatabase(ctx, &attachment); err != nil {
		return err
	}
	defer d.announce()
	return d.Env.Store.PutAttachment(ctx, attachment)
}

// Detach forgets an attachment, and reports whether there was one.
func (d *Databases) Detach(ctx context.Context, name driver.DatabaseName) (bool, error) {
	defer d.announce()
	return d.Env.Store.DeleteAttachment(ctx, name)
}

func (d *Databases) announce() {
	d.forget()
	d.Env.Store.Notify(attachmentsChannel, "")
}
