package models

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/stream"
)

// cell is a key. Version 0 is absent.
type cell struct{ value, version int64 }

type keyOp struct {
	name string
	// key is one of two, and a move's other is the other.
	key            int
	value, version int64
}

type keyResult struct {
	cell
	applied bool
	// other is what an operation on both keys read of the other.
	other int64
}

var keyOps = []string{"get", "get", "set", "set-if-absent", "set-if-present", "swap", "swap", "increment", "delete", "move"}

// unknown is the version of a write in an atomic call, until someone reads it.
const unknown = -1

// stepKeys says whether a result is possible, and what it leaves. A write's version need only differ from the last.
func stepKeys(keys [2]cell, op keyOp, got keyResult) (bool, [2]cell) {
	key := &keys[op.key]
	present, applies, next := key.version != 0, true, op.value
	switch op.name {
	case "get":
		if key.version == unknown && got.version != 0 {
			key.version = got.version
		}
		return got.cell == *key, keys
	case "delete":
		*key = cell{}
		return got.applied == present, keys
	case "move":
		other := &keys[1-op.key]
		possible := got.value == key.value && got.other == other.value
		*key, *other = cell{key.value - op.value, unknown}, cell{other.value + op.value, unknown}
		return possible, keys
	case "set-if-absent":
		applies = !present
	case "set-if-present":
		applies = present
	case "swap":
		applies = key.version == op.version || key.version == unknown && got.applied
	case "increment":
		if next += key.value; got.value != next {
			return false, keys
		}
	}
	if !applies || !got.applied {
		return applies == got.applied, keys
	}
	fresh := got.version != key.version
	*key = cell{next, got.version}
	return fresh, keys
}

var keysModel = porcupine.Model{
	Init: func() any { return [2]cell{} },
	Step: func(state, op, result any) (bool, any) {
		return stepKeys(state.([2]cell), op.(keyOp), result.(keyResult))
	},
}

func readCell(ctx context.Context, tenant *primitives.Tenant, key int) cell {
	entry := must(tenant.KV().Get(ctx, strconv.Itoa(key)))
	value, _ := strconv.ParseInt(string(entry.Value), 10, 64)
	return cell{value, entry.Version}
}

func apply(ctx context.Context, tenant *primitives.Tenant, op keyOp) (got keyResult) {
	key, value := strconv.Itoa(op.key), fmt.Append(nil, op.value)
	switch op.name {
	case "get":
		got.cell = readCell(ctx, tenant, op.key)
	case "delete":
		got.applied = must(tenant.KV().Delete(ctx, key)).Deleted
	case "swap":
		result := must(tenant.KV().CompareAndSwap(ctx, kv.CompareAndSwapRequest{Key: key, Version: op.version, Value: value}))
		got.applied, got.version = result.Swapped, result.Version
	case "increment":
		result := must(tenant.KV().Increment(ctx, kv.IncrementRequest{Key: key, By: op.value}))
		got.applied, got.cell = true, cell{result.Value, result.Version}
	case "move":
		must(0, tenant.Atomic(ctx, func(tx *primitives.Tenant) error {
			got.value, got.other = readCell(ctx, tx, op.key).value, readCell(ctx, tx, 1-op.key).value
			must(tx.KV().Set(ctx, kv.SetRequest{Key: key, Value: fmt.Append(nil, got.value-op.value)}))
			must(tx.KV().Set(ctx, kv.SetRequest{Key: strconv.Itoa(1 - op.key), Value: fmt.Append(nil, got.other+op.value)}))
			return nil
		}))
	default:
		result := must(tenant.KV().Set(ctx, kv.SetRequest{Key: key, Value: value, IfAbsent: op.name == "set-if-absent", IfPresent: op.name == "set-if-present"}))
		got.applied, got.version = result.Stored, result.Version
	}
	return got
}

// race returns the history of some callers, on both hosts, who work on two keys at once.
func race(t *testing.T, h hosts, seed uint64) []porcupine.Operation {
	ctx := t.Context()
	const callers, each = 6, 20
	history, tenant := make([]porcupine.Operation, callers*each), h.newTenant()
	var clock atomic.Int64
	running := testenv.NewGroup(t)
	for caller := range callers {
		on, random := tenant(), rand.New(rand.NewPCG(seed, uint64(caller)))
		running.Go(func() {
			seen := [2]int64{1 << 60, 1 << 60}
			for i := range each {
				op := keyOp{name: keyOps[random.IntN(len(keyOps))], key: random.IntN(2), value: random.Int64N(1000)}
				op.version = seen[op.key]
				called := clock.Add(1)
				got := apply(ctx, on, op)
				history[caller*each+i] = porcupine.Operation{ClientId: caller, Input: op, Call: called, Output: got, Return: clock.Add(1)}
				if got.version != 0 {
					seen[op.key] = got.version
				}
			}
		})
	}
	running.Wait()
	return history
}

func TestKeysAreLinearizable(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		t.Parallel()
		h := open(t, store, stream.Options{})
		for seed := range uint64(15) {
			history := race(t, h, seed)
			if verdict := porcupine.CheckOperationsTimeout(keysModel, history, time.Minute); verdict != porcupine.Ok {
				t.Fatalf("with seed %d the history is %s: %+v", seed, verdict, history)
			}
		}
	})
}

func TestTheModelOfKeysRefusesAStaleRead(t *testing.T) {
	history := []porcupine.Operation{
		{Input: keyOp{name: "set", value: 1}, Call: 1, Output: keyResult{cell: cell{version: 1}, applied: true}, Return: 2},
		{Input: keyOp{name: "set", value: 2}, Call: 3, Output: keyResult{cell: cell{version: 2}, applied: true}, Return: 5},
		{Input: keyOp{name: "get"}, Call: 4, Output: keyResult{cell: cell{1, 1}}, Return: 7},
	}
	during := porcupine.CheckOperations(keysModel, history)
	history[2].Call = 6
	if after := porcupine.CheckOperations(keysModel, history); !during || after {
		t.Errorf("the old value is possible during the write: %t, and after it: %t", during, after)
	}
}
