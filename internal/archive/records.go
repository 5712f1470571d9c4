package archive

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// kinds has every record by its name in an archive. The names and the records' JSON are the format, which
// docs/backup.md describes: any change to them needs a new [Version].
var kinds = map[string]any{
	"tenant": Tenant{}, "settings": Settings{}, "note": Note{}, "bytes": Bytes{}, "failed": failed{}, "end": end{},
	"token": Token{}, "config": Config{}, "flag": Flag{}, "secret": Secret{},
	"file": File{}, "plugin": Plugin{}, "version": PluginVersion{},
	"key": Key{}, "inbox": Inbox{}, "queue": Queue{}, "job": Job{}, "dedup": Dedup{},
	"credential": Credential{}, "budget": Budget{}, "schedule": Schedule{}, "blob": Blob{},
	"stream": Stream{}, "partition": Partition{}, "record": Record{}, "group": Group{}, "pending": Pending{},
	"log": Log{}, "usage": Usage{}, "audit": Audit{},
	"database": Database{}, "table": Table{}, "row": Row{},
}

var names = func() map[reflect.Type]string {
	names := map[reflect.Type]string{}
	for name, record := range kinds {
		names[reflect.PointerTo(reflect.TypeOf(record))] = name
	}
	return names
}()

// Kind returns the name of the record that a pointer leads to.
func Kind(record any) string { return names[reflect.TypeOf(record)] }

// Tenant is the first record.
type Tenant struct {
	Name       string    `json:"name"`
	ExportedAt time.Time `json:"exported_at"`
	// Kiln is the version of the program that wrote the archive.
	Kiln string `json:"kiln"`
	// HasDatabase says that the archive ends with a [Database].
	HasDatabase bool `json:"has_database,omitempty"`
}

// Settings are as the API has them.
type Settings struct{ tenants.Settings }

// Note says what the export left out or changed.
type Note struct {
	Text string `json:"text"`
}

// Bytes is the next part of the file or blob before it.
type Bytes struct {
	Data []byte `json:"data"`
}

// failed ends an export that could not finish.
type failed struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// end is the last record.
type end struct {
	// SHA256 is of every byte before its line.
	SHA256 string `json:"sha256"`
}

// Token is a token of the API.
type Token struct {
	ID        string    `json:"id"`
	SHA256    []byte    `json:"sha256"`
	Name      string    `json:"name"`
	Role      string    `json:"role"`
	CreatedBy string    `json:"created_by,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Config is a config entry.
type Config struct {
	Name      string    `json:"name"`
	Value     []byte    `json:"value"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Flag has for its value a flag as the API has it, in JSON.
type Flag Config

// Secret has a value that is sealed for the archive's tenant, by the key that KeyID names.
type Secret struct {
	Config
	KeyID string `json:"key_id"`
}

// File is a file of some version. Its [Bytes] follow.
type File struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Plugin is a plugin's rollout. Its versions follow.
type Plugin struct {
	Name          string    `json:"name"`
	Latest        int       `json:"latest"`
	Active        int       `json:"active,omitempty"`
	Previous      int       `json:"previous,omitempty"`
	Canary        int       `json:"canary,omitempty"`
	CanaryPercent int       `json:"canary_percent,omitempty"`
	UpdatedAt     time.Time `json:"updated_at"`
}

// PluginVersion is a version of the plugin before it.
type PluginVersion struct {
	Number    int       `json:"number"`
	CreatedAt time.Time `json:"created_at"`
	// Files has the SHA-256 of each by its name, kiln.toml among them.
	Files map[string]string `json:"files"`
}

// Key is an entry of KV.
type Key struct {
	Key       string    `json:"key"`
	Value     []byte    `json:"value"`
	Version   int64     `json:"version"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Inbox is a message that a consumer has handled.
type Inbox struct {
	Digest    string    `json:"digest"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Queue is a queue's settings. A zero is the default.
type Queue struct {
	Name           string        `json:"name"`
	Consumer       string        `json:"consumer,omitempty"`
	Paused         bool          `json:"paused,omitempty"`
	MaxAttempts    int           `json:"max_attempts,omitempty"`
	BackoffInitial wire.Duration `json:"backoff_initial,omitempty"`
	BackoffMax     wire.Duration `json:"backoff_max,omitempty"`
	Concurrency    int           `json:"concurrency,omitempty"`
	OnDead         string        `json:"on_dead,omitempty"`
}

// Job is a job in any state. Jobs are in the order in which they were enqueued.
type Job struct {
	Queue            string            `json:"queue"`
	ID               string            `json:"id"`
	Kind             string            `json:"kind,omitempty"`
	Priority         string            `json:"priority"`
	MaxAttempts      int               `json:"max_attempts,omitempty"`
	ConcurrencyKey   string            `json:"concurrency_key,omitempty"`
	ConcurrencyLimit int               `json:"concurrency_limit"`
	DedupID          string            `json:"dedup_id,omitempty"`
	EnqueuedAt       time.Time         `json:"enqueued_at"`
	Metadata         map[string]string `json:"metadata,omitempty"`
	Trace            map[string]string `json:"trace,omitempty"`
	// Payload is null once it is past its retention.
	Payload    []byte    `json:"payload"`
	Checkpoint []byte    `json:"checkpoint,omitzero"`
	Progress   string    `json:"progress,omitempty"`
	Attempts   int       `json:"attempts,omitempty"`
	Failures   []Failure `json:"failures,omitempty"`

	VisibleAt  time.Time `json:"visible_at,omitzero"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`
	// Outcome is succeeded, dead or cancelled, or empty for a job that has not finished.
	Outcome    string    `json:"outcome,omitempty"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	Result     []byte    `json:"result,omitzero"`
}

// Failure is a job's failed attempt.
type Failure struct {
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Error   string    `json:"error"`
}

// Dedup is a dedup id that a job holds.
type Dedup struct {
	Queue     string    `json:"queue"`
	DedupID   string    `json:"dedup_id"`
	Job       string    `json:"job"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Credential is a session, a key or a token of the tenant's own users.
type Credential struct {
	Kind      string        `json:"kind"`
	SHA256    []byte        `json:"sha256"`
	ID        string        `json:"id"`
	Subject   string        `json:"subject,omitempty"`
	Label     string        `json:"label,omitempty"`
	Data      []byte        `json:"data,omitempty"`
	Idle      wire.Duration `json:"idle,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
	UsedAt    time.Time     `json:"used_at,omitzero"`
	ExpiresAt time.Time     `json:"expires_at,omitzero"`
	EndsAt    time.Time     `json:"ends_at,omitzero"`
}

// Budget is what a subject has spent under a rate limit.
type Budget struct {
	Policy  string     `json:"policy"`
	Subject string     `json:"subject,omitempty"`
	FullAt  time.Time  `json:"full_at"`
	Spent   []Spending `json:"spent"`
}

// Spending is an amount that was owed at a time.
type Spending struct {
	At     time.Time `json:"at"`
	Amount float64   `json:"amount"`
}

// Schedule is a schedule with its state.
type Schedule struct {
	Name        string            `json:"name"`
	Plugin      string            `json:"plugin,omitempty"`
	Cron        string            `json:"cron,omitempty"`
	Zone        string            `json:"zone,omitempty"`
	At          time.Time         `json:"at,omitzero"`
	OnOutage    string            `json:"on_outage"`
	Queue       string            `json:"queue"`
	Kind        string            `json:"kind,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Priority    string            `json:"priority"`
	MaxAttempts int               `json:"max_attempts,omitempty"`
	Payload     []byte            `json:"payload,omitempty"`
	Paused      bool              `json:"paused,omitempty"`
	NextAt      time.Time         `json:"next_at,omitzero"`
	LastAt      time.Time         `json:"last_at,omitzero"`
	ExpiresAt   time.Time         `json:"expires_at,omitzero"`
}

// Blob is an object. Its [Bytes] follow.
type Blob struct {
	Key                string            `json:"key"`
	Size               int64             `json:"size"`
	SHA256             string            `json:"sha256,omitempty"`
	ModifiedAt         time.Time         `json:"modified_at"`
	ContentType        string            `json:"content_type,omitempty"`
	CacheControl       string            `json:"cache_control,omitempty"`
	ContentDisposition string            `json:"content_disposition,omitempty"`
	Metadata           map[string]string `json:"metadata,omitempty"`
}

// Stream is a definition. Each of its partitions follows, and then each of its groups.
type Stream struct {
	Name       string        `json:"name"`
	ID         int64         `json:"id,string"`
	Model      string        `json:"model"`
	Partitions int           `json:"partitions"`
	MaxAge     wire.Duration `json:"max_age,omitempty"`
	MaxBytes   int64         `json:"max_bytes,omitempty"`
	CreatedAt  time.Time     `json:"created_at"`
}

// Partition is the stream's next. Its records follow, and have the offsets from First on.
type Partition struct {
	First int64 `json:"first"`
}

// Record is a record of a stream.
type Record struct {
	Time    time.Time `json:"time"`
	EventID string    `json:"event_id,omitempty"`
	// MessageID is what inboxes know a record by that has no event id.
	MessageID string            `json:"message_id,omitempty"`
	Key       []byte            `json:"key,omitempty"`
	Payload   []byte            `json:"payload,omitempty"`
	Metadata  map[string]string `json:"metadata,omitempty"`
	Trace     map[string]string `json:"trace,omitempty"`
}

// Group is a consumer group. Its pending entries follow.
type Group struct {
	Name       string `json:"name"`
	Generation int64  `json:"generation,string"`
	// Start is the offset at which a group of an ack-stream began.
	Start  int64   `json:"start,omitempty"`
	Places []Place `json:"places"`
}

// Place is a group's state on one partition.
type Place struct {
	Next   int64  `json:"next"`
	Paused string `json:"paused,omitempty"`
	Lost   int64  `json:"lost,omitempty"`
}

// Pending is an entry that the group before it has had, and not acknowledged.
type Pending struct {
	Offset      int64     `json:"offset"`
	Consumer    string    `json:"consumer"`
	Deliveries  int       `json:"deliveries"`
	DeliveredAt time.Time `json:"delivered_at"`
}

// Log is an entry of the guests' log, as the API has it.
type Log struct {
	Entry json.RawMessage `json:"entry"`
}

// Usage is an hour's use by a plugin, or by the tenant as a whole.
type Usage struct {
	Hour        time.Time     `json:"hour"`
	Plugin      string        `json:"plugin,omitempty"`
	Calls       int64         `json:"calls,omitempty"`
	Failures    int64         `json:"failures,omitempty"`
	CPU         wire.Duration `json:"cpu,omitempty"`
	Compile     wire.Duration `json:"compile,omitempty"`
	EgressBytes int64         `json:"egress_bytes,omitempty"`
	StoredBytes int64         `json:"stored_bytes,omitempty"`
}

// Audit is an entry of the audit log, as the API has it.
type Audit struct{ tenants.AuditEntry }
