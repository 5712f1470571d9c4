package tenants

// Part names what an export or an import can go without.
type Part string

// The parts.
const (
	// PartSettings is the weight, quota, policy and domains.
	PartSettings Part = "settings"
	PartSecrets  Part = "secrets"
	// PartSQL is the tenant's own database, with its outbox.
	PartSQL Part = "sql"
)

// ExportOptions change what an archive holds.
type ExportOptions struct {
	Without []Part
}

// ImportOptions say what becomes of an archive. None is required.
type ImportOptions struct {
	// Name is the new tenant's. It defaults to the one in the archive.
	Name    string
	Without []Part
	// DatabaseURL is an empty PostgreSQL database, which is attached to the tenant and takes its tables.
	DatabaseURL string
	// SecretKeys open the archive's secrets if the host's own keys do not. The host does not keep them.
	SecretKeys string
	// Suspended leaves the tenant suspended.
	Suspended bool
}

// ArchiveReport is what an export wrote, or an import read.
type ArchiveReport struct {
	Name   string           `json:"name" doc:"The tenant's."`
	Counts map[string]int64 `json:"counts" doc:"How many records the archive has of each kind."`
	Notes  []string         `json:"notes" doc:"What was left out or changed, and what to do about it."`
}
