package tenants

import (
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// MaxWeight bounds a tenant's weight.
const MaxWeight = 1000

// Settings are what the operator decides about a tenant. Every host follows a change within a second.
type Settings struct {
	Weight int    `json:"weight" doc:"Its share of busy hosts, relative to the other tenants'. From 1 to 1,000."`
	Quota  Quota  `json:"quota"`
	Policy Policy `json:"policy"`
	// Domains maps a host name to the plugin that answers there.
	Domains map[string]string `json:"domains,omitempty" doc:"Custom host names, each with the plugin that answers there."`
}

// Quota bounds what a tenant may use. A zero is no limit.
type Quota struct {
	RequestsPerSecond int64         `json:"requests_per_second" doc:"HTTP requests to its plugins, across all hosts."`
	JobsPerSecond     int64         `json:"jobs_per_second" doc:"Job starts, across all hosts."`
	ConcurrentCalls   int64         `json:"concurrent_calls" doc:"Calls under way on one host."`
	CPUPerCall        wire.Duration `json:"cpu_per_call" doc:"How long one call may compute."`
	CPUPerHour        wire.Duration `json:"cpu_per_hour" doc:"How long all its calls may compute in one hour of the clock, across all hosts."`
	MemoryBytes       int64         `json:"memory_bytes" doc:"The most memory that a manifest may ask for."`
	Timeout           wire.Duration `json:"timeout" doc:"The longest timeout that a manifest may ask for."`
	HostCallsPerCall  int64         `json:"host_calls_per_call" doc:"How many host functions one call may use."`
	QueueDepth        int64         `json:"queue_depth" doc:"Jobs that have not finished, in all its queues."`
	Queues            int64         `json:"queues" doc:"Queues that have an unfinished or dead job, a policy, a plugin or a pause."`
	StreamPartitions  int64         `json:"stream_partitions" doc:"Partitions, in all its streams. An ack-stream has one."`
	StoredBytes       int64         `json:"stored_bytes" doc:"All its data and plugins, wherever they are kept, with 128 bytes for each row."`
	LogBytesPerSecond int64         `json:"log_bytes_per_second" doc:"What its guests may log on one host."`
	Plugins           int64         `json:"plugins"`
	CompilePerHour    wire.Duration `json:"compile_per_hour" doc:"How long its uploads may take to compile in one hour of the clock."`
}

// Policy caps what a tenant's manifests may ask for.
type Policy struct {
	Grants       []string `json:"grants" doc:"The primitives that its plugins may use. \"*\" is all."`
	AllowHosts   []string `json:"allow_hosts" doc:"Where its plugins may send HTTP requests: names, \"*.example.com\" or \"*\"."`
	AllowPrivate []string `json:"allow_private" doc:"Networks, in CIDR form, that are exempt from the refusal of loopback, private and link-local addresses."`
	Extensions   []string `json:"extensions" doc:"The native extensions that its plugins may call."`
}

// DefaultSettings are a new tenant's.
func DefaultSettings() Settings {
	return Settings{
		Weight: 1,
		Quota: Quota{
			RequestsPerSecond: 2000, JobsPerSecond: 5000, ConcurrentCalls: 256, CPUPerCall: wire.Duration(5 * time.Minute),
			CPUPerHour: wire.Duration(4 * time.Hour), MemoryBytes: 512 << 20, Timeout: wire.Duration(time.Hour), HostCallsPerCall: 100_000,
			QueueDepth: 1_000_000, Queues: 10_000, StreamPartitions: 1000, StoredBytes: 10 << 30,
			LogBytesPerSecond: 1 << 20, Plugins: 100, CompilePerHour: wire.Duration(20 * time.Minute),
		},
		Policy: Policy{Grants: []string{"*"}, AllowHosts: []string{"*"}, AllowPrivate: []string{}, Extensions: []string{}},
	}
}

var hostName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// Check refuses settings that no host could follow.
func (s Settings) Check() error {
	if s.Weight < 1 || s.Weight > MaxWeight {
		return fault.New(fault.Invalid, "weight is %d; it must be from 1 to %d", s.Weight, MaxWeight)
	}
	for field, value := range reflect.ValueOf(s.Quota).Fields() {
		if value.Int() < 0 {
			return fault.New(fault.Invalid, "quota.%s is negative; 0 is no limit", field.Tag.Get("json"))
		}
	}
	for domain, plugin := range s.Domains {
		if !hostName.MatchString(domain) || len(domain) > 253 || strings.HasSuffix(domain, ".localhost") {
			return fault.New(fault.Invalid, "domain %.80q is not a lowercase host name, without a port, such as app.example.com", domain)
		}
		if err := CheckName("plugin", plugin); err != nil {
			return err
		}
	}
	return s.Policy.check()
}
