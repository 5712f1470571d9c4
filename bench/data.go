package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/stream"
)

func dataRows() []row {
	return []row{
		{name: "kv-set", work: "sets from 64 callers, on PostgreSQL", beside: "SQLite", count: 30_000, unit: "sets", setUp: onBothStores(kvSets)},
		{name: "kv-get", work: "gets from 64 callers, on PostgreSQL", beside: "SQLite", count: 30_000, unit: "gets", setUp: onBothStores(kvGets)},
		{name: "stream-append", work: "appends of 100 records from 8 callers, on PostgreSQL", beside: "SQLite", count: 50_000, unit: "records", setUp: onBothStores(appends)},
		{name: "stream-consume", work: "a commit-stream into a no-op guest, on PostgreSQL", beside: "SQLite", count: 50_000, unit: "records", setUp: onBothStores(consumes)},
		{name: "cost", work: "what PostgreSQL spends on a job and on a request", count: 100_000, gauge: cost},
	}
}

func onBothStores(setUp func(f *fixture, store string) (side, error)) func(*fixture) (side, side, error) {
	return pair(func(f *fixture) (side, error) {
		db, err := newDatabase(f, "")
		if err != nil {
			return nil, err
		}
		return setUp(f, db.url)
	}, func(f *fixture) (side, error) {
		return setUp(f, "sqlite:"+filepath.Join(f.dir, fmt.Sprint(time.Now().UnixNano(), ".db")))
	})
}

const kvKeys = 10_000

func kvSetter(f *fixture, t *primitives.Tenant) side {
	return together(64, func(_, i int) error {
		_, err := t.KV().Set(f.ctx, kv.SetRequest{Key: keyOf(i, kvKeys), Value: []byte(payload)})
		return err
	})
}

func kvSets(f *fixture, store string) (side, error) {
	t, err := library(f, store, "default")
	if err != nil {
		return nil, err
	}
	return warmed(f, kvSetter(f, t))
}

func kvGets(f *fixture, store string) (side, error) {
	t, err := library(f, store, "default")
	if err == nil {
		_, err = kvSetter(f, t)(min(f.count, kvKeys))
	}
	return together(64, func(_, i int) error {
		entry, err := t.KV().Get(f.ctx, keyOf(i, kvKeys))
		if err == nil && string(entry.Value) != payload {
			err = fmt.Errorf("a get gave %+v", entry)
		}
		return err
	}), err
}

const recordsOfAnAppend = 100

// appender adds records to the guest's stream, with keys that spread them over its partitions.
func appender(add func(stream.AppendRequest) (stream.AppendResult, error)) side {
	return func(n int) (time.Duration, error) {
		size := min(n, recordsOfAnAppend)
		return together(8, func(_, i int) error {
			record := stream.NewRecord{Key: []byte(strconv.Itoa(i)), Payload: []byte(payload)}
			result, err := add(stream.AppendRequest{Stream: "events", Records: slices.Repeat([]stream.NewRecord{record}, size)})
			if err == nil && len(result.Places) != size {
				err = fmt.Errorf("an append of %d records gave %d places", size, len(result.Places))
			}
			return err
		})(n / size)
	}
}

func appends(f *fixture, store string) (side, error) {
	t, err := library(f, store, "default")
	if err == nil {
		_, err = t.Stream().Create(f.ctx, stream.CreateRequest{Stream: "events"})
	}
	return appender(func(r stream.AppendRequest) (stream.AppendResult, error) { return t.Stream().Append(f.ctx, r) }), err
}

func consumes(f *fixture, store string) (side, error) {
	_, t, err := deployedOn(f, store)
	group := stream.PauseRequest{GroupName: stream.GroupName{Stream: "events", Group: "app"}}
	return func(n int) (time.Duration, error) {
		err := t.Stream().Pause(f.ctx, group)
		_, appendErr := appender(func(r stream.AppendRequest) (stream.AppendResult, error) { return t.Stream().Append(f.ctx, r) })(n)
		// The clock starts at the first commit, since a host may take a while to see that the group has resumed.
		var began time.Time
		var left int64
		err = errors.Join(err, appendErr, t.Stream().Resume(f.ctx, group), until(f, func() (bool, error) {
			lag, err := t.Stream().Lag(f.ctx, stream.LagRequest{Stream: "events"})
			if err == nil && began.IsZero() && lag.Groups[0].Lag < int64(n) {
				began, left = time.Now(), lag.Groups[0].Lag
			}
			return err == nil && lag.Groups[0].Lag == 0, err
		}))
		return time.Since(began) * time.Duration(n) / time.Duration(max(left, 1)), err
	}, err
}
