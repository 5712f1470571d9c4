package transfer_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func forge(records ...any) []byte {
	var file bytes.Buffer
	w := archive.NewWriter(&file)
	for _, record := range append([]any{&archive.Tenant{Name: "forged"}}, records...) {
		Must(0, w.Write(record))
	}
	Must(0, w.Close(nil))
	return file.Bytes()
}

// awaitNothingOf waits for the purge of a failed import.
func awaitNothingOf(t *testing.T, h *Host, store *testenv.Inspector, name string) {
	t.Helper()
	Eventually(t, "the purge of "+name, func() bool {
		tenant, err := h.ShowTenant(t.Context(), name)
		return errors.Is(err, fault.NotFound) || tenant.State == tenants.Active
	})
	left := store.Rows(name)
	delete(left, "plugins")    // A deleted plugin keeps its number.
	delete(left, "blob_loose") // Its sweep is the blobs' own.
	left["usage"] = slices.DeleteFunc(left["usage"], func(row string) bool { return !strings.Contains(row, "shop") })
	left["audit"] = slices.DeleteFunc(left["audit"], func(row string) bool { return !strings.Contains(row, "imported_from") })
	if maps.DeleteFunc(left, func(_ string, rows []string) bool { return len(rows) == 0 }); len(left) > 0 {
		t.Errorf("%s has rows in %v", name, slices.Sorted(maps.Keys(left)))
	}
}

func TestAFailedImportLeavesNothing(t *testing.T) {
	t.Parallel()
	key := config.NewSecretKey()
	source := on(t, start(t, "memory:", key), "default")
	source.fill()
	file, now, digest := source.export(), time.Now(), make([]byte, 32)
	lines := bytes.SplitAfter(file, []byte("\n"))
	flipped := bytes.Clone(file)
	flipped[len(file)/2] ^= 1
	job := &archive.Job{Queue: "q", ID: "j", Priority: "normal", Payload: []byte{}, EnqueuedAt: now, VisibleAt: now}
	bad := map[string][]byte{
		"not a tenant's archive":      []byte("SQLite format 3\x00"),
		"decompress it first":         {0x1f, 0x8b, 8},
		"stops in line 1":             nil,
		"format 9, newer":             bytes.Replace(file, []byte("archive 2"), []byte("archive 9"), 1),
		"line ends":                   bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")),
		"is truncated":                file[:len(file)/2],
		"before its end marker":       bytes.Join(lines[:len(lines)-2], nil),
		"does not match its checksum": flipped,
		"does not match its digest":   bytes.Join(slices.Delete(slices.Clone(lines), 3, 4), nil),
		"follows the end marker":      append(bytes.Clone(file), 'x'),
		"out of place":                forge(job, &archive.Key{Key: "k", Version: 1}),
		"is repeated":                 forge(job, job),
		"has one of admin":            forge(&archive.Token{ID: "aaaaaaaaaaaa", Name: "n", Role: "operator", SHA256: digest, CreatedAt: now}),
		"this host's limit is":        forge(&archive.Key{Key: "k", Version: 1, Value: make([]byte, 2<<20)}),
		"version is 92":               forge(&archive.Key{Key: "k", Version: 1<<63 - 1}),
		"has a NUL":                   forge(&archive.Key{Key: "\x00", Version: 1}),
		"priority is not":             forge(&archive.Job{Queue: "q", ID: "j"}),
		"have another sha256":         forge(&archive.File{SHA256: strings.Repeat("0", 64), Size: 1}, &archive.Bytes{Data: []byte("x")}),
		"do not add up":               forge(&archive.Blob{Key: "k", Size: 2}, &archive.Bytes{Data: []byte("xyz")}),
		"not among its versions":      forge(&archive.Plugin{Name: "p", Latest: 1, Active: 1, UpdatedAt: now}),
		"a place on each partition":   forge(&archive.Stream{Name: "s", Model: "ack", Partitions: 1}, &archive.Partition{}, &archive.Group{Name: "g", Generation: 1}),
		"exporting host's key":        forge(&archive.Secret{Config: archive.Config{Name: "S"}, KeyID: "other"}),
		"limit of 200000 values":      forge(&archive.Budget{Spent: make([]archive.Spending, 100_001)}),
		"weight is 0":                 forge(&archive.Settings{}),
	}
	for kind, newStore := range map[string]func(testing.TB) string{"sqlite": testenv.SQLite, "postgres": testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			ctx, url := t.Context(), newStore(t)
			h, options, names := start(t, url, key), tenants.ImportOptions{}, []string{"default"}
			if kind == "postgres" {
				_, err := h.ImportTenant(ctx, bytes.NewReader(file), options)
				contains(t, err, "name an empty one with --database")
				options.Without = []tenants.Part{tenants.PartSQL}
			}
			settings := Must(h.ShowTenant(ctx, "default")).Settings
			_, err := h.ImportTenant(ctx, bytes.NewReader(file[:len(file)-5]), options)
			contains(t, err, "is truncated")
			for want, file := range bad {
				other := options
				other.Name = strings.ToLower(rand.Text())
				_, err := h.ImportTenant(ctx, bytes.NewReader(file), other)
				contains(t, err, want)
				names = append(names, other.Name)
			}
			store := testenv.Inspect(t, url)
			for _, name := range names {
				awaitNothingOf(t, h, store, name)
			}
			if after := Must(h.ShowTenant(ctx, "default")).Settings; !reflect.DeepEqual(settings, after) {
				t.Errorf("the default tenant now has %+v", after)
			}
			again, _ := imported(t, h, file, options)
			contains(t, Get(t, again.URL("shop")).Body, "hello hush-hush")
		})
	}
}

func TestAnImportWhoseHostIsKilled(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), testenv.Postgres(t)
	doomed, survivor, store := Spawn(t, "--store", url), start(t, url, ""), testenv.Inspect(t, url)
	from, to := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := doomed.ImportTenant(ctx, from, tenants.ImportOptions{})
		ended <- err
	}()
	w := archive.NewWriter(to)
	Must(0, w.Write(&archive.Tenant{Name: "halfway"}))
	for range 3000 {
		Must(0, w.Write(&archive.Key{Key: rand.Text(), Version: 1}))
	}
	Eventually(t, "some keys", func() bool { return len(store.Rows("halfway")["kv"]) > 1000 })
	contains(t, Must(survivor.ShowTenant(ctx, "halfway")).State, "importing")
	_, read := survivor.Tenant("halfway").KV().Get(ctx, "k")
	_, again := survivor.ImportTenant(ctx, bytes.NewReader(forge()), tenants.ImportOptions{Name: "halfway"})
	_, resumed := survivor.ResumeTenant(ctx, "halfway")
	for _, err := range []error{read, again, resumed} {
		contains(t, err, "is being imported")
	}
	Must(0, doomed.Kill())
	doomed.Wait()
	to.Close()
	if err := <-ended; err == nil {
		t.Error("the import succeeded")
	}
	store.Query(`UPDATE kiln.kv SET expires_at = now() WHERE key = 'import'`) // The lease runs out.
	awaitNothingOf(t, survivor, store, "halfway")
}

// weigher notes the most that the heap holds, as bytes pass.
type weigher struct {
	passed int
	most   uint64
}

func (w *weigher) Write(p []byte) (int, error) {
	const every = 16 << 20
	if w.passed += len(p); w.passed%every < len(p) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.most = max(w.most, stats.HeapAlloc)
	}
	return len(p), nil
}

func TestMemoryDoesNotGrowWithTheTenant(t *testing.T) {
	const each = 48 << 20
	ctx, h, part := t.Context(), start(t, testenv.SQLite(t), ""), make([]byte, 512<<10)
	from, to := io.Pipe()
	go func() {
		w := archive.NewWriter(to)
		err := w.Write(&archive.Tenant{Name: "heavy"})
		for range each / len(part) {
			err = errors.Join(err, w.Write(&archive.Key{Key: rand.Text(), Version: 1, Value: part}))
		}
		to.CloseWithError(errors.Join(err, w.Write(&archive.Blob{Key: "k", Size: each, ModifiedAt: time.Now()}), w.Copy(rand.Reader, each), w.Close(nil)))
	}()
	var before, during weigher
	_, _ = before.Write(make([]byte, 16<<20))
	Must(h.ImportTenant(ctx, io.TeeReader(from, &during), tenants.ImportOptions{}))
	if report := Must(h.ExportTenant(ctx, "heavy", &during, tenants.ExportOptions{})); report.Counts["key"] != 96 || report.Counts["bytes"] != 96 {
		t.Errorf("got %+v", report)
	}
	if during.most > before.most+each*2/3 {
		t.Errorf("the heap grew from %d to %d bytes", before.most, during.most)
	}
}

// meddler changes a tenant when the first bytes of its export arrive.
type meddler struct {
	bytes.Buffer
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	if m.Len() == 0 {
		m.meddle()
	}
	return m.Buffer.Write(p)
}

func TestAnExportIsOneStateOfARunningTenant(t *testing.T) {
	for _, store := range []string{testenv.SQLite(t), testenv.Postgres(t)} {
		h := start(t, store, "")
		var bulk []any // It is more than the sockets hold, so the export waits in it.
		for range 16 {
			bulk = append(bulk, &archive.Key{Key: rand.Text(), Version: 1, Value: large[:1<<20]})
		}
		source, _ := imported(t, h, forge(bulk...), tenants.ImportOptions{})
		source.do(`blob/put {"key":"k","body":"before"}`)
		file := &meddler{meddle: func() { source.do(`blob/put {"key":"k","body":"after"}`, `queue/enqueue {"queue":"late"}`) }}
		report := Must(h.ExportTenant(t.Context(), source.Name, file, tenants.ExportOptions{}))
		if report.Counts["job"] != 0 || !bytes.Contains(file.Bytes(), []byte(`{"data":"YmVmb3Jl"}`)) {
			t.Errorf("the archive has later changes: %+v", report)
		}
	}
}
