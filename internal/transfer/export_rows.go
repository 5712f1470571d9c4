package transfer

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

// inboxPrefix starts the keys of the inbox, in a tenant's driver.HostSpace.
const inboxPrefix = "inbox/"

// spendingBytes is the size of an entry in a budget's state: an instant in microseconds, and an amount.
const spendingBytes = 16

func (e *exporter) tokens() error {
	var t archive.Token
	return e.each(`SELECT id, hash, name, role, created_by, created_at, expires_at FROM kiln.tokens WHERE tenant = $1 ORDER BY id`,
		&t, []any{&t.ID, &t.SHA256, &t.Name, &t.Role, &t.CreatedBy, &t.CreatedAt, &t.ExpiresAt}, nil)
}

func (e *exporter) settings() error {
	var s archive.Secret
	var kind string
	return e.rows(`SELECT kind, name, value, updated_at, key_id FROM kiln.settings WHERE tenant = $1 ORDER BY kind, name`, []any{e.tenant},
		[]any{&kind, &s.Name, &s.Value, &s.UpdatedAt, &s.KeyID}, func() error {
			switch s.Value = nonNil(s.Value); {
			case kind == string(driver.ConfigSetting):
				return e.out.Write(&s.Config)
			case kind == string(driver.FlagSetting):
				return e.out.Write((*archive.Flag)(&s.Config))
			case slices.Contains(e.without, tenants.PartSecrets):
				return nil
			}
			return e.out.Write(&s)
		})
}

func (e *exporter) keys() error {
	var k archive.Key
	return e.each(`SELECT key, value, version, expires_at FROM kiln.kv WHERE tenant = $1 ORDER BY key`,
		&k, []any{&k.Key, &k.Value, &k.Version, &k.ExpiresAt}, func() error {
			k.Value = nonNil(k.Value)
			return nil
		})
}

func (e *exporter) inbox() error {
	var m archive.Inbox
	return e.rows(`SELECT key, expires_at FROM kiln.kv WHERE tenant = $1 AND key LIKE '`+inboxPrefix+`%' ORDER BY key`,
		[]any{driver.HostSpace(e.tenant)}, []any{&m.Digest, &m.ExpiresAt}, func() error {
			m.Digest = m.Digest[len(inboxPrefix):]
			return e.out.Write(&m)
		})
}

func (e *exporter) queues() error {
	var q archive.Queue
	return e.each(`
		SELECT queue, coalesce(c.plugin, ''), paused, max_attempts, backoff_initial, backoff_max, concurrency, on_dead
		FROM kiln.queues LEFT JOIN kiln.consumers c USING (tenant, queue) WHERE tenant = $1 ORDER BY queue`,
		&q, []any{&q.Name, &q.Consumer, &q.Paused, &q.MaxAttempts, (*int64)(&q.BackoffInitial), (*int64)(&q.BackoffMax), &q.Concurrency, &q.OnDead}, nil)
}

// jobs sorts only the jobs' numbers, and never their payloads.
func (e *exporter) jobs() error {
	var j archive.Job
	var priority int
	var hasPayload bool
	var envelope, history []byte
	return e.each(`
		SELECT j.queue, j.id, j.kind, j.priority, j.max_attempts, j.concurrency_key, j.key_limit, j.dedup_id, j.enqueued_at, j.envelope, j.history,
			j.payload, j.checkpoint, j.progress, coalesce(l.attempts, f.attempts), l.visible_at, l.lease_until,
			coalesce(f.state, ''), f.finished_at, f.result, coalesce(f.has_payload, true)
		FROM kiln.jobs j LEFT JOIN kiln.live_jobs l ON l.job = j.job LEFT JOIN kiln.finished_jobs f ON f.job = j.job
		WHERE j.job IN (SELECT job FROM kiln.jobs WHERE tenant = $1) ORDER BY j.job`,
		&j, []any{&j.Queue, &j.ID, &j.Kind, &priority, &j.MaxAttempts, &j.ConcurrencyKey, &j.ConcurrencyLimit, &j.DedupID, &j.EnqueuedAt, &envelope, &history,
			&j.Payload, &j.Checkpoint, &j.Progress, &j.Attempts, &j.VisibleAt, &j.LeaseUntil, &j.Outcome, &j.FinishedAt, &j.Result, &hasPayload},
		func() error {
			decoded := driver.Decode[driver.Envelope](envelope)
			j.Priority, j.Metadata, j.Trace, j.Failures = priorities[priority], decoded.Metadata, decoded.Trace, nil
			for _, f := range driver.Decode[driver.History](history).Failures {
				j.Failures = append(j.Failures, archive.Failure{Attempt: f.Attempt, At: f.At, Error: f.Error})
			}
			if hasPayload {
				j.Payload = nonNil(j.Payload)
			}
			return nil
		})
}

func (e *exporter) dedups() error {
	var d archive.Dedup
	return e.each(`SELECT queue, dedup_id, id, expires_at FROM kiln.job_dedups WHERE tenant = $1 ORDER BY queue, dedup_id`,
		&d, []any{&d.Queue, &d.DedupID, &d.Job, &d.ExpiresAt}, nil)
}

func (e *exporter) credentials() error {
	var c archive.Credential
	return e.each(`
		SELECT kind, hash, id, subject, label, data, idle, created_at, used_at, expires_at, ends_at FROM kiln.credentials WHERE tenant = $1 ORDER BY kind, hash`,
		&c, []any{&c.Kind, &c.SHA256, &c.ID, &c.Subject, &c.Label, &c.Data, (*int64)(&c.Idle), &c.CreatedAt, &c.UsedAt, &c.ExpiresAt, &c.EndsAt}, nil)
}

// budgets leaves out the hosts' own about the tenant, which refill in a second.
func (e *exporter) budgets() error {
	var b archive.Budget
	var state []byte
	return e.each(`SELECT policy, subject, full_at, state FROM kiln.budgets WHERE tenant = $1 AND NOT host ORDER BY host, policy, subject`,
		&b, []any{&b.Policy, &b.Subject, &b.FullAt, &state}, func() error {
			b.Spent = nil
			for entry := range slices.Chunk(state, spendingBytes) {
				at, amount := binary.BigEndian.Uint64(entry), binary.BigEndian.Uint64(entry[8:])
				b.Spent = append(b.Spent, archive.Spending{At: time.UnixMicro(int64(at)).UTC(), Amount: math.Float64frombits(amount)})
			}
			return nil
		})
}

func (e *exporter) schedules() error {
	var s archive.Schedule
	var encoded []byte
	return e.rows(`SELECT name, plugin, paused, next_at, last_at, expires_at, spec, payload FROM kiln.schedules WHERE tenant = $1 ORDER BY name`, []any{e.tenant},
		[]any{&s.Name, &s.Plugin, &s.Paused, &s.NextAt, &s.LastAt, &s.ExpiresAt, &encoded, &s.Payload}, func() error {
			var spec driver.ScheduleSpec
			if json.Unmarshal(encoded, &spec) != nil {
				return e.out.Note("Schedule %q is left out, because it is damaged. Set it again.", s.Name)
			}
			s.Cron, s.Zone, s.At, s.OnOutage, s.Queue, s.Kind = spec.Cron, spec.Zone, spec.At, spec.OnOutage, spec.Queue, spec.Kind
			s.Metadata, s.Priority, s.MaxAttempts = spec.Metadata, priorities[spec.Priority], spec.MaxAttempts
			return e.out.Write(&s)
		})
}

func (e *exporter) logs() error {
	var l archive.Log
	return e.each(`SELECT entry FROM kiln.logs WHERE tenant = $1 ORDER BY number`, &l, []any{(*[]byte)(&l.Entry)}, nil)
}

func (e *exporter) usage() error {
	var u archive.Usage
	return e.each(`SELECT hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes FROM kiln.usage WHERE tenant = $1 ORDER BY hour, plugin`,
		&u, []any{&u.Hour, &u.Plugin, &u.Calls, &u.Failures, (*int64)(&u.CPU), (*int64)(&u.Compile), &u.EgressBytes, &u.StoredBytes}, nil)
}

// audit leaves out the entries of earlier tenants of the name.
func (e *exporter) audit() error {
	var at time.Time
	var encoded []byte
	return e.rows(`SELECT at, entry FROM kiln.audit WHERE tenant = $1 AND incarnation = $2 ORDER BY number`,
		[]any{e.tenant, e.Control.Roster.Incarnation(e.tenant)}, []any{&at, &encoded}, func() error {
			var a archive.Audit
			if err := json.Unmarshal(encoded, &a); err != nil {
				return err
			}
			a.At, a.Tenant = at, ""
			return e.out.Write(&a)
		})
}
