package telemetry

import (
	"slices"
	"sync/atomic"
	"time"
)

// durationBounds are in seconds. Most calls take less than the first bucket of the semantic conventions.
var durationBounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 300}

// histogram counts durations.
type histogram struct {
	buckets [len(durationBounds) + 1]atomic.Uint64
	// microseconds is their sum. Nanoseconds would overflow after 107 days of a thousand calls at once.
	microseconds atomic.Int64
}

func (h *histogram) observe(d time.Duration) {
	bucket, _ := slices.BinarySearch(durationBounds[:], d.Seconds())
	h.buckets[bucket].Add(1)
	h.microseconds.Add(d.Round(time.Microsecond).Microseconds())
}

// distribution is a histogram as it was read. Each bucket counts only what is above the one before.
type distribution struct {
	bounds  []float64
	buckets []uint64
	count   uint64
	sum     float64
}

func merge(histograms ...*histogram) distribution {
	d := distribution{bounds: durationBounds[:], buckets: make([]uint64, len(durationBounds)+1)}
	for _, h := range histograms {
		for i := range h.buckets {
			n := h.buckets[i].Load()
			d.buckets[i] += n
			d.count += n
		}
		d.sum += float64(h.microseconds.Load()) / 1e6
	}
	return d
}
