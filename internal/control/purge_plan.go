package control

// Purged names rows that go with their tenant. Where is SQL that both stores understand, in which $1 is
// the tenant and $2 its driver.HostSpace.
type Purged struct {
	Table, Where string
	// Large rows hold megabytes, so a transaction takes few.
	Large bool
}

// Batch returns how many rows one transaction takes.
func (p Purged) Batch(limit int) int {
	if p.Large {
		return min(limit, 8)
	}
	return limit
}

const own = `tenant IN ($1, $2)`

// The rows that lead to bytes outside the store, and that a purge leaves for the sweep of contents.
var (
	OpenUploads  = Purged{Table: "blob_loose", Where: own + ` AND NOT condemned`}
	OutsideBlobs = Purged{Table: "blobs", Where: own + ` AND place <> 'store'`}
)

// PurgedRows lists what [PurgeStore.PurgeSweeps] delete outright, in order. The name of a table in
// Where starts with "kiln.".
func PurgedRows() []Purged {
	// A stream's records have no index by tenant.
	const deletedStreams = `stream IN (SELECT stream FROM kiln.stream_heads WHERE deleted AND ` + own + `)`
	return []Purged{
		{Table: "tokens", Where: own},
		{Table: "credentials", Where: own},
		{Table: "settings", Where: own},
		{Table: "schedules", Where: own},
		// SQLite has one index for each half.
		{Table: "live_jobs", Where: own + ` AND lease_until IS NULL`},
		{Table: "live_jobs", Where: own + ` AND lease_until IS NOT NULL`},
		{Table: "finished_jobs", Where: own},
		{Table: "jobs", Where: own},
		{Table: "job_tallies", Where: own},
		{Table: "job_dedups", Where: own},
		{Table: "queues", Where: own},
		{Table: "consumers", Where: own},
		{Table: "kv", Where: own},
		{Table: "turns", Where: own},
		{Table: "budgets", Where: own},
		{Table: "blobs", Where: own + ` AND place = 'store'`},
		{Table: "blob_chunks", Where: own, Large: true},
		{Table: "stream_records", Where: deletedStreams},
		{Table: "stream_heads", Where: `deleted AND ` + own + `
			AND NOT EXISTS (SELECT 1 FROM kiln.stream_records r WHERE r.stream = stream_heads.stream)`},
		{Table: "files", Where: own, Large: true},
		{Table: "logs", Where: own},
		{Table: "log_heads", Where: own},
		// An import keeps these under the other name until its last commit.
		{Table: "usage", Where: `tenant = $2`},
		{Table: "audit", Where: `tenant = $2`},
		{Table: "activity", Where: own},
	}
}
