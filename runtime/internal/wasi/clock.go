package wasi

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
)

const (
	clockReal = iota
	clockMonotonic
	clockProcess
	clockThread
)

// now reads a clock. The two processor clocks are the monotonic one: differences between their
// readings include the time spent waiting.
func (s *State) now(clock uint64) (int64, error) {
	switch clock {
	case clockReal:
		return s.Guest.Now().UnixNano(), nil
	case clockMonotonic, clockProcess, clockThread:
		return s.Guest.Monotonic(), nil
	default:
		return 0, errInvalid
	}
}

func (s *State) clockTime(args []uint64) error {
	now, err := s.now(args[0])
	if err != nil {
		return err
	}
	return s.put64(args[2], now)
}

func (s *State) clockResolution(args []uint64) error {
	if args[0] > clockThread {
		return errInvalid
	}
	return s.put64(args[1], int64(time.Microsecond))
}

// The layout of poll_oneoff's arrays.
const (
	maxSubscriptions = 1024
	subscriptionSize = 48
	eventSize        = 32

	eventClock = 0
	eventRead  = 1
	eventWrite = 2

	absoluteTime = 1
)

type subscription struct {
	userData uint64
	kind     byte
	after    time.Duration
	failure  errno
}

// poll waits for the earliest subscription, and reports all that are due by then. A stream is
// always ready, because reading or writing it is what waits.
func (s *State) poll(args []uint64) error {
	count := args[2]
	if count == 0 || count > maxSubscriptions {
		return errInvalid
	}
	in, err := s.span(args[0], count*subscriptionSize)
	if err != nil {
		return err
	}
	out, err := s.span(args[1], count*eventSize)
	if err != nil {
		return err
	}
	if err := s.Guest.Charge(len(in) * subscriptionSize); err != nil {
		return err
	}
	subscriptions := make([]subscription, 0, count)
	wait := time.Duration(math.MaxInt64)
	for b := range slices.Chunk(in, subscriptionSize) {
		sub := s.subscription(b)
		subscriptions, wait = append(subscriptions, sub), min(wait, sub.after)
	}
	if wait > 0 {
		timer := time.NewTimer(wait)
		defer timer.Stop()
		if err := await(s.Guest.Context(), s.Guest, timer.C); err != nil {
			return err
		}
	}
	events := 0
	for _, sub := range subscriptions {
		if sub.after > wait {
			continue
		}
		event := out[events*eventSize:][:eventSize]
		clear(event)
		binary.LittleEndian.PutUint64(event, sub.userData)
		binary.LittleEndian.PutUint16(event[8:], uint16(sub.failure))
		event[10] = sub.kind
		events++
	}
	return s.put32(args[3], events)
}

func (s *State) subscription(b []byte) subscription {
	sub := subscription{userData: binary.LittleEndian.Uint64(b), kind: b[8]}
	id := uint64(binary.LittleEndian.Uint32(b[16:]))
	switch sub.kind {
	case eventClock:
		now, err := s.now(id)
		if err != nil {
			sub.failure = errInvalid
			break
		}
		timeout := int64(min(binary.LittleEndian.Uint64(b[24:]), math.MaxInt64))
		if binary.LittleEndian.Uint16(b[40:])&absoluteTime != 0 {
			timeout = max(timeout-now, 0)
		}
		sub.after = time.Duration(timeout)
	case eventRead, eventWrite:
		if !s.isOpen(id) {
			sub.failure = errBadDescriptor
		}
	default:
		sub.failure = errInvalid
	}
	return sub
}
