package main

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience bounds a wait for something that should happen.
const patience = 10 * time.Minute

// together makes a side of an operation that so many callers repeat at once.
func together(callers int, operation func(caller, i int) error) side {
	return func(n int) (time.Duration, error) {
		var group errgroup.Group
		var next atomic.Int64
		began := time.Now()
		for caller := range callers {
			group.Go(func() error {
				for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
					if err := operation(caller, i-1); err != nil {
						return err
					}
				}
				return nil
			})
		}
		err := group.Wait()
		return time.Since(began), err
	}
}

// warmed returns a side that has done a tenth of a round already.
func warmed(f *fixture, s side) (side, error) {
	_, err := s(max(f.count/10, 1))
	return s, err
}

// until asks every 10 ms.
func until(f *fixture, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(f.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if is, err := done(); is || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// medianOf makes a side whose time for each operation is the median of the samples. A pause lets all go idle.
func medianOf(sample func() (time.Duration, error)) side {
	return func(n int) (time.Duration, error) {
		samples := make([]float64, n)
		for i := range samples {
			time.Sleep(20 * time.Millisecond)
			took, err := sample()
			if samples[i] = float64(took); err != nil {
				return 0, err
			}
		}
		return time.Duration(percentile(samples, 50) * float64(n)), nil
	}
}
