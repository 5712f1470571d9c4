package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/kilnhost/kiln/plugins"
)

type recorder struct {
	down bool
	// mu guards entries during a flush.
	mu      sync.Mutex
	entries map[string][]plugins.LogEntry
}

func (r *recorder) AppendLogs(_ context.Context, tenant string, entries []plugins.LogEntry) error {
	if r.down {
		return errors.New("down")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries[tenant] = append(r.entries[tenant], entries...)
	return nil
}

func open() (*Journal, *recorder) {
	store := &recorder{entries: map[string][]plugins.LogEntry{}}
	return New(store, slog.New(slog.DiscardHandler)), store
}

func TestPrintedBytesBecomeStorableLines(t *testing.T) {
	journal, store := open()
	var log CallLog
	log.Open(t.Context(), journal, "a", plugins.LogEntry{Call: "c"})
	fmt.Fprint(&log.Stdout, "one\r\ntw")
	fmt.Fprint(&log.Stdout, "o\x00\xff\n", strings.Repeat("x", 1<<20), "\nlast")
	log.Close(nil)
	if err := journal.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := []string{"one", "two\uFFFD\uFFFD", strings.Repeat("x", maxTextBytes) + "…", "last"}
	if len(store.entries["a"]) != len(want) {
		t.Fatalf("got %d entries", len(store.entries["a"]))
	}
	for i, entry := range store.entries["a"] {
		if entry.Message != want[i] || entry.Call != "c" {
			t.Errorf("entry %d is %.60q", i, entry.Message)
		}
	}
}

func TestOutageKeepsEntriesUpToEachTenantsBound(t *testing.T) {
	journal, store := open()
	store.down = true
	const sent = 1000
	for i := range sent {
		journal.add(t.Context(), "loud", plugins.LogEntry{Message: strings.Repeat("x", 10<<10)})
		if i%100 == 0 && journal.Flush(t.Context()) == nil {
			t.Fatal("the flush did not fail")
		}
	}
	journal.add(t.Context(), "quiet", plugins.LogEntry{Message: "hello"})
	store.down = false
	if err := journal.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	loud := store.entries["loud"]
	kept := len(loud) - 1
	if kept > maxPendingBytes/(10<<10) || !strings.HasPrefix(loud[kept].Message, fmt.Sprint(sent-kept, " log entries were dropped")) {
		t.Errorf("kept %d entries, and then %.80q", kept, loud[kept].Message)
	}
	if len(store.entries["quiet"]) != 1 {
		t.Errorf("the quiet tenant has %v", store.entries["quiet"])
	}
}

func TestManyNoisyTenantsFillNeitherTheHostNorAQuietTenantsRoom(t *testing.T) {
	journal, store := open()
	journal.Quota = func(string) int64 { return 1 << 60 }
	large := plugins.LogEntry{Message: strings.Repeat("x", 8<<10)}
	store.down = true
	for tenant := range 100 {
		for range 600 {
			journal.add(t.Context(), fmt.Sprint(tenant), large)
		}
	}
	journal.add(t.Context(), "quiet", plugins.LogEntry{Message: "hello"})
	if journal.Flush(t.Context()) == nil || journal.bytes > crowdedBytes+100*2*crowdedPendingBytes {
		t.Errorf("the journal holds %d bytes", journal.bytes)
	}
	store.down = false
	if err := journal.Flush(t.Context()); err != nil || store.entries["quiet"][0].Message != "hello" {
		t.Errorf("got %v, %v", store.entries["quiet"], err)
	}
	if journal.bytes != 0 || len(journal.drainedAt) != 0 {
		t.Errorf("%d bytes and %d tenants are left", journal.bytes, len(journal.drainedAt))
	}
}
