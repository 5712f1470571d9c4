// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"math"
)

//go:wasmimport kiln:host/telemetry@1.0.0 start-span
func importTelemetryStartSpan(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// TelemetryStartSpan calls telemetry.start-span.
//
// Starts a span under `parent`, or under the call if that is 0. Host functions appear under the newest
// span that is open. It returns 0 if the call is not traced or has had its 1,000 spans.
//
// A name and a key are cut at 128 bytes and a value at 1,024. A span keeps 32 attributes, of 4 KiB
// together.
func TelemetryStartSpan(name string, parent uint32, attrs []TypesPair) (uint32, error) {
	var result Result[uint32, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2] = uint64(parent)
	flat[3], flat[4] = LowerList(g, attrs, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importTelemetryStartSpan(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/telemetry@1.0.0 end-span
func importTelemetryEndSpan(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// TelemetryEndSpan calls telemetry.end-span.
//
// Adds attributes to a span and ends it, as failed if `failure` is not empty. It does nothing for 0, or
// for a span that has ended. A span that is left open ends with its call.
func TelemetryEndSpan(span uint32, attrs []TypesPair, failure string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0] = uint64(span)
	flat[1], flat[2] = LowerList(g, attrs, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	flat[3], flat[4] = g.LowerString(failure)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importTelemetryEndSpan(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/telemetry@1.0.0 count
func importTelemetryCount(p0 uint32, p1 uint32, p2 float64, p3 uint32, p4 uint32, p5 uint32)

// TelemetryCount calls telemetry.count.
//
// Adds to a counter. The amount is not negative.
//
// A metric's name is up to 64 of a-z, 0-9, "_" and ".", and begins with a letter. It has up to 8
// labels, whose keys are such names without ".", and whose values are up to 128 bytes. A new series
// fails with `limit` if the tenant has all that it may have.
func TelemetryCount(name string, amount float64, labels []TypesPair) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2] = math.Float64bits(amount)
	flat[3], flat[4] = LowerList(g, labels, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importTelemetryCount(uint32(flat[0]), uint32(flat[1]), math.Float64frombits(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/telemetry@1.0.0 gauge
func importTelemetryGauge(p0 uint32, p1 uint32, p2 float64, p3 uint32, p4 uint32, p5 uint32)

// TelemetryGauge calls telemetry.gauge.
//
// Sets a gauge. Each host has its own.
func TelemetryGauge(name string, value float64, labels []TypesPair) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2] = math.Float64bits(value)
	flat[3], flat[4] = LowerList(g, labels, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importTelemetryGauge(uint32(flat[0]), uint32(flat[1]), math.Float64frombits(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/telemetry@1.0.0 observe
func importTelemetryObserve(p0 uint32, p1 uint32, p2 float64, p3 uint32, p4 uint32, p5 uint32)

// TelemetryObserve calls telemetry.observe.
//
// Adds a value to a histogram, whose buckets run from 0.001 to 1,000,000. The value is not negative.
func TelemetryObserve(name string, value float64, labels []TypesPair) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2] = math.Float64bits(value)
	flat[3], flat[4] = LowerList(g, labels, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importTelemetryObserve(uint32(flat[0]), uint32(flat[1]), math.Float64frombits(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
