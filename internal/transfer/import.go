package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// A transaction of an import has at most so many statements, and about so many bytes.
	batchStatements, batchBytes = 1000, 8 << 20
	abandonTimeout              = 10 * time.Second
)

type importer struct {
	*Host
	ctx     context.Context
	options tenants.ImportOptions
	limits  primitives.Limits
	in      *archive.Reader
	tenant  tenants.Tenant
	// settings are what the tenant gets at the end.
	settings tenants.Settings

	batch []control.Statement
	size  int
	// closing, if it is set, is the last statement of every batch.
	closing func() control.Statement

	// fileSizes is by digest.
	fileSizes   map[string]int64
	rollouts    []archive.Plugin
	lastVersion int64
	// database holds the transaction in which the tenant's own tables were filled.
	database driver.DatabaseConn
}

// Import makes a tenant of an archive. The tenant begins to serve in the last commit, and after any failure
// the hosts purge it.
func (h *Host) Import(ctx context.Context, options tenants.ImportOptions, from io.Reader) (_ tenants.ArchiveReport, err error) {
	if err := CheckParts(options.Without); err != nil {
		return tenants.ArchiveReport{}, err
	}
	im := &importer{Host: h, ctx: ctx, options: options, limits: h.Backend.Limits(), fileSizes: map[string]int64{}}
	if im.in, err = archive.NewReader(from, longestLine(im.limits)); err != nil {
		return tenants.ArchiveReport{}, err
	}
	name := cmp.Or(options.Name, im.in.Tenant.Name)
	if err := cmp.Or(tenants.CheckName("tenant", name), im.checkDatabase()); err != nil {
		return tenants.ArchiveReport{}, err
	}
	if err := im.claim(name); err != nil {
		return tenants.ArchiveReport{}, err
	}
	if err := im.holding(im.run); err != nil {
		late, cancel := lateContext(ctx)
		defer cancel()
		_ = h.Control.AbandonImport(late, &im.tenant) // If this fails, the lease runs out.
		return tenants.ArchiveReport{}, err
	}
	h.Control.AnnounceImport(ctx)
	h.Backend.Services().SQL.Databases().Announce(name)
	_ = h.Serve(ctx) // If this fails, the next poll has it.
	im.in.Report.Name = name
	return im.in.Report, nil
}

// lateContext is for undoing what a request began, even if that has ended.
func lateContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), abandonTimeout)
}

// longestLine leaves room for the largest values in base64, and for a row of text that is all escapes.
func longestLine(l primitives.Limits) int {
	return 8<<20 + max(2*l.KV.ValueBytes, 2*(l.Queue.PayloadBytes+l.Queue.CheckpointBytes+l.Queue.ResultBytes), 2*l.Stream.PayloadBytes, 12*l.SQL.RowBytes)
}

// holding renews the import's lease while it runs.
func (im *importer) holding(run func() error) error {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	ctx, stop := context.WithCancel(im.ctx)
	defer stop()
	renewing.Go(func() {
		for {
			select {
			case <-time.After(control.ImportLease / 6):
				_ = im.Control.RenewImport(ctx, im.tenant.Name) // If the lease runs out, the next write fails.
			case <-ctx.Done():
				return
			}
		}
	})
	return run()
}

func (im *importer) run() error {
	defer func() {
		if im.database != nil {
			im.database.Close()
		}
	}()
	return inTurn(im.attach, im.readSettings, im.tokens, im.entries, im.files, im.plugins, im.keys, im.inbox, im.queues, im.jobs, im.dedups,
		im.credentials, im.budgets, im.schedules, im.blobs, im.streams, im.logs, im.usage, im.audit, im.flush, im.tables, im.end, im.loadCode, im.finish)
}

func (im *importer) goesWithout(part tenants.Part) bool {
	return slices.Contains(im.options.Without, part)
}

// each is [archive.Each], with errors that say which record is to blame.
func each[T any](im *importer, visit func(*T) error) error {
	return archive.Each(im.in, func(record *T) error {
		line := im.in.Line()
		f := fault.From(visit(record))
		if f == nil || f.Code == fault.Internal || strings.Contains(f.Message, "the archive") {
			return f.Err()
		}
		return fault.Wrap(f.Code, f.Cause, "the %s in line %d of the archive: %s", archive.Kind(record), line, f.Message)
	})
}

// add queues a statement whose $1 is the tenant.
func (im *importer) add(sql string, args ...any) error {
	return im.queue(control.Statement{SQL: sql, Args: append([]any{im.tenant.Name}, args...)})
}

func (im *importer) queue(statement control.Statement) error {
	im.batch = append(im.batch, statement)
	for _, arg := range statement.Args {
		if bytes, ok := arg.([]byte); ok {
			im.size += len(bytes)
		}
	}
	if len(im.batch) < batchStatements && im.size < batchBytes {
		return nil
	}
	return im.flush()
}

func (im *importer) flush() error {
	if im.closing != nil {
		im.batch = append(im.batch, im.closing())
	}
	if len(im.batch) == 0 {
		return nil
	}
	err := im.store().Load(im.ctx, &im.tenant, im.batch)
	im.batch, im.size = nil, 0
	if f := fault.From(err); errors.Is(err, fault.Invalid) {
		return fault.Wrap(f.Code, f.Cause, "by line %d of the archive, %s", im.in.Line(), f.Message)
	}
	return err
}

func (im *importer) readSettings() error {
	return each(im, func(s *archive.Settings) error {
		if im.goesWithout(tenants.PartSettings) {
			return nil
		}
		for _, grant := range s.Policy.Grants {
			if grant != "*" && !slices.Contains(plugins.Primitives(), grant) {
				return fault.New(fault.Invalid, "policy.grants has %.80q, which is no primitive", grant)
			}
		}
		if p := s.Policy; len(p.AllowPrivate)+len(p.Extensions) > 0 {
			im.in.Note("The archive's policy lets the tenant reach the private networks %q and the extensions %q. Check that it should here.", p.AllowPrivate, p.Extensions)
		}
		if im.in.Format == 1 {
			control.AddNewQuotas(im.in.Tenant.Name, &s.Settings)
		}
		im.settings = s.Settings
		return s.Check()
	})
}

// end proves the archive whole.
func (im *importer) end() error {
	record, err := im.in.Next()
	if err == nil {
		return fault.New(fault.Invalid, "the archive is damaged at line %d: a record of the kind %s is out of place", im.in.Line(), archive.Kind(record))
	} else if err != io.EOF { //nolint:errorlint // A wrapped EOF is an archive that broke off.
		return err
	}
	return nil
}

// finish makes the tenant serve, in one commit. Until then its plugins have no active version, its schedules
// do not wake, and what would outlast a purge is kept under another name.
func (im *importer) finish() error {
	if err := im.Control.Roster.Sync(im.ctx); err != nil {
		return err
	}
	for _, domain := range slices.Sorted(maps.Keys(im.settings.Domains)) {
		if owner, _ := im.Control.Roster.Domain(domain); owner != "" && owner != im.tenant.Name {
			im.in.Note("Domain %q is left out, because it is tenant %q's here.", domain, owner)
			delete(im.settings.Domains, domain)
		}
	}
	state, name, staged := tenants.Active, im.tenant.Name, driver.HostSpace(im.tenant.Name)
	if im.options.Suspended {
		state = tenants.Suspended
	}
	last := []control.Statement{
		// The margin is for the versions that others take between the two calls.
		{SQL: `SELECT setval('kiln.kv_versions', $1::bigint + 1000000) WHERE nextval('kiln.kv_versions') <= $1::bigint`,
			SQLite: `UPDATE kv_version SET last = max(last, $1)`, Args: []any{im.lastVersion}},
		{SQL: `UPDATE kiln.schedules SET wake_at = next_at WHERE tenant = $1 AND NOT paused`, Args: []any{name}},
		{SQL: `INSERT INTO kiln.usage (tenant, hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes)
			SELECT CAST($1 AS text), hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes FROM kiln.usage WHERE tenant = $2
			ON CONFLICT (tenant, hour, plugin) DO UPDATE SET calls = excluded.calls, failures = excluded.failures, cpu = excluded.cpu,
				compile = excluded.compile, egress_bytes = excluded.egress_bytes, stored_bytes = excluded.stored_bytes`, Args: []any{name, staged}},
		{SQL: `DELETE FROM kiln.usage WHERE tenant = $1`, Args: []any{staged}},
		{SQL: `UPDATE kiln.audit SET tenant = $1 WHERE tenant = $2`, Args: []any{name, staged}},
		{SQL: `DELETE FROM kiln.kv WHERE tenant = $1 AND key = $2`, Args: []any{staged, control.ImportKey(name).Name}},
	}
	revise := control.Statement{
		SQL:    `UPDATE kiln.plugin_revision SET last = greatest(last + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)`,
		SQLite: `UPDATE plugin_revision SET last = last + 1`,
	}
	for _, p := range im.rollouts {
		last = append(last, revise, control.Statement{
			SQL: `UPDATE kiln.plugins SET active = $3, previous = $4, canary = $5, canary_percent = $6, revision = (SELECT last FROM kiln.plugin_revision)
				WHERE tenant = $1 AND name = $2`, Args: []any{name, p.Name, p.Active, p.Previous, p.Canary, p.CanaryPercent}})
	}
	last = append(last, revise, control.Statement{
		SQL:    `UPDATE kiln.tenants SET state = $2, settings = $3, revision = (SELECT last FROM kiln.plugin_revision) WHERE name = $1`,
		SQLite: `UPDATE tenants SET state = $2, settings = $3, revision = (SELECT max(revision) + 1 FROM tenants) WHERE name = $1`,
		Args:   []any{name, string(state), driver.Document{Value: im.settings}.Bytes()},
	})
	if im.database != nil {
		if err := inDatabase(im.database.Commit(im.ctx)); err != nil {
			return err
		}
	}
	return im.store().Load(im.ctx, &im.tenant, last)
}
