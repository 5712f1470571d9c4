package control

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"
)

// Latency is a histogram of calls' times, with four bins for each doubling of microseconds. Histograms
// of several hosts add up, which their percentiles would not.
type Latency [140]uint64

// Observe counts one call.
func (l *Latency) Observe(took time.Duration) {
	micros := uint64(max(took.Microseconds(), 0))
	shift := max(bits.Len64(micros)-3, 0)
	l[min(4*shift+int(micros>>shift), len(l)-1)]++
}

// Percentile returns the middle of the bin that holds it, or zero if there are no calls.
func (l *Latency) Percentile(percent float64) time.Duration {
	var total, below uint64
	for _, count := range l {
		total += count
	}
	rank := uint64(math.Ceil(float64(total) * percent / 100))
	for bin, count := range l {
		if below += count; count > 0 && below >= rank {
			shift := max(bin/4-1, 0)
			return time.Duration(2*(bin-4*shift)+1) << shift * time.Microsecond / 2
		}
	}
	return 0
}

// Encode returns the number and the count of each bin that is in use.
func (l *Latency) Encode() []byte {
	encoded := []byte{}
	for bin, count := range l {
		if count > 0 {
			encoded = binary.AppendUvarint(append(encoded, byte(bin)), count)
		}
	}
	return encoded
}

// Merge adds what [Latency.Encode] returned.
func (l *Latency) Merge(encoded []byte) {
	for len(encoded) > 1 {
		count, size := binary.Uvarint(encoded[1:])
		if size <= 0 {
			return
		}
		l[min(int(encoded[0]), len(l)-1)] += count
		encoded = encoded[1+size:]
	}
}
