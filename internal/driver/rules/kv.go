// Package rules makes the decisions that are the same on every store.
//
// Each exported function takes a driver's open transaction and a batch: it has the driver lock what
// the batch touches, decides, and has the driver store the changes. Several can run in one
// transaction, and then commit together.
package rules

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// MaxNumberBytes is the length of the longest value that an increment accepts.
const MaxNumberBytes = len("-9223372036854775808")

// KVTx is a transaction on keys.
type KVTx interface {
	// LockKeys locks the keys, absent ones too, in the order given, and returns a row for each.
	// After locking it reads the clock, and takes the given number of unused versions.
	LockKeys(ctx context.Context, keys []driver.Key, versions int) (LockedKeys, error)
	// StoreKeys carries out each row's Change.
	StoreKeys(ctx context.Context, rows []KeyRow) error
}

// LockedKeys is the result of [KVTx.LockKeys].
type LockedKeys struct {
	Rows     []KeyRow
	Versions []int64 // ascending
	Now      time.Time
}

// KeyRow is a locked key, whether expired or not.
type KeyRow struct {
	driver.Key
	Version   int64 // zero if absent
	ExpiresAt time.Time
	// Value is read as nil if it is longer than [MaxNumberBytes].
	Value  []byte
	Change KeyChange
}

// KeyChange is what must be stored of a [KeyRow].
type KeyChange int

// The changes.
const (
	KeyUnchanged KeyChange = iota
	// KeyRetimed stores ExpiresAt alone.
	KeyRetimed
	// KeyPut stores the whole row.
	KeyPut
	// KeyRemoved deletes the row. Every key that ends up absent has it, even if it began so.
	KeyRemoved
)

// WriteKeys applies writes in order, each seeing those before it.
func WriteKeys(ctx context.Context, tx KVTx, writes []driver.KeyWrite) ([]driver.KeyResult, error) {
	keys := make([]driver.Key, len(writes))
	for i, write := range writes {
		keys[i] = write.Key
	}
	locked, err := lockKeys(ctx, tx, keys, len(writes))
	if err != nil {
		return nil, err
	}
	results := make([]driver.KeyResult, len(writes))
	for i, write := range writes {
		results[i] = locked.write(write)
	}
	return results, tx.StoreKeys(ctx, locked.Rows)
}

// lockedKeys has no expired rows, and of its versions those that are still unused.
type lockedKeys struct {
	LockedKeys
	sorted []driver.Key
}

func lockKeys(ctx context.Context, tx KVTx, keys []driver.Key, versions int) (locked lockedKeys, err error) {
	slices.SortFunc(keys, CompareKeys)
	locked.sorted = slices.Compact(keys)
	locked.LockedKeys, err = tx.LockKeys(ctx, locked.sorted, versions)
	for i := range locked.Rows {
		if row := &locked.Rows[i]; row.Version == 0 || !row.ExpiresAt.IsZero() && !row.ExpiresAt.After(locked.Now) {
			row.remove()
		}
	}
	return locked, err
}

func (l *lockedKeys) row(key driver.Key) *KeyRow {
	at, _ := slices.BinarySearchFunc(l.sorted, key, CompareKeys)
	return &l.Rows[at]
}

func (l *lockedKeys) write(write driver.KeyWrite) driver.KeyResult {
	version := l.Versions[0]
	l.Versions = l.Versions[1:]
	return l.row(write.Key).Apply(write, version, l.Now)
}

// writeAll applies every write or, if one is refused, none.
func (l *lockedKeys) writeAll(writes []driver.KeyWrite) error {
	before := make([]KeyRow, len(writes))
	for i, write := range writes {
		before[i] = *l.row(write.Key)
		if err := l.write(write).Err; err != nil {
			for _, row := range slices.Backward(before[:i]) {
				*l.row(row.Key) = row
			}
			refusal := fault.From(err)
			return fault.New(refusal.Code, "adding to %.100q: %s", write.Name, refusal.Message)
		}
	}
	return nil
}

// CompareKeys is the order in which keys are locked.
func CompareKeys(a, b driver.Key) int {
	return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Name, b.Name))
}

func (row *KeyRow) remove() { *row = KeyRow{Key: row.Key, Change: KeyRemoved} }

// Apply makes one write, under the given version if it stores a value.
func (row *KeyRow) Apply(write driver.KeyWrite, version int64, now time.Time) (result driver.KeyResult) {
	defer func() { result.Version = row.Version }()
	present := row.Version != 0
	if write.IfAbsent && present || write.IfPresent && !present || write.IfVersion != 0 && write.IfVersion != row.Version {
		return result
	}
	var expiry time.Time
	if write.TTL > 0 {
		expiry = now.Add(write.TTL)
	}
	switch write.Op {
	case driver.DeleteKey:
		row.remove()
	case driver.RetimeKey:
		if present {
			row.ExpiresAt, row.Change = expiry, max(row.Change, KeyRetimed)
		}
	case driver.IncrementKey:
		result.Number = write.By
		if present {
			if result.Number, result.Err = add(row.Value, write.By); result.Err != nil {
				return result
			}
			expiry = row.ExpiresAt
		}
		write.Value = strconv.AppendInt(nil, result.Number, 10)
		fallthrough
	case driver.SetKey:
		*row = KeyRow{Key: row.Key, Version: version, ExpiresAt: expiry, Value: write.Value, Change: KeyPut}
	}
	result.Applied = true
	return result
}

func add(value []byte, by int64) (int64, error) {
	number, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil || len(value) > MaxNumberBytes {
		return 0, fault.New(fault.Precondition, "the key's value is not a decimal integer of 64 bits: set it to one, or delete it, before incrementing")
	}
	sum := number + by
	if sum > number != (by > 0) {
		return 0, fault.New(fault.Limit, "adding %d to %d overflows 64 bits", by, number)
	}
	return sum, nil
}
