package transfer

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/tenants"
)

// maxEntryBytes bounds an entry of a log, and a credential's data.
const maxEntryBytes = 1 << 20

// tokens drops them under another name: a secret has its tenant's name in it, and belongs to one tenant.
func (im *importer) tokens() error {
	renamed, dropped, another := im.tenant.Name != im.in.Tenant.Name, 0, tally("tokens", control.MaxTokens)
	err := each(im, func(t *archive.Token) error {
		token := tenants.Token{ID: t.ID, Name: t.Name, Tenant: im.tenant.Name, Role: tenants.Role(t.Role)}
		if err := cmp.Or(another(), control.CheckToken(token), text("created_by", t.CreatedBy, 64), require(len(t.SHA256) == sha256.Size, "sha256 is no digest")); err != nil || renamed {
			dropped++
			return err
		}
		return im.add(`INSERT INTO kiln.tokens (tenant, id, hash, name, role, created_by, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			t.ID, t.SHA256, t.Name, t.Role, t.CreatedBy, t.CreatedAt, t.ExpiresAt)
	})
	if dropped > 0 {
		im.in.Note("The API's tokens (%d) are left out, because each names tenant %q. Make new ones with `kiln token create`.", dropped, im.in.Tenant.Name)
	}
	return err
}

// entries are config, flags and secrets.
func (im *importer) entries() error {
	put := func(kind driver.SettingKind, most int) func(*archive.Config, string) error {
		another, group := tally(string(kind)+" entries", most), driver.SettingGroup{Tenant: im.tenant.Name, Kind: kind}
		return func(c *archive.Config, keyID string) error {
			s, err := im.Backend.Services().Config.Adopt(group, driver.Setting{Name: c.Name, Value: c.Value, KeyID: keyID}, im.in.Tenant.Name, im.options.SecretKeys)
			if err := cmp.Or(err, another()); err != nil {
				return err
			}
			return im.add(`INSERT INTO kiln.settings (tenant, kind, name, updated_at, key_id, value) VALUES ($1, $2, $3, $4, $5, $6)`,
				string(kind), s.Name, c.UpdatedAt, s.KeyID, nonNil(s.Value))
		}
	}
	limits := im.limits.Config
	config, flag, secret := put(driver.ConfigSetting, limits.Entries), put(driver.FlagSetting, limits.Flags), put(driver.SecretSetting, limits.Entries)
	return inTurn(
		func() error { return each(im, func(c *archive.Config) error { return config(c, "") }) },
		func() error { return each(im, func(f *archive.Flag) error { return flag((*archive.Config)(f), "") }) },
		func() error {
			return each(im, func(s *archive.Secret) error {
				if im.goesWithout(tenants.PartSecrets) {
					return nil
				}
				return secret(&s.Config, s.KeyID)
			})
		})
}

const insertKey = `INSERT INTO kiln.kv (tenant, key, version, expires_at, value) VALUES ($1, $2, $3, $4, $5)`

func (im *importer) keys() error {
	return each(im, func(k *archive.Key) error {
		limits := im.limits.KV
		if err := cmp.Or(name("key", k.Key, limits.KeyBytes), size("value", len(k.Value), limits.ValueBytes), within("version", k.Version, 1, maxNumber)); err != nil {
			return err
		}
		im.lastVersion = max(im.lastVersion, k.Version)
		return im.add(insertKey, k.Key, k.Version, k.ExpiresAt, nonNil(k.Value))
	})
}

func (im *importer) inbox() error {
	return each(im, func(m *archive.Inbox) error {
		if err := name("digest", m.Digest, 64); err != nil {
			return err
		}
		im.lastVersion = max(im.lastVersion, 1)
		return im.queue(control.Statement{SQL: insertKey, Args: []any{driver.HostSpace(im.tenant.Name), inboxPrefix + m.Digest, 1, m.ExpiresAt, []byte{}}})
	})
}

func (im *importer) credentials() error {
	return each(im, func(c *archive.Credential) error {
		if err := cmp.Or(
			require(slices.Contains([]string{"session", "key", "token"}, c.Kind), "kind is not session, key or token"),
			require(len(c.SHA256) == sha256.Size, "sha256 is no digest"), require(c.Idle == 0 || c.Idle > 0 && !c.ExpiresAt.IsZero(), "idle needs expires_at"),
			name("id", c.ID, 64), text("subject", c.Subject, auth.MaxNameBytes), text("label", c.Label, auth.MaxNameBytes), size("data", len(c.Data), maxEntryBytes),
		); err != nil {
			return err
		}
		return im.add(`
			INSERT INTO kiln.credentials (tenant, kind, hash, id, subject, label, data, idle, created_at, used_at, expires_at, ends_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			c.Kind, c.SHA256, c.ID, c.Subject, c.Label, nonNil(c.Data), int64(c.Idle), c.CreatedAt, c.UsedAt, c.ExpiresAt, c.EndsAt)
	})
}

func (im *importer) budgets() error {
	return each(im, func(b *archive.Budget) error {
		err := cmp.Or(name("policy", b.Policy, 2*ratelimit.MaxNameBytes), text("subject", b.Subject, ratelimit.MaxNameBytes), within("the length of spent", len(b.Spent), 1, 1000))
		var state []byte
		for _, s := range b.Spent {
			err = cmp.Or(err, require(s.Amount >= 0 && s.Amount <= ratelimit.MaxAmount, "an amount is out of range"))
			state = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(state, uint64(s.At.UnixMicro())), math.Float64bits(s.Amount))
		}
		if err != nil {
			return err
		}
		return im.queue(control.Statement{
			SQL:    `INSERT INTO kiln.budgets (tenant, host, policy, subject, full_at, sweep_at, state) VALUES ($1, false, $2, $3, $4, $4, $5)`,
			SQLite: `INSERT INTO budgets (tenant, host, policy, subject, full_at, state) VALUES ($1, false, $2, $3, $4, $5)`,
			Args:   []any{im.tenant.Name, b.Policy, b.Subject, b.FullAt, state},
		})
	})
}

func (im *importer) schedules() error {
	another := tally("schedules", im.limits.Schedule.Schedules)
	return each(im, func(s *archive.Schedule) error {
		stored, err := schedule.Stored(schedule.Definition{
			Name: s.Name, Cron: s.Cron, Zone: s.Zone, At: s.At, OnOutage: schedule.Policy(s.OnOutage), Queue: s.Queue,
			Kind: s.Kind, Metadata: s.Metadata, Priority: queue.Priority(s.Priority), MaxAttempts: s.MaxAttempts,
		})
		if err == nil && !s.NextAt.IsZero() {
			err = cmp.Or(another(), require(s.NextAt.Year() >= 1970, "next_at is before 1970"))
		}
		if err := cmp.Or(err, optionalPlugin(s.Plugin), size("payload", len(s.Payload), im.limits.Schedule.PayloadBytes)); err != nil {
			return err
		}
		return im.add(`
			INSERT INTO kiln.schedules (tenant, name, plugin, paused, next_at, last_at, expires_at, failures, error, spec, payload)
			VALUES ($1, $2, $3, $4, $5, $6, $7, 0, '', $8, $9)`,
			s.Name, s.Plugin, s.Paused, s.NextAt, s.LastAt, s.ExpiresAt, driver.Document{Value: stored.Spec}.Bytes(), nonNil(s.Payload))
	})
}

func optionalPlugin(plugin string) error {
	if plugin == "" {
		return nil
	}
	return tenants.CheckName("plugin", plugin)
}

// logs are numbered afresh. Each batch follows a fenced write, since appending has no fence of its own.
func (im *importer) logs() error {
	var entries []plugins.LogEntry
	bytes := 0
	flush := func() error {
		batch := entries
		if entries, bytes = nil, 0; len(batch) == 0 {
			return nil
		}
		return inTurn(func() error { return im.store().Load(im.ctx, &im.tenant, nil) }, func() error { return im.Control.AppendLogs(im.ctx, im.tenant.Name, batch) })
	}
	return inTurn(func() error {
		return each(im, func(l *archive.Log) error {
			var entry plugins.LogEntry
			if err := inTurn(func() error { return size("entry", len(l.Entry), maxEntryBytes) }, func() error {
				return cmp.Or(require(json.Unmarshal(l.Entry, &entry) == nil && slices.Contains(plugins.LogLevels(), entry.Level), "entry is malformed"),
					text("a name", entry.Plugin+entry.Call+entry.Job+entry.Request, 2048))
			}); err != nil {
				return err
			}
			if entries, bytes = append(entries, entry), bytes+len(l.Entry); len(entries) < batchStatements && bytes < batchBytes {
				return nil
			}
			return flush()
		})
	}, flush)
}

func (im *importer) usage() error {
	return each(im, func(u *archive.Usage) error {
		least, most := min(u.Calls, u.Failures, int64(u.CPU), int64(u.Compile), u.EgressBytes, u.StoredBytes), max(u.Calls, u.Failures, int64(u.CPU), int64(u.Compile), u.EgressBytes, u.StoredBytes)
		if err := cmp.Or(optionalPlugin(u.Plugin), within("a count", least, 0, maxNumber), within("a count", most, 0, maxNumber),
			require(u.Hour.Equal(u.Hour.Truncate(time.Hour)), "hour is not the start of one")); err != nil {
			return err
		}
		return im.queue(control.Statement{
			SQL:  `INSERT INTO kiln.usage (tenant, hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			Args: []any{driver.HostSpace(im.tenant.Name), u.Hour, u.Plugin, u.Calls, u.Failures, int64(u.CPU), int64(u.Compile), u.EgressBytes, u.StoredBytes},
		})
	})
}

// audit marks each entry, because only the archive vouches for it.
func (im *importer) audit() error {
	return each(im, func(a *archive.Audit) error {
		if a.Tenant = im.tenant.Name; a.Target == nil {
			a.Target = map[string]string{}
		}
		a.Target["imported_from"] = im.in.Tenant.Name
		entry := driver.Document{Value: a.AuditEntry}.Bytes()
		if err := size("the entry", len(entry), maxEntryBytes); err != nil {
			return err
		}
		return im.queue(control.Statement{
			SQL:  `INSERT INTO kiln.audit (tenant, at, incarnation, entry) VALUES ($1, $2, $3, $4)`,
			Args: []any{driver.HostSpace(im.tenant.Name), a.At, im.tenant.CreatedAt.UnixMicro(), entry},
		})
	})
}
