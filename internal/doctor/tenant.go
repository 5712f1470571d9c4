package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// maxFindings bounds what one check says of one tenant.
	maxFindings = 20
	listPage    = 1000
)

// patient is a tenant under examination. Its findings name no server, file or other tenant.
type patient struct {
	*visit
	tenant string
	// check is the one that is running, and found counts its findings.
	check string
	found int
	// consumed has the queues that a plugin handles.
	consumed map[string]bool
}

func (v *visit) examineTenant(ctx context.Context, tenant tenants.Tenant) {
	p := &patient{visit: v, tenant: tenant.Name, check: "tenant", consumed: map[string]bool{}}
	if tenant.State == tenants.Suspended {
		p.warn("", "`kiln tenant resume "+tenant.Name+"`", "The tenant is suspended, so none of its code runs.")
	}
	if tenant.State != tenants.Active {
		return
	}
	p.run(ctx, "plugins", p.plugins)
	p.run(ctx, "queues", p.queues)
	p.run(ctx, "schedules", p.schedules)
	p.run(ctx, "streams", p.streams)
	p.run(ctx, "blobs", p.blobs)
	p.run(ctx, "outbox", p.outboxes)
	if v.Host != nil {
		p.run(ctx, "secrets", p.secrets)
	}
}

func (p *patient) run(ctx context.Context, name string, check func(context.Context) error) {
	ctx, cancel := context.WithTimeout(driver.WithTenant(ctx, p.tenant), checkTimeout)
	defer cancel()
	p.check, p.found = name, 0
	err := check(ctx)
	more := p.found - maxFindings
	p.found = 0
	if more > 0 {
		p.warn("", "Deal with those above, and run the doctor again.", "There are %d more findings of this check.", more)
	}
	if err != nil {
		p.warn("", "Run the doctor again. If this lasts, the operator's `kiln doctor` shows the store's state.", "The check could not finish: %s", fault.From(err).Message)
	}
}

func (p *patient) warn(subject, fix, format string, args ...any) {
	p.note(tenants.SeverityWarning, subject, fix, fmt.Sprintf(format, args...))
}

func (p *patient) fail(subject, fix, format string, args ...any) {
	p.note(tenants.SeverityFailure, subject, fix, fmt.Sprintf(format, args...))
}

func (p *patient) note(severity tenants.Severity, subject, fix, message string) {
	if p.found++; p.found <= maxFindings {
		p.Findings = append(p.Findings, tenants.Finding{Check: p.check, Severity: severity, Tenant: p.tenant, Subject: subject, Message: message, Fix: fix})
	}
}

var plainWord = regexp.MustCompile(`^[\w./:@-]+$`)

// command spells out a command for the tenant. A name in it stays one word when it is pasted into a shell.
func (p *patient) command(verb string, names ...string) string {
	words := []string{"kiln --tenant", p.tenant, verb}
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		words = append(words, "--")
	}
	for _, name := range names {
		if !plainWord.MatchString(name) {
			name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
		}
		words = append(words, name)
	}
	return "`" + strings.Join(words, " ") + "`"
}

// plugins learns of every consumer before it loads any code, which may use up its time.
func (p *patient) plugins(ctx context.Context) error {
	plane := control.New(p.store)
	var serving []plugins.Version
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := plane.Plugins(ctx, p.tenant, cursor)
		if err != nil {
			return err
		}
		for _, plugin := range page.Plugins {
			for _, number := range []int{plugin.ActiveVersion, plugin.CanaryVersion} {
				if number == 0 {
					continue
				}
				version, err := plane.Version(ctx, p.tenant, plugin.Name, number)
				if err != nil {
					return err
				}
				for _, job := range version.Manifest.Jobs {
					p.consumed[job.Queue] = true
				}
				serving = append(serving, version)
			}
		}
		cursor = page.Cursor
	}
	for _, version := range serving {
		var err error
		if p.Host != nil {
			err = p.Host.Load(ctx, p.tenant, version.Plugin, version.Number)
		} else {
			_, err = plane.File(ctx, p.tenant, version.Code())
		}
		if ctx.Err() != nil || errors.Is(err, fault.Unavailable) {
			return err
		} else if err != nil {
			p.fail(version.Plugin, "Correct the cause and deploy it again, or "+p.command("plugin rollback", version.Plugin)+".",
				"Version %d of plugin %q cannot load: %.500s", version.Number, version.Plugin, fault.From(err).Message)
		}
	}
	return nil
}

func (p *patient) queues(ctx context.Context) error {
	for after := ""; ; {
		queues, err := p.store.ListQueues(ctx, p.tenant, after, listPage)
		if err != nil || len(queues) == 0 {
			return err
		}
		for _, q := range queues {
			after = q.Queue
			counts, err := p.store.CountJobs(ctx, driver.QueueName{Tenant: p.tenant, Queue: q.Queue})
			if err != nil {
				return err
			}
			waiting := fmt.Sprintf("%d ready, the oldest for %s", counts.Jobs[driver.Ready], counts.OldestAge.Round(time.Second))
			switch {
			case counts.Jobs[driver.Ready] == 0 || counts.OldestAge < p.patience:
			case q.Paused:
				p.warn(q.Queue, p.command("queue resume", q.Queue), "Queue %q is paused, and jobs wait: %s.", q.Queue, waiting)
			case p.consumed[q.Queue]:
				p.warn(q.Queue, "Check that a host is running. Then raise the queue's concurrency or the tenant's quota, or add hosts.",
					"Queue %q is behind: %s.", q.Queue, waiting)
			case counts.Jobs[driver.Leased] == 0:
				p.warn(q.Queue, "Deploy a plugin with a [[job]] for the queue, or start the program that dequeues from it.",
					"Queue %q has no consumer, and jobs wait: %s.", q.Queue, waiting)
			}
		}
	}
}

func (p *patient) schedules(ctx context.Context) error {
	backlog, err := p.store.ScheduleBacklog(ctx, p.tenant)
	if err != nil {
		return err
	}
	if lag := backlog.Now.Sub(backlog.Oldest); backlog.Due > 0 && lag >= p.patience {
		looked := "No host has looked for due schedules yet."
		if !backlog.LastTick.IsZero() {
			looked = fmt.Sprintf("A host last looked %s ago.", backlog.Now.Sub(backlog.LastTick).Round(time.Second))
		}
		p.fail("", "Check that a host is running, and look in its log for \"cannot fire schedules\".",
			"The scheduler is %s behind, with %d due. %s", lag.Round(time.Second), backlog.Due, looked)
	}
	failing, err := p.store.ListSchedules(ctx, p.tenant, "", listPage, true)
	for _, s := range failing {
		p.fail(s.Name, "Set the schedule again, or "+p.command("schedule delete", s.Name)+".", "Schedule %q cannot fire: %.500s", s.Name, s.Error)
	}
	return err
}

func (p *patient) streams(ctx context.Context) error {
	configured := map[string]bool{driver.InStore: true, driver.InRedis: p.Config.Streams.Redis != "", driver.InKafka: len(p.Config.Streams.Kafka.Brokers) > 0}
	for from := (driver.Key{Tenant: p.tenant}); ; {
		streams, err := p.store.ListStreams(ctx, from, listPage)
		if err != nil || len(streams) == 0 {
			return err
		}
		for _, s := range streams {
			if from.Name = s.Name + "\x01"; s.Tenant != p.tenant {
				return nil
			}
			if !configured[s.Backend] {
				p.fail(s.Name, "The operator must give every host --"+s.Backend+".", "Stream %q is kept in %s, which is not configured.", s.Name, s.Backend)
			}
			groups, _, err := p.store.ListGroups(ctx, &s, "", listPage)
			if err != nil {
				return err
			}
			for _, group := range groups {
				for partition, place := range group.Places {
					if place.Paused != "" {
						p.warn(s.Name, "Correct the cause, then "+p.command(fmt.Sprint("stream resume --partition ", partition), s.Name, group.Name)+".",
							"Partition %d of stream %q is paused for group %q: %.500s", partition, s.Name, group.Name, place.Paused)
					}
				}
			}
		}
	}
}

// blobs reads a byte from each place that the first objects are in, which shows a lost mount or a changed bucket.
func (p *patient) blobs(ctx context.Context) error {
	objects, err := p.store.ListObjects(ctx, p.tenant, driver.KeyRange{To: "\U0010FFFF", Limit: 100})
	tried := map[string]bool{}
	for _, listed := range objects {
		object, err := p.store.ReadObject(ctx, driver.Key{Tenant: p.tenant, Name: listed.Key})
		if err != nil {
			return err
		}
		if object == nil || object.Size == 0 || tried[object.Place] {
			continue
		}
		tried[object.Place] = true
		bytes, err := p.place(ctx, object.Place)
		if err == nil {
			_, err = readContent(ctx, bytes, object.Content, 1)
		}
		if err != nil {
			p.fail(object.Key, "The operator must give every host the --blobs with which the object was written, or restore its bytes.",
				"Object %.200q cannot be read: %s", object.Key, fault.From(err).Message)
		}
	}
	return err
}

// secrets finds a store that was restored without its key, or a host that missed a rotation.
func (p *patient) secrets(ctx context.Context) error {
	group := driver.SettingGroup{Tenant: p.tenant, Kind: driver.SecretSetting}
	for scan := (driver.KeyRange{To: "\U0010FFFF", Limit: 100}); ; {
		secrets, err := p.store.ScanSettings(ctx, group, scan)
		for _, secret := range secrets {
			if scan.After = secret.Name; !p.Host.HasKey(secret.KeyID) {
				p.fail(secret.Name, "Have the operator give every host that key, or "+p.command("secret set", secret.Name)+" again.",
					"Secret %q is sealed by key %s, which this host lacks.", secret.Name, secret.KeyID)
			}
		}
		if err != nil || len(secrets) < scan.Limit {
			return err
		}
	}
}
