// Package plugins describes guest programs: the manifest (kiln.toml), uploads, versions and logs.
package plugins

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// ManifestName is the manifest's file name, in a plugin's folder and in an upload.
const ManifestName = "kiln.toml"

// What a manifest gets where it is silent.
const (
	DefaultMemory  Size = 128 << 20
	DefaultTimeout      = 30 * time.Second
	DefaultLease        = 30 * time.Second
)

// Manifest is a parsed kiln.toml. [ParseManifest] fills in the defaults.
type Manifest struct {
	Name string `toml:"name" json:"name"`
	// Module is the WebAssembly file, relative to the manifest.
	Module string `toml:"module" json:"module"`
	// Build is a shell command that the CLI runs before an upload. A host never runs it.
	Build string `toml:"build" json:"build,omitempty"`
	// Grants names the primitives that the plugin may use. Nil grants all, and an empty list none.
	Grants []string `toml:"grants" json:"grants,omitzero"`
	// AllowHosts names where the plugin may send HTTP requests: hosts, "*.example.com" or "*".
	AllowHosts []string `toml:"allow_hosts" json:"allow_hosts,omitempty"`
	// Reuse skips the reset between calls, so that an instance keeps its memory.
	Reuse  bool    `toml:"reuse" json:"reuse,omitempty"`
	Limits Limits  `toml:"limits" json:"limits"`
	HTTP   []Route `toml:"http" json:"http,omitempty"`
	Jobs   []Job   `toml:"job" json:"job,omitempty"`

	Schedules     []Schedule     `toml:"schedule" json:"schedule,omitempty"`
	Streams       []Stream       `toml:"stream" json:"stream,omitempty"`
	Subscriptions []Subscription `toml:"subscribe" json:"subscribe,omitempty"`

	jobIndex, topicIndex index[string]
	streamIndex          index[stream.GroupName]
}

// Limits bound each call.
type Limits struct {
	Memory  Size          `toml:"memory" json:"memory"`
	Timeout wire.Duration `toml:"timeout" json:"timeout"`
}

// Job makes the plugin the consumer of a queue. Zero values leave the queue's defaults in force.
type Job struct {
	Queue string `toml:"queue" json:"queue"`
	// Concurrency bounds the queue's running jobs across all hosts.
	Concurrency int           `toml:"concurrency" json:"concurrency,omitempty"`
	MaxAttempts int           `toml:"max_attempts" json:"max_attempts,omitempty"`
	Lease       wire.Duration `toml:"lease" json:"lease"`
	Backoff     Backoff       `toml:"backoff" json:"backoff,omitzero"`
	// Timeout replaces the plugin's timeout for this queue.
	Timeout wire.Duration `toml:"timeout" json:"timeout"`
	// OnDead names a queue that gets a notice of each job that dies or is cancelled.
	OnDead string `toml:"on_dead" json:"on_dead,omitempty"`
	// Rate bounds the jobs that start each second, across all hosts.
	Rate float64 `toml:"rate" json:"rate,omitempty"`
	// Atomic commits a call's writes together with its job's acknowledgement.
	Atomic bool `toml:"atomic" json:"atomic,omitempty"`
}

// Backoff is the wait before a retry: Initial, doubling up to Max.
type Backoff struct {
	Initial wire.Duration `toml:"initial" json:"initial,omitempty"`
	Max     wire.Duration `toml:"max" json:"max,omitempty"`
}

// Size is a number of bytes, written as "128MiB" or "1GB".
type Size int64

func (s Size) String() string {
	for _, unit := range []struct {
		name string
		size Size
	}{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}} {
		if s != 0 && s%unit.size == 0 {
			return fmt.Sprintf("%d%s", s/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%dB", int64(s))
}

// MarshalText implements [encoding.TextMarshaler].
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size: write a number and a unit, such as \"64MiB\"", text)
	}
	*s = Size(n)
	return nil
}
