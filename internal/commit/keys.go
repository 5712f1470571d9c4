package commit

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
)

// stagedVersions begins the versions that a run sees on its own writes. No store reaches them.
const stagedVersions = 1 << 52

// key is a key as the run sees it.
type key struct {
	// row is valid once known, which takes a read or a write that replaces the value.
	row   rules.KeyRow
	known bool
	// adds are the blind increments made before that.
	adds []driver.KeyWrite
}

func (s *Stage) key(name driver.Key) *key {
	k := s.keys[name]
	if k == nil {
		k = &key{row: rules.KeyRow{Key: name}}
		s.keys[name] = k
	}
	return k
}

// learn reads those of the keys that are not known, and notes what it saw.
func (s *Stage) learn(ctx context.Context, tenant string, names []string) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		k := s.keys[driver.Key{Tenant: tenant, Name: name}]
		return k != nil && k.known
	})
	if err := s.spend(Limits{Reads: len(names)}); err != nil || len(names) == 0 {
		return err
	}
	entries, err := s.Store.ReadKeys(ctx, tenant, names, driver.Values(s.limits.ReadBytes-s.used.ReadBytes+1))
	if err != nil {
		return err
	}
	found := make(map[string]driver.Entry, len(entries))
	for _, entry := range entries {
		found[entry.Key] = entry
		if err := s.spend(Limits{ReadBytes: len(entry.Value)}); err != nil {
			return err
		}
	}
	for _, name := range names {
		k, entry := s.key(driver.Key{Tenant: tenant, Name: name}), found[name]
		k.known, k.row.Version, k.row.ExpiresAt, k.row.Value = true, entry.Version, entry.ExpiresAt, entry.Value
		s.set.Reads = append(s.set.Reads, driver.KeyRead{Key: k.row.Key, Version: entry.Version, ExpiresAt: entry.ExpiresAt})
		for _, add := range k.adds {
			k.row.Apply(add, s.nextVersion(), s.clock()) // The commit refuses one that cannot be made.
		}
	}
	return nil
}

func (s *Stage) nextVersion() int64 { return stagedVersions + int64(len(s.set.Writes)) }

// ReadKeys sees the run's own writes, and gives the same answer each time.
func (s *Stage) ReadKeys(ctx context.Context, tenant string, names []string, _ driver.Values) (entries []driver.Entry, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if err := s.learn(ctx, tenant, names); err != nil {
		return nil, err
	}
	for _, name := range names {
		if row := s.keys[driver.Key{Tenant: tenant, Name: name}].row; row.Version != 0 {
			entries = append(entries, driver.Entry{Key: name, Value: bytes.Clone(row.Value), Version: row.Version, ExpiresAt: row.ExpiresAt})
		}
	}
	return entries, nil
}

// ScanKeys is refused: the commit could not tell whether a key had appeared in the range.
func (*Stage) ScanKeys(context.Context, string, driver.KeyRange, driver.Values) ([]driver.Entry, error) {
	return nil, fault.New(fault.Denied, "an atomic call cannot scan keys; keep the list under one key, or scan in a handler that is not atomic")
}

// WriteKey decides a write's conditions now, which makes the key a read, and stages its outcome.
func (s *Stage) WriteKey(ctx context.Context, write driver.KeyWrite) (result driver.KeyResult, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cost := Limits{Writes: 1, Bytes: len(write.Name) + len(write.Value)}
	if strings.HasSuffix(write.Tenant, driver.HostSpace("")) {
		cost = Limits{} // An inbox row has been counted as a read.
	}
	if write.IfAbsent || write.IfPresent || write.IfVersion != 0 || write.Op == driver.IncrementKey && !write.Blind {
		err = s.learn(ctx, write.Tenant, []string{write.Name})
	}
	if err == nil {
		err = s.spend(cost)
	}
	if err != nil {
		return result, err
	}
	write.Value = append([]byte{}, write.Value...)
	k := s.key(write.Key)
	if k.known = k.known || !write.Blind; !k.known {
		k.adds, result.Applied = append(k.adds, write), true
	} else if result = k.row.Apply(write, s.nextVersion(), s.clock()); !result.Applied {
		return result, nil
	}
	write.IfAbsent, write.IfPresent, write.IfVersion = false, false, 0
	s.set.Writes = append(s.set.Writes, write)
	return result, nil
}

// changedReads reads the keys again, from one snapshot for each tenant, and returns those that differ.
func (s *Stage) changedReads(ctx context.Context) (changed []driver.Key, err error) {
	names := map[string][]string{}
	for _, read := range s.set.Reads {
		names[read.Tenant] = append(names[read.Tenant], read.Name)
	}
	now := map[driver.Key]driver.Entry{}
	for tenant, names := range names {
		entries, err := s.Store.ReadKeys(ctx, tenant, names, driver.NoValues)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			now[driver.Key{Tenant: tenant, Name: entry.Key}] = entry
		}
	}
	for _, read := range s.set.Reads {
		if entry := now[read.Key]; entry.Version != read.Version || !entry.ExpiresAt.Equal(read.ExpiresAt) {
			changed = append(changed, read.Key)
		}
	}
	return changed, nil
}
