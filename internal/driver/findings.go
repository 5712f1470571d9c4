package driver

import (
	"fmt"

	"github.com/kilnhost/kiln/tenants"
)

// Findings gathers what the doctor's checks see.
type Findings []tenants.Finding

// Pass notes that a check found nothing wrong.
func (f *Findings) Pass(check, format string, args ...any) {
	f.add(tenants.SeverityOK, check, "", format, args)
}

// Warn notes something that is slow, at risk, or waits for a person.
func (f *Findings) Warn(check, fix, format string, args ...any) {
	f.add(tenants.SeverityWarning, check, fix, format, args)
}

// Fail notes something that does not work.
func (f *Findings) Fail(check, fix, format string, args ...any) {
	f.add(tenants.SeverityFailure, check, fix, format, args)
}

func (f *Findings) add(severity tenants.Severity, check, fix, format string, args []any) {
	*f = append(*f, tenants.Finding{Check: check, Severity: severity, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// Schema judges a store's schema version, and reports whether this Kiln can read the store as it is.
func (f *Findings) Schema(stored, known int64) bool {
	switch {
	case stored > known:
		f.Fail("schema", "Upgrade Kiln on this machine.", "The schema has version %d, newer than the %d that this Kiln knows.", stored, known)
	case stored == 0:
		f.Warn("schema", "If this is the right store, start a host, which makes the schema.", "No host has used this store.")
	case stored < known:
		f.Warn("schema", "Back the store up and start a host, which migrates it.", "The schema has version %d, and this Kiln needs %d, so tenants were not checked.", stored, known)
	default:
		f.Pass("schema", "The schema has version %d.", stored)
	}
	return stored == known
}
