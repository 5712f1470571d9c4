// Package doctor finds what is wrong with a store, the other backends and each tenant, and says how to
// fix it. It works inside a host, or without one.
package doctor

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/postgres"
	"github.com/kilnhost/kiln/internal/sqlite"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	defaultPatience = time.Minute
	// pageTenants is how many tenants a page covers.
	pageTenants = 20
	// checkTimeout bounds one check, so that a backend that hangs is a finding.
	checkTimeout = 20 * time.Second
	// maxSkew is how far a host's clock may be from the store's.
	maxSkew = time.Second
)

// Doctor examines the backend that Config describes.
type Doctor struct {
	Config primitives.Config
	// Host is the one that the doctor is part of. Without it the doctor changes nothing, anywhere.
	Host *Host
}

// Host is what a doctor uses of a running host.
type Host struct {
	Store control.Store
	// SQLFolder has the tenants' SQLite files, or is empty.
	SQLFolder string
	// Load prepares a version's code, as its first call would.
	Load func(ctx context.Context, tenant, plugin string, version int) error
	// HasKey reports whether the host has a key of secrets.
	HasKey func(id string) bool
	// Stall returns how long the host has had jobs to do and finished none, and what it knows of why.
	Stall func() (length time.Duration, detail string)
}

// Examine returns a page of findings about everything. The first page has the hosts'.
func (d Doctor) Examine(ctx context.Context, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
	if request.Cursor != "" && tenants.CheckName("", request.Cursor) != nil {
		return tenants.Diagnosis{}, fault.New(fault.Invalid, "the cursor is not one that this list returned; start again without it")
	}
	v, err := d.begin(request)
	if err != nil {
		return tenants.Diagnosis{}, err
	}
	defer v.end()
	readable := true
	if request.Cursor == "" {
		readable = v.examineStore(ctx)
		v.examineBlobs(ctx)
		v.examineRemotes(ctx)
		v.examineWorker()
	}
	var cursor string
	if readable {
		if cursor, err = v.examineTenants(ctx, request.Cursor); err != nil {
			v.Fail("store", "Correct the cause, and run the doctor again.", "The tenants cannot be read: %s", explain(err))
		}
	}
	return tenants.Diagnosis{Findings: v.Findings, Cursor: cursor}, nil
}

// ExamineTenant returns what is wrong with one tenant, in words that the tenant may see.
func (d Doctor) ExamineTenant(ctx context.Context, name string, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
	v, err := d.begin(request)
	if err != nil {
		return tenants.Diagnosis{}, err
	}
	defer v.end()
	if err := v.openStore(ctx); err != nil {
		return tenants.Diagnosis{}, err
	}
	tenant, err := control.New(v.store).Find(ctx, name)
	if err == nil {
		v.examineTenant(ctx, tenant)
	}
	return tenants.Diagnosis{Findings: v.Findings}, err
}

// visit is one run of the checks.
type visit struct {
	Doctor
	driver.Findings
	patience time.Duration
	store    control.Store
	release  func()
	// places has the bytes of blobs that are outside the store.
	places map[string]driver.Bytes
}

func (d Doctor) begin(request tenants.DoctorRequest) (*visit, error) {
	if request.Patience < 0 {
		return nil, fault.New(fault.Invalid, "patience is %s; it cannot be negative", request.Patience)
	}
	return &visit{Doctor: d, Findings: driver.Findings{}, patience: cmp.Or(request.Patience.Std(), defaultPatience), release: func() {}}, nil
}

func (v *visit) end() { v.release() }

// examineWorker finds a host that has jobs to do and finishes none.
func (v *visit) examineWorker() {
	if v.Host == nil {
		return
	}
	if length, detail := v.Host.Stall(); length >= v.patience {
		v.Warn("jobs", "Remove the obstacle, or cancel the jobs that run. The host's log and `kiln queue stats` say more.",
			"This host has had jobs to do for %s, and has finished none: %s.", length.Round(time.Second), detail)
	}
}

// explain is for the operator, who may see an error's cause.
func explain(err error) string {
	f := fault.From(err)
	switch {
	case f.Cause == nil:
		return f.Message
	case f.Code == fault.Internal:
		return f.Cause.Error()
	}
	return f.Message + " (" + f.Cause.Error() + ")"
}

// examineStore reports whether tenants' rows can be read.
func (v *visit) examineStore(ctx context.Context) (readable bool) {
	var found driver.Findings
	switch scheme, path, _ := strings.Cut(v.Config.Store, ":"); {
	case scheme == "memory" && v.Host != nil:
		found.Warn("store", "For anything but tests, use --store sqlite:PATH or postgres://….", "The store is in memory, and is lost when the host stops.")
		readable = true
	case scheme == "sqlite" && path != "":
		found, readable = sqlite.Examine(ctx, path, v.Host != nil)
	case scheme == "postgres", scheme == "postgresql":
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		found, readable = postgres.Examine(ctx, postgres.Config{URL: v.Config.Store, ListenURL: v.Config.ListenURL}, v.patience)
	default:
		found.Fail("store", "Give --store sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE.", "That is not a store that can be examined.")
	}
	v.Findings = append(v.Findings, found...)
	if readable && v.openStore(ctx) == nil { // If it fails, reading the tenants says so.
		v.examineClock(ctx)
	}
	return readable
}

func (v *visit) openStore(ctx context.Context) error {
	var store control.Store
	var release func()
	var err error
	switch path, isFile := strings.CutPrefix(v.Config.Store, "sqlite:"); {
	case v.store != nil:
		return nil
	case v.Host != nil:
		store, release = v.Host.Store, v.release
	case isFile:
		store, release, err = sqlite.OpenReader(ctx, path)
	default:
		store, release, err = postgres.OpenReader(ctx, v.Config.Store)
	}
	if err == nil {
		v.store, v.release = store, release
	}
	return err
}

// examineClock counts only the skew that the round trip cannot account for.
func (v *visit) examineClock(ctx context.Context) {
	sent := time.Now()
	stored, err := v.store.Now(ctx)
	ahead, behind := sent.Sub(stored), time.Until(stored)
	const fix = "Synchronise this machine's clock and the store's, with NTP. Signed URLs and caches go by the one, and expiry by the other."
	switch {
	case err != nil:
		v.Fail("clock", "Correct the cause, and run the doctor again.", "The store's clock cannot be read: %s", explain(err))
	case ahead > maxSkew:
		v.Warn("clock", fix, "This machine's clock is %s ahead of the store's.", ahead.Round(100*time.Millisecond))
	case behind > maxSkew:
		v.Warn("clock", fix, "This machine's clock is %s behind the store's.", behind.Round(100*time.Millisecond))
	default:
		v.Pass("clock", "This machine's clock is within %s of the store's.", maxSkew)
	}
}

func (v *visit) examineTenants(ctx context.Context, from string) (cursor string, err error) {
	if err := v.openStore(ctx); err != nil {
		return "", err
	}
	rows, err := v.store.Tenants(ctx, from, pageTenants+1)
	if len(rows) > pageTenants {
		rows, cursor = rows[:pageTenants], rows[pageTenants].Name
	}
	for _, row := range rows {
		v.examineTenant(ctx, row.Tenant)
	}
	return cursor, err
}
