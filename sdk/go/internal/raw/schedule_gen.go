// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// ScheduleOutagePolicy is schedule.outage-policy.
//
// What becomes of occurrences that an outage has made over a minute late.
type ScheduleOutagePolicy uint8

const (
	// The latest runs.
	ScheduleOutagePolicyRunOnce ScheduleOutagePolicy = 0
	// They are dropped.
	ScheduleOutagePolicySkip ScheduleOutagePolicy = 1
	// The newest 100 at most run, oldest first.
	ScheduleOutagePolicyCatchUp ScheduleOutagePolicy = 2
)

// ScheduleOutagePolicyNames holds the WIT name of each case.
var ScheduleOutagePolicyNames = []string{"run-once", "skip", "catch-up"}

// ScheduleDefinition is schedule.definition.
//
// It has either `cron` or `at`.
type ScheduleDefinition struct {
	// Up to 128 bytes.
	Name string
	// Five fields, or six with seconds first, or a shorthand such as "@daily" or "@every 90s".
	Cron string
	// The IANA time zone of `cron`. UTC unless given.
	Zone string
	// The instant of a one-off.
	At       Option[time.Time]
	OnOutage ScheduleOutagePolicy
	Queue    string
	// Up to 64 KiB.
	Payload     []byte
	Kind        string
	Metadata    []TypesPair
	Priority    QueuePriority
	MaxAttempts int32
}

func (v *ScheduleDefinition) load(g *frame, at uint32) {
	v.Name = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Cron = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Zone = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.At.Some = g.Case(g.Load(at+24, 1), 2) == 1
	if v.At.Some {
		v.At.Value = time.UnixMicro(int64(g.Load(at+32, 8))).UTC()
	}
	v.OnOutage = ScheduleOutagePolicy(g.Case(g.Load(at+40, 1), 3))
	v.Queue = g.LiftString(g.Load(at+44, 4), g.Load(at+48, 4))
	v.Payload = g.LiftBytes(g.Load(at+52, 4), g.Load(at+56, 4))
	v.Kind = g.LiftString(g.Load(at+60, 4), g.Load(at+64, 4))
	v.Metadata = LiftList(g, g.Load(at+68, 4), g.Load(at+72, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
	v.Priority = QueuePriority(g.Case(g.Load(at+76, 1), 3))
	v.MaxAttempts = int32(g.Load(at+80, 4))
}

func (v *ScheduleDefinition) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Name)))
	g.Store(at+8, 8, Span(g.LowerString(v.Cron)))
	g.Store(at+16, 8, Span(g.LowerString(v.Zone)))
	g.Store(at+24, 1, Bit(v.At.Some))
	if v.At.Some {
		g.Store(at+32, 8, uint64(v.At.Value.UnixMicro()))
	}
	g.Store(at+40, 1, uint64(v.OnOutage))
	g.Store(at+44, 8, Span(g.LowerString(v.Queue)))
	g.Store(at+52, 8, Span(g.LowerBytes(v.Payload)))
	g.Store(at+60, 8, Span(g.LowerString(v.Kind)))
	g.Store(at+68, 8, Span(LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})))
	g.Store(at+76, 1, uint64(v.Priority))
	g.Store(at+80, 4, uint64(uint32(v.MaxAttempts)))
}

// ScheduleInfo is schedule.info.
type ScheduleInfo struct {
	Definition ScheduleDefinition
	// The plugin whose manifest declares the schedule, or empty.
	Plugin string
	Paused bool
	// None after the last occurrence.
	NextAt Option[time.Time]
	// The newest occurrence that became a job, and that job's id.
	LastAt  Option[time.Time]
	LastJob string
	// How often in a row the next occurrence could not be enqueued, and why.
	Failures int32
	Error    string
}

func (v *ScheduleInfo) load(g *frame, at uint32) {
	v.Definition.load(g, at)
	v.Plugin = g.LiftString(g.Load(at+88, 4), g.Load(at+92, 4))
	v.Paused = uint32(g.Load(at+96, 1)) != 0
	v.NextAt.Some = g.Case(g.Load(at+104, 1), 2) == 1
	if v.NextAt.Some {
		v.NextAt.Value = time.UnixMicro(int64(g.Load(at+112, 8))).UTC()
	}
	v.LastAt.Some = g.Case(g.Load(at+120, 1), 2) == 1
	if v.LastAt.Some {
		v.LastAt.Value = time.UnixMicro(int64(g.Load(at+128, 8))).UTC()
	}
	v.LastJob = g.LiftString(g.Load(at+136, 4), g.Load(at+140, 4))
	v.Failures = int32(g.Load(at+144, 4))
	v.Error = g.LiftString(g.Load(at+148, 4), g.Load(at+152, 4))
}

// SchedulePage is schedule.page.
type SchedulePage struct {
	// Without their payloads.
	Schedules []ScheduleInfo
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *SchedulePage) load(g *frame, at uint32) {
	v.Schedules = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 160, 8, func(g *frame, at uint32, v *ScheduleInfo) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

//go:wasmimport kiln:host/schedule@1.0.0 set
func importScheduleSet(p0 uint32, p1 uint32)

// ScheduleSet calls schedule.set.
//
// Makes or replaces a schedule. Unless its times change it keeps its place. One that a manifest
// declares is `precondition`.
func ScheduleSet(definition ScheduleDefinition) (ScheduleInfo, error) {
	var result Result[ScheduleInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	at = g.Alloc(88, 8)
	flat[0] = uint64(at)
	definition.store(g, at)
	at = g.Alloc(168, 8)
	flat[1] = uint64(at)
	importScheduleSet(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 status
func importScheduleStatus(p0 uint32, p1 uint32, p2 uint32)

// ScheduleStatus calls schedule.status.
//
// Inspects a schedule. One that does not exist is `not-found`.
func ScheduleStatus(name string) (ScheduleInfo, error) {
	var result Result[ScheduleInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(168, 8)
	flat[2] = uint64(at)
	importScheduleStatus(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 list
func importScheduleList(p0 uint32, p1 uint32, p2 uint32, p3 uint32)

// ScheduleList calls schedule.list.
//
// Lists schedules in the order of their names' bytes. A limit of 0 is 100.
func ScheduleList(cursor string, limit int32) (SchedulePage, error) {
	var result Result[SchedulePage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(cursor)
	flat[2] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importScheduleList(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 pause
func importSchedulePause(p0 uint32, p1 uint32, p2 uint32)

// SchedulePause calls schedule.pause.
func SchedulePause(name string) (ScheduleInfo, error) {
	var result Result[ScheduleInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(168, 8)
	flat[2] = uint64(at)
	importSchedulePause(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 resume
func importScheduleResume(p0 uint32, p1 uint32, p2 uint32)

// ScheduleResume calls schedule.resume.
//
// Goes on with the next occurrence after now.
func ScheduleResume(name string) (ScheduleInfo, error) {
	var result Result[ScheduleInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(168, 8)
	flat[2] = uint64(at)
	importScheduleResume(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 run
func importScheduleRun(p0 uint32, p1 uint32, p2 uint32)

// ScheduleRun calls schedule.run.
//
// Enqueues the schedule's job now, and returns its id.
func ScheduleRun(name string) (string, error) {
	var result Result[string, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importScheduleRun(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/schedule@1.0.0 delete
func importScheduleDelete(p0 uint32, p1 uint32, p2 uint32)

// ScheduleDelete calls schedule.delete.
//
// Removes a schedule, and returns whether it was there. One that a manifest declares is
// `precondition`.
func ScheduleDelete(name string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importScheduleDelete(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}
