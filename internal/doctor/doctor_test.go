package doctor_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/doctor"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

var impatient = tenants.DoctorRequest{Patience: wire.Duration(time.Microsecond)}

// finds checks for findings, each given as "SEVERITY CHECK some of its message".
func finds(t *testing.T, d tenants.Diagnosis, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !has(d, want) {
			t.Errorf("no finding is %q in %+v", want, d.Findings)
		}
	}
}

func has(d tenants.Diagnosis, want string) bool {
	parts := append(strings.SplitN(want, " ", 3), "")
	for _, f := range d.Findings {
		if string(f.Severity) == parts[0] && f.Check == parts[1] && strings.Contains(f.Message, parts[2]) && (f.Fix == "") == (f.Severity == tenants.SeverityOK) {
			return true
		}
	}
	return false
}

func alone(t *testing.T, config primitives.Config) tenants.Diagnosis {
	return Must(doctor.Doctor{Config: config}.Examine(t.Context(), impatient))
}

func migrated(t *testing.T, store string) primitives.Config {
	config := primitives.Config{Store: store}
	Must(0, Must(primitives.Open(t.Context(), config)).Close())
	return config
}

func operate(t *testing.T, h *Host, tenant string, requests ...string) {
	t.Helper()
	for _, request := range requests {
		operation, body, _ := strings.Cut(request, " ")
		if got := Do(t, "POST", h.AdminURL+"/v1/tenants/"+tenant+"/"+operation, body, "Authorization", "Bearer "+Token); got.Status != 200 {
			t.Fatalf("%s: %+v", request, got)
		}
	}
}

func TestPostgres(t *testing.T) {
	ctx, config := t.Context(), primitives.Config{Store: testenv.Postgres(t)}
	finds(t, alone(t, config), "ok store", "ok permissions", "warning schema No host has used", "ok listen")
	if tables := testenv.Inspect(t, config.Store); len(tables.Owned)+len(tables.Shared) > 0 {
		t.Fatal("the doctor made a schema")
	}
	migrated(t, config.Store)
	finds(t, alone(t, config), "ok store", "ok permissions", "ok schema", "ok listen", "ok clock", "ok blobs")

	t.Run("an old transaction", func(t *testing.T) {
		conn := Must(pgx.Connect(ctx, config.Store))
		defer conn.Close(ctx)
		Must(conn.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM kiln.kv`))
		finds(t, alone(t, config), fmt.Sprintf("warning vacuum session %d ", conn.PgConn().PID()))
		finds(t, Must(doctor.Doctor{Config: config}.Examine(ctx, tenants.DoctorRequest{})), "ok vacuum")
	})
	t.Run("a pooler", func(t *testing.T) {
		pooled := primitives.Config{Store: testenv.PgBouncer(t, config.Store) + "&default_query_exec_mode=cache_describe"}
		finds(t, alone(t, pooled), "ok schema", "warning listen had not arrived")
		pooled.ListenURL = config.Store
		finds(t, alone(t, pooled), "ok listen arrived")
	})
	t.Run("a role with too few rights", func(t *testing.T) {
		weak := Must(url.Parse(config.Store))
		role := "weak_" + weak.Path[1:]
		weak.User = url.UserPassword(role, "secret")
		wrong := alone(t, primitives.Config{Store: weak.String()})
		if finds(t, wrong, "failure store password authentication failed"); strings.Contains(fmt.Sprint(wrong), "secret") {
			t.Errorf("the password is in %+v", wrong)
		}
		for _, step := range [][2]string{
			{"CREATE ROLE %s LOGIN PASSWORD 'secret'", "failure permissions may not use the schema"},
			{"GRANT USAGE ON SCHEMA kiln TO %s; GRANT SELECT ON ALL TABLES IN SCHEMA kiln TO %[1]s", "failure permissions may not read and write"},
			{"GRANT ALL ON ALL TABLES IN SCHEMA kiln TO %s; GRANT ALL ON ALL SEQUENCES IN SCHEMA kiln TO %[1]s", "warning permissions not migrate"},
			{"ALTER ROLE %s SET default_transaction_read_only = on", "failure store takes no writes"},
		} {
			testenv.AsSuperuser(t, config.Store, fmt.Sprintf(step[0], role))
			finds(t, alone(t, primitives.Config{Store: weak.String()}), step[1])
		}
	})
}

func TestTheSchemaIsJudgedAndLeftAlone(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		if store == "memory:" {
			finds(t, alone(t, primitives.Config{Store: store}), "failure store not a store")
			return
		}
		config, tables := migrated(t, store), testenv.Inspect(t, store)
		tables.Query(`DELETE FROM kiln.migrations WHERE version_id > 9`)
		finds(t, alone(t, config), "warning schema version 9,")
		tables.Query(`UPDATE kiln.migrations SET version_id = 9999 WHERE version_id = (SELECT max(version_id) FROM kiln.migrations WHERE version_id = 9)`)
		finds(t, alone(t, config), "failure schema version 9999, newer")
	})
}

func TestASQLiteFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#%41 name.db")
	config := primitives.Config{Store: "sqlite:" + path}
	config.Blobs.URL = "file:" + path + ".blobs"
	finds(t, alone(t, config), "failure store cannot be found", "failure blobs cannot be read")
	if made := Must(os.ReadDir(filepath.Dir(path))); len(made) > 0 {
		t.Errorf("the doctor made %v", made)
	}
	config = migrated(t, config.Store)
	before := Must(os.ReadFile(path))
	finds(t, alone(t, config), "ok store", "ok permissions", "ok schema")
	if !bytes.Equal(before, Must(os.ReadFile(path))) {
		t.Error("the doctor changed the file")
	}
	Must(0, os.Chmod(path+".key", 0o644))
	finds(t, alone(t, config), "warning permissions .key")
	copy(before[len(before)-3*4096:], bytes.Repeat([]byte{0xff}, 3*4096))
	Must(0, os.WriteFile(path, before, 0o600))
	finds(t, alone(t, config), "failure store cannot be read")
}

func TestOtherBackends(t *testing.T) {
	ctx, minio, valkey, kafka := t.Context(), testenv.S3(t), testenv.Valkey(t), kfake.MustCluster()
	config := primitives.Config{Store: testenv.SQLite(t)}
	config.Blobs.URL, config.Streams.Redis, config.Streams.Kafka.Brokers = minio.URL(Must(minio.NewBucket())), valkey.URL(), kafka.ListenAddrs()
	h := Start(t, host.Config{Backend: config})
	operate(t, h, "default", `blob/put {"key":"k","body":"b"}`, `stream/create {"stream":"s"}`)
	well := Must(h.Doctor(ctx, impatient))
	if finds(t, well, "ok store", "ok blobs took a write", "ok redis", "ok kafka"); well.Failed() {
		t.Errorf("got %+v", well)
	}
	finds(t, alone(t, primitives.Config{Store: config.Store}), "failure blobs written with --blobs s3", "failure streams kept in kafka")
	h.Stop()
	valkey.Stop()
	kafka.Close()
	config.Blobs.URL = minio.URL("absent")
	finds(t, alone(t, config), "failure blobs The bucket cannot be used", "failure redis", "failure kafka")
}

func TestASecretWhoseKeyIsGone(t *testing.T) {
	config := primitives.Config{Store: testenv.SQLite(t)}
	h := Start(t, host.Config{Backend: config})
	operate(t, h, "default", `secret/set {"name":"OLD","value":"v"}`)
	h.Stop()
	const anotherKey = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	Must(0, os.WriteFile(strings.TrimPrefix(config.Store, "sqlite:")+".key", []byte(anotherKey), 0o600))
	h = Start(t, host.Config{Backend: config})
	operate(t, h, "default", `secret/set {"name":"NEW","value":"v"}`)
	got := Must(h.Doctor(t.Context(), impatient))
	if finds(t, got, `failure secrets "OLD" is sealed by key`); has(got, `failure secrets "NEW"`) {
		t.Errorf("got %+v", got)
	}
}

func TestClockSkewAndPages(t *testing.T) {
	ctx := t.Context()
	h := Start(t, host.Config{Backend: primitives.Config{Clock: func() time.Time { return time.Now().Add(time.Hour) }}})
	for range 25 {
		Must(h.SuspendTenant(ctx, h.NewTenant(t).Name))
	}
	first := Must(h.Doctor(ctx, tenants.DoctorRequest{}))
	finds(t, first, "warning clock behind the store's", "warning store in memory", "warning tenant suspended")
	if rest := Must(h.Doctor(ctx, tenants.DoctorRequest{Cursor: first.Cursor})); len(rest.Findings) != 6 || rest.Cursor != "" {
		t.Errorf("got %+v", rest)
	}
}

func TestWhatIsStuckInATenant(t *testing.T) {
	ctx, blobs := t.Context(), filepath.Join(t.TempDir(), "blobs")
	config := primitives.Config{Store: testenv.SQLite(t)}
	config.Blobs.URL = "file:" + blobs
	h := Start(t, host.Config{Backend: config})
	tenant, neighbour := h.NewTenant(t), h.NewTenant(t)
	Must(tenant.Deploy(ctx, &plugins.Upload{
		Source: []byte("name = \"app\"\nmodule = \"a.js\"\n[[job]]\nqueue = \"work\"\n"),
		Files:  map[string][]byte{"a.js": []byte("export default { job() {} }")},
	}))
	own := h.With(tenant.NewToken(tenants.RoleRead).Secret).Tenant(tenant.Name)
	if got := Must(own.Doctor(ctx, impatient)); len(got.Findings) > 0 {
		t.Fatalf("got %+v", got)
	}
	schema := Must(os.ReadFile(filepath.Join(testenv.Root(t), "primitives/outbox/sqlite.sql")))
	gone := testenv.TenantPostgres(t)
	operate(t, h, tenant.Name,
		`queue/enqueue {"queue":"orphans"}`, `queue/pause {"queue":"it's $(paused)"}`, `queue/enqueue {"queue":"it's $(paused)"}`,
		`stream/create {"stream":"s"}`, `stream/create-group {"stream":"s","group":"g"}`, `stream/pause {"stream":"s","group":"g","partition":2}`,
		fmt.Sprintf(`sql/execute-script {"sql":%q}`, string(schema)+`INSERT INTO kiln_outbox (target, destination) VALUES ('stream', 'absent')`),
		`outbox/attach {"source":"shop","url":"`+gone+`"}`, `blob/put {"key":"k","body":"b"}`,
		`schedule/set {"name":"broken","cron":"@yearly","queue":"q"}`)
	tables := testenv.Inspect(t, config.Store)
	tables.Query(`UPDATE kiln.schedules SET spec = x'00', next_at = 1, wake_at = 1`)
	testenv.AsSuperuser(t, gone, "ALTER ROLE "+Must(url.Parse(gone)).User.Username()+" NOLOGIN")
	Must(0, os.RemoveAll(blobs))
	tenant.Configure(func(s *tenants.Settings) { s.Quota.MemoryBytes = 64 << 10 })

	var got tenants.Diagnosis
	Eventually(t, "the relay and the scheduler to fail", func() bool {
		got = Must(own.Doctor(ctx, impatient))
		return has(got, "warning outbox could not be relayed") && has(got, `failure schedules "broken" cannot fire`)
	})
	finds(t, got, `warning queues "orphans" has no consumer`, "warning queues is paused", `warning streams Partition 2 of stream "s"`,
		`failure outbox "shop" cannot be read`, `failure blobs "k" cannot be read`, `failure plugins "app" cannot load`, "failure schedules The scheduler is")
	if text := fmt.Sprint(got); strings.Contains(text, blobs) || strings.Contains(text, "127.0.0.1") || !strings.Contains(text, `queue resume 'it'\''s $(paused)'`) {
		t.Errorf("got %s", text)
	}
	if got := Must(neighbour.Doctor(ctx, impatient)); len(got.Findings) > 0 {
		t.Errorf("the neighbour has %+v", got)
	}
	finds(t, Must(h.Doctor(ctx, impatient)), "failure blobs The folder cannot be used", "warning queues no consumer")

	kiln := func(wantCode int, want string, args ...string) {
		t.Helper()
		cmd := exec.Command(Binary(t), append([]string{"doctor", "--patience=1us"}, args...)...)
		cmd.Env = append(Environment(), "KILN_URL="+h.AdminURL, "KILN_TOKEN="+Token)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != wantCode || !strings.Contains(string(output), want) {
			t.Errorf("%v: %v: %s", args, cmd.ProcessState, output)
		}
	}
	kiln(1, "Fix: Correct the cause, then `kiln --tenant "+tenant.Name+" stream resume --partition 2 s g`")
	kiln(0, "Failures: 0. Warnings: 0.", "--tenant", neighbour.Name)
	kiln(1, `{"check":"queues","severity":"warning","tenant":"`+tenant.Name, "--json")

	operate(t, h, neighbour.Name, `schedule/set {"name":"often","cron":"* * * * * *","queue":"q"}`)
	h.Stop()
	kiln(1, "needs no host")
	Eventually(t, "an occurrence that no host fires", func() bool {
		return has(Must(doctor.Doctor{Config: config}.ExamineTenant(ctx, neighbour.Name, impatient)), "failure schedules behind, with 1 due")
	})
	tables.Query(`DELETE FROM kiln.files`)
	tables.Query(`UPDATE kiln.live_jobs SET queue = 'work' WHERE queue = 'orphans'`)
	finds(t, alone(t, config), "failure plugins no longer stored", `warning queues "work" is behind`, "warning outbox could not be relayed")
	kiln(1, "The scheduler is", "--store", config.Store)
}
