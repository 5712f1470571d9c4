package conformance

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/wire"
)

// KV runs the suite of package kv.
func KV(t *testing.T, store Store) {
	store.run(t, map[string]func(*trial){
		"values are any bytes":                      valuesAreAnyBytes,
		"conditions are results":                    conditionsAreResults,
		"a version is never reused":                 versionsAreNeverReused,
		"increment works on decimal text":           incrementWorksOnDecimalText,
		"an expired key is absent to everything":    expiredKeysAreAbsent,
		"expire and persist change only the expiry": expireAndPersist,
		"scan pages in byte order":                  scanPagesInByteOrder,
		"large values bound a read":                 largeValuesBoundARead,
		"tenants share no keys or cursors":          tenantsShareNoKeys,
		"a race for a key has one winner":           keyRacesHaveOneWinner,
		"racing increments all count":               racingIncrementsAllCount,
		"bad input never reaches the store":         badKeysAreRefused,
	})
}

func (t *trial) set(key, value string, ttl wire.Duration) int64 {
	return must(t.on(0).KV().Set(t.ctx, kv.SetRequest{Key: key, Value: []byte(value), TTL: ttl})).Version
}

func (t *trial) get(key string) kv.Entry { return must(t.on(1).KV().Get(t.ctx, key)) }

func (t *trial) scan(request kv.ScanRequest) (keys []string, pages int) {
	for {
		page := must(t.on(pages).KV().Scan(t.ctx, request))
		for _, entry := range page.Entries {
			keys = append(keys, entry.Key)
			equal(t, "a scanned key has its value", entry.Value != nil, request.Values)
		}
		if pages++; page.Cursor == "" {
			return keys, pages
		}
		request.Cursor = page.Cursor
	}
}

func valuesAreAnyBytes(t *trial) {
	keys := t.on(0).KV()
	for _, value := range []string{"", "\x00\xff\xfe", strings.Repeat("x", 1<<20), "last"} {
		version := t.set("k", value, 0)
		equal(t, "entry", t.get("k"), kv.Entry{Key: "k", Found: true, Value: []byte(value), Version: version})
	}
	equal(t, "many", must(keys.GetMany(t.ctx, []string{"k", "none", "k"})).Entries, []kv.Entry{t.get("k"), {Key: "none"}, t.get("k")})
	equal(t, "none", len(must(keys.GetMany(t.ctx, nil)).Entries), 0)
	equal(t, "exists", must(keys.Exists(t.ctx, "k")).Exists, true)
	equal(t, "deleted", must(keys.Delete(t.ctx, "k")).Deleted, true)
	equal(t, "deleted again", must(keys.Delete(t.ctx, "k")).Deleted, false)
	equal(t, "exists", must(keys.Exists(t.ctx, "k")).Exists, false)
}

func conditionsAreResults(t *trial) {
	keys := t.on(0).KV()
	equal(t, "if present", must(keys.Set(t.ctx, kv.SetRequest{Key: "k", IfPresent: true})), kv.SetResult{})
	equal(t, "swap of nothing", must(keys.CompareAndSwap(t.ctx, kv.CompareAndSwapRequest{Key: "k", Version: 1})), kv.CompareAndSwapResult{})
	equal(t, "found", t.get("k").Found, false)
	first := must(keys.Set(t.ctx, kv.SetRequest{Key: "k", Value: []byte("1"), IfAbsent: true}))
	equal(t, "if absent", must(keys.Set(t.ctx, kv.SetRequest{Key: "k", IfAbsent: true})), kv.SetResult{Version: first.Version})
	second := must(keys.Set(t.ctx, kv.SetRequest{Key: "k", Value: []byte("2"), IfPresent: true}))
	equal(t, "stored", first.Stored && second.Stored, true)
	for _, stale := range []int64{0, first.Version} {
		equal(t, "stale swap", must(keys.CompareAndSwap(t.ctx, kv.CompareAndSwapRequest{Key: "k", Version: stale})), kv.CompareAndSwapResult{Version: second.Version})
	}
	equal(t, "value", string(t.get("k").Value), "2")
}

func versionsAreNeverReused(t *trial) {
	versions := []int64{t.set("k", "v", 0), t.set("k", "v", 0)}
	must(t.on(1).KV().Delete(t.ctx, "k"))
	versions = append(versions, t.set("k", "v", moment))
	t.outlast(moment)
	versions = append(versions, t.set("k", "v", 0))
	equal(t, "distinct versions", len(slices.Compact(slices.Sorted(slices.Values(versions)))), 4)
}

func incrementWorksOnDecimalText(t *trial) {
	add := func(by int64, ttl wire.Duration) (int64, error) {
		result, err := t.on(0).KV().Increment(t.ctx, kv.IncrementRequest{Key: "n", By: by, TTL: ttl})
		return result.Value, err
	}
	equal(t, "from nothing", must(add(5, hour)), 5)
	expiry := t.get("n").ExpiresAt
	equal(t, "down", must(add(-7, 2*hour)), -2)
	equal(t, "by nothing", must(add(0, 0)), -2)
	equal(t, "text", string(t.get("n").Value), "-2")
	equal(t, "keeps its expiry", !expiry.IsZero() && t.get("n").ExpiresAt.Equal(expiry), true)
	for _, text := range []string{"", "x", "1.5", " 1", "1e3", "9223372036854775808", strings.Repeat("0", 30)} {
		t.set("n", text, 0)
		t.refused(failure(add(1, 0)), fault.Precondition, "not a decimal integer")
		equal(t, "untouched", string(t.get("n").Value), text)
	}
	for start, by := range map[int64]int64{math.MaxInt64: 1, math.MinInt64: -1} {
		t.set("n", strconv.FormatInt(start, 10), 0)
		t.refused(failure(add(by, 0)), fault.Limit, "overflows")
		equal(t, "the other way", must(add(-by, 0)), start-by)
	}
}

func expiredKeysAreAbsent(t *trial) {
	t.alone(primitives.Limits{})
	keys := t.on(0).KV()
	t.set("stays", "1", hour)
	var version int64
	for _, key := range []string{"read", "add", "claim", "delete", "persist", "swap"} {
		version = t.set(key, "41", moment)
	}
	t.outlast(moment)
	equal(t, "get", t.get("read"), kv.Entry{Key: "read"})
	equal(t, "exists", must(keys.Exists(t.ctx, "read")).Exists, false)
	found, _ := t.scan(kv.ScanRequest{})
	equal(t, "scan", found, []string{"stays"})
	equal(t, "increment", must(keys.Increment(t.ctx, kv.IncrementRequest{Key: "add", By: 1})).Value, 1)
	equal(t, "if absent", must(keys.Set(t.ctx, kv.SetRequest{Key: "claim", IfAbsent: true})).Stored, true)
	equal(t, "delete", must(keys.Delete(t.ctx, "delete")).Deleted, false)
	equal(t, "persist", must(keys.Persist(t.ctx, "persist")).Found, false)
	equal(t, "swap", must(keys.CompareAndSwap(t.ctx, kv.CompareAndSwapRequest{Key: "swap", Version: version})).Swapped, false)
	equal(t, "swept", t.sweep(), map[string]int{"kv.keys": 1})
	found, _ = t.scan(kv.ScanRequest{})
	equal(t, "left", found, []string{"add", "claim", "stays"})
}

func expireAndPersist(t *trial) {
	keys := t.on(0).KV()
	long := strings.Repeat("v", 100)
	lasting := kv.Entry{Key: "k", Found: true, Value: []byte(long), Version: t.set("k", long, hour)}
	equal(t, "persist", must(keys.Persist(t.ctx, "k")).Found, true)
	equal(t, "entry", t.get("k"), lasting)
	must(keys.Expire(t.ctx, kv.ExpireRequest{Key: "k", TTL: hour}))
	equal(t, "expires", t.get("k").ExpiresAt.IsZero(), false)
	t.set("k", "v", 0)
	equal(t, "set clears the expiry", t.get("k").ExpiresAt.IsZero(), true)
	must(keys.Expire(t.ctx, kv.ExpireRequest{Key: "k", TTL: moment}))
	t.outlast(moment)
	equal(t, "expire", must(keys.Expire(t.ctx, kv.ExpireRequest{Key: "k", TTL: hour})).Found, false)
}

func scanPagesInByteOrder(t *trial) {
	names := awkwardNames()
	for _, name := range slices.Backward(names) {
		t.set(name, name, 0)
	}
	for _, prefix := range append(awkwardNames(), "", "none") {
		var want []string
		for _, name := range names {
			if strings.HasPrefix(name, prefix) {
				want = append(want, name)
			}
		}
		found, pages := t.scan(kv.ScanRequest{Prefix: prefix, Limit: 2, Values: prefix == "a"})
		equal(t, "keys under "+prefix, found, want)
		equal(t, "pages", pages, max(1, (len(want)+1)/2))
	}
	for i, entry := range must(t.on(0).KV().GetMany(t.ctx, names)).Entries {
		equal(t, "value", string(entry.Value), names[i])
	}
}

func largeValuesBoundARead(t *trial) {
	t.alone(primitives.Limits{KV: kv.Limits{ValueBytes: 10, BatchBytes: 25}})
	names := []string{"a", "b", "c", "d", "e"}
	for _, name := range names {
		t.set(name, "0123456789", 0)
	}
	found, pages := t.scan(kv.ScanRequest{Values: true})
	equal(t, "keys", found, names)
	equal(t, "pages", pages, 2)
	equal(t, "two fit", must(t.on(0).KV().GetMany(t.ctx, names[:2])).Entries[1].Found, true)
	t.refused(failure(t.on(0).KV().GetMany(t.ctx, names)), fault.Limit, "25 bytes")
	t.refused(failure(t.on(0).KV().Set(t.ctx, kv.SetRequest{Key: "k", Value: make([]byte, 11)})), fault.Limit, "the limit is 10")
}

func tenantsShareNoKeys(t *trial) {
	t.set("a", "mine", 0)
	t.set("b", "mine", 0)
	theirs := t.stranger().KV()
	equal(t, "get", must(theirs.Get(t.ctx, "a")).Found, false)
	equal(t, "delete", must(theirs.Delete(t.ctx, "a")).Deleted, false)
	equal(t, "scan", len(must(theirs.Scan(t.ctx, kv.ScanRequest{})).Entries), 0)
	equal(t, "set", must(theirs.Set(t.ctx, kv.SetRequest{Key: "a", IfAbsent: true})).Stored, true)
	equal(t, "value", string(t.get("a").Value), "mine")
	cursor := must(t.on(0).KV().Scan(t.ctx, kv.ScanRequest{Limit: 1})).Cursor
	t.refused(failure(theirs.Scan(t.ctx, kv.ScanRequest{Cursor: cursor})), fault.Invalid, "cursor")
	t.refused(failure(t.on(0).KV().Scan(t.ctx, kv.ScanRequest{Prefix: "a", Cursor: cursor})), fault.Invalid, "cursor")
}

func keyRacesHaveOneWinner(t *trial) {
	t.set("expired", "", moment)
	t.outlast(moment)
	for _, key := range []string{"new", "expired"} {
		equal(t, "set if absent", t.race(racers, func(i int) bool {
			return must(t.on(i).KV().Set(t.ctx, kv.SetRequest{Key: key, IfAbsent: true})).Stored
		}), 1)
	}
	version := t.get("new").Version
	equal(t, "swaps", t.race(racers, func(i int) bool {
		return must(t.on(i).KV().CompareAndSwap(t.ctx, kv.CompareAndSwapRequest{Key: "new", Version: version})).Swapped
	}), 1)
	equal(t, "deletes", t.race(racers, func(i int) bool { return must(t.on(i).KV().Delete(t.ctx, "new")).Deleted }), 1)
}

func racingIncrementsAllCount(t *trial) {
	t.set("word", "x", 0)
	t.race(racers, func(i int) bool {
		for round := range 4 {
			must(t.on(i).KV().Increment(t.ctx, kv.IncrementRequest{Key: fmt.Sprint("n", (i/2+round)%4), By: 1}))
		}
		t.refused(failure(t.on(i).KV().Increment(t.ctx, kv.IncrementRequest{Key: "word", By: 1})), fault.Precondition, "")
		return true
	})
	for key := range 4 {
		equal(t, "total", string(t.get(fmt.Sprint("n", key)).Value), strconv.Itoa(racers))
	}
}

func badKeysAreRefused(t *trial) {
	t.alone(primitives.Limits{})
	t.set(strings.Repeat("k", 512), "", 0)
	check(t.hosts[0].Close())
	keys := t.on(0).KV()
	t.refused(failure(keys.Get(t.ctx, "k")), fault.Unavailable, "")
	t.refused(failure(keys.Delete(t.ctx, "k")), fault.Unavailable, "")

	t.refused(failure(keys.Get(t.ctx, "")), fault.Invalid, "key is empty")
	t.refused(failure(keys.Exists(t.ctx, "a\x00")), fault.Invalid, "NUL")
	t.refused(failure(keys.Delete(t.ctx, "\xff")), fault.Invalid, "UTF-8")
	t.refused(failure(keys.Persist(t.ctx, strings.Repeat("k", 513))), fault.Limit, "512")
	t.refused(failure(keys.Set(t.ctx, kv.SetRequest{Key: "k", Value: bytes.Repeat([]byte{1}, 1<<20+1)})), fault.Limit, "value")
	t.refused(failure(keys.Set(t.ctx, kv.SetRequest{Key: "k", TTL: -1})), fault.Invalid, "ttl")
	t.refused(failure(keys.Set(t.ctx, kv.SetRequest{Key: "k", TTL: math.MaxInt64})), fault.Limit, "ttl")
	t.refused(failure(keys.Set(t.ctx, kv.SetRequest{Key: "k", IfAbsent: true, IfPresent: true})), fault.Invalid, "if_absent")
	t.refused(failure(keys.Expire(t.ctx, kv.ExpireRequest{Key: "k"})), fault.Invalid, "ttl")
	t.refused(failure(keys.CompareAndSwap(t.ctx, kv.CompareAndSwapRequest{Key: "k", Version: -1})), fault.Invalid, "version")
	t.refused(failure(keys.GetMany(t.ctx, make([]string, 1001))), fault.Limit, "number of keys")
	t.refused(failure(keys.Scan(t.ctx, kv.ScanRequest{Limit: 1001})), fault.Limit, "limit")
	t.refused(failure(keys.Scan(t.ctx, kv.ScanRequest{Cursor: "?"})), fault.Invalid, "cursor")
	t.refused(failure(t.hosts[0].Tenant("Not a label").KV().Get(t.ctx, "k")), fault.Invalid, "tenant name")
}
