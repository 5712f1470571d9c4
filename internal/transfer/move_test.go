package transfer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/internal/transfer"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/tenants"
)

func imported(t *testing.T, h *Host, file []byte, options tenants.ImportOptions) (side, string) {
	t.Helper()
	report, err := h.ImportTenant(t.Context(), bytes.NewReader(file), options)
	if err != nil {
		t.Fatal(err)
	}
	return on(t, h, report.Name), strings.Join(report.Notes, "\n")
}

func contains(t *testing.T, got any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%q is not in: %.2000v", want, got)
		}
	}
}

// works uses a tenant that fill made.
func (s side) works(h held) {
	t, ctx := s.t, s.t.Context()
	t.Helper()
	contains(t, Get(t, s.URL("shop")).Body, "hello hush-hush")
	s.do(`queue/resume {"queue":"work"}`)
	if job := s.Finished("work", "waiting"); job.State != queue.Succeeded {
		t.Errorf("got %+v", job)
	}
	contains(t, s.query(`SELECT max(id) FROM orders`), "[[4]]")
	s.script(`INSERT INTO notes (weight) VALUES (2)`)
	contains(t, s.query(`SELECT id, body FROM notes WHERE weight = 2`), "[[10 none]]")
	for _, broken := range []string{`INSERT INTO orders (item) VALUES ('')`, `INSERT INTO lines VALUES ('vase')`, `INSERT INTO notes (body) VALUES ('é')`, `UPDATE notes SET ordered = 99`} {
		if _, err := s.SQL().Execute(ctx, sqldb.Statement{SQL: broken}); !errors.Is(err, fault.Precondition) {
			t.Errorf("%s: %v", broken, err)
		}
	}
	Must(s.Deploy(ctx, shop("hello"))) // Its migrations would fail if they ran again.
	contains(t, s.do(`auth/validate-session {"secret":"`+h.Session+`"}`), "valid:true", "data:d")
	contains(t, s.do(`auth/verify-key {"secret":"`+h.Key+`"}`), "valid:true", "[read write]")
	contains(t, s.do(`auth/consume-token {"purpose":"reset","secret":"`+h.Once+`"}`), "consumed:true")
	contains(t, s.do(`queue/enqueue {"queue":"q","dedup_id":"once"}`), "duplicate:true id:delayed")
	contains(t, s.do(`queue/dequeue {"queue":"q"}`), "jobs:[]") // The lease still holds its concurrency key.
	var order string
	for _, job := range Must(s.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "fifo", Max: 3})).Jobs {
		order += job.ID
	}
	contains(t, order, "zam")
	contains(t, s.do(`queue/redrive {"queue":"q","ids":["dead"]}`), ":1")
	contains(t, s.do(`stream/append {"stream":"acks","records":[{"payload":"4"}]}`), "5-0")
	contains(t, s.do(`stream/read-group {"stream":"acks","group":"g","consumer":"d"}`), "id:4-0", "id:5-0")
	newest := int64(0)
	for _, entry := range Must(s.KV().Scan(ctx, kv.ScanRequest{})).Entries {
		newest = max(newest, entry.Version)
	}
	if set := Must(s.KV().Set(ctx, kv.SetRequest{Key: "new"})); set.Version <= newest {
		t.Errorf("version %d was given after %d", set.Version, newest)
	}
}

func TestATenantMovesToPostgresAndBack(t *testing.T) {
	ctx, oldKey, newKey, sqlite, postgres := t.Context(), config.NewSecretKey(), config.NewSecretKey(), testenv.SQLite(t), testenv.Postgres(t)
	laptop := start(t, sqlite, oldKey)
	server := start(t, postgres, newKey, func(c *primitives.Config) { c.Blobs.URL = "file:" + t.TempDir() })
	source := on(t, laptop, "default")
	secrets := source.fill()
	stranger := on(t, laptop, laptop.NewTenant(t).Name)
	stranger.do(`kv/set {"key":"strangers-key","value":"v"}`, `queue/enqueue {"queue":"strangers-queue"}`)
	file := source.export()
	for _, secret := range []string{"hush-hush", "aHVzaC1odXNo", secrets.Token, secrets.Session, "strangers"} {
		if bytes.Contains(file, []byte(secret)) {
			t.Errorf("the archive has %q", secret)
		}
	}

	moved, notes := imported(t, server, file, tenants.ImportOptions{DatabaseURL: testenv.TenantPostgres(t), SecretKeys: oldKey + "\n"})
	if notes != "" {
		t.Errorf("notes: %s", notes)
	}
	compare(t, source, moved, append(reads, "tokens"))
	compare(t, source, moved, []string{`usage/read {}`}, "stored_bytes", "cpu", "compile")
	if before, after := Must(laptop.ShowTenant(ctx, "default")), Must(server.ShowTenant(ctx, "default")); !reflect.DeepEqual(before.Settings, after.Settings) || after.State != tenants.Active {
		t.Errorf("%+v became %+v", before, after)
	}
	was, is := Must(source.Audit(ctx, "")).Entries, Must(moved.Audit(ctx, "")).Entries
	if oldest := is[len(is)-1]; len(is) != len(was) || !oldest.At.Equal(was[len(was)-1].At) || oldest.Target["imported_from"] != "default" {
		t.Errorf("the audit log %+v became %+v", was, is)
	}
	Must(server.With(secrets.Token).Tenant("default").KV().Get(ctx, "n"))

	// Between them the two stores have rows in every table, since only SQLite keeps the blobs' bytes.
	back, notes := imported(t, laptop, moved.export(), tenants.ImportOptions{Name: "returned", SecretKeys: newKey})
	contains(t, notes, "tokens (1) are left out", `Domain "shop.example.com" is left out`)
	compare(t, source, back, reads, "event_id")
	inPostgres, inSQLite := testenv.Inspect(t, postgres), testenv.Inspect(t, sqlite)
	arrived, returned := inPostgres.Rows("default"), inSQLite.Rows("returned")
	for _, table := range slices.Concat(inPostgres.Owned, inSQLite.Owned) {
		if len(arrived[table])+len(returned[table]) == 0 && transfer.LeftOut[table] == "" {
			t.Errorf("no row of %s arrived: export it and have fill make one, or say in transfer.LeftOut why not", table)
		}
	}
	moved.works(secrets)
	back.works(secrets)
	contains(t, source.do(`stream/depth {"stream":"acks"}`), "records:3")

	_, err := server.ImportTenant(ctx, bytes.NewReader(file), tenants.ImportOptions{Without: []tenants.Part{tenants.PartSQL}})
	contains(t, err, `tenant "default" has data`, "kv")
	_, err = laptop.ImportTenant(ctx, bytes.NewReader(file), tenants.ImportOptions{Name: stranger.Name})
	contains(t, err, "exists already")
	contains(t, Get(t, moved.URL("shop")).Body, "hello hush-hush")
}

func TestSchemasThatNoMigrationMade(t *testing.T) {
	h := start(t, testenv.SQLite(t), "")
	count := 0
	copyOf := func(from side, database string) (side, string, error) {
		count++
		name := fmt.Sprint("copy", count)
		report, err := h.ImportTenant(from.t.Context(), bytes.NewReader(from.export()), tenants.ImportOptions{Name: name, DatabaseURL: database})
		return on(from.t, h, name), strings.Join(report.Notes, "\n"), err
	}
	t.Run("sqlite", func(t *testing.T) {
		source := on(t, h, h.NewTenant(t).Name)
		source.script(`
			CREATE TABLE child (parent REFERENCES "Par""ent", n NUMERIC, twice AS (n * 2), at DATETIME DEFAULT CURRENT_TIMESTAMP);
			CREATE TABLE "Par""ent" (id TEXT PRIMARY KEY COLLATE NOCASE CHECK (id <> ''), salt DEFAULT (random())) WITHOUT ROWID;
			CREATE TABLE fired (n INTEGER); CREATE TRIGGER fire AFTER INSERT ON child BEGIN INSERT INTO fired VALUES (1); END;
			CREATE VIEW sums AS SELECT sum(n) FROM child; CREATE UNIQUE INDEX partial ON child (n) WHERE n > 1;
			INSERT INTO "Par""ent" VALUES ('a', 9223372036854775807); INSERT INTO child VALUES ('a', 1.5, '2030-01-02 03:04:05');
			WITH RECURSIVE up (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM up WHERE n < 3000) INSERT INTO fired SELECT n FROM up`)
		translated, notes, err := copyOf(source, testenv.TenantPostgres(t))
		contains(t, fmt.Sprint(err, notes), "<nil>", `trigger "fire" is left out`, `view "sums"`, `index "partial"`, "COLLATE, CHECK", "GENERATED", "default, random()")
		contains(t, translated.query(`SELECT *, (SELECT count(*) FROM fired), (SELECT salt FROM "par""ent") FROM child`), "[[a 1.5 3 2030-01-02 03:04:05 +0000 UTC 3000 9223372036854775807]]")

		source.script(`CREATE TABLE odd (v); INSERT INTO odd VALUES (1), (1.0), ('1'), (x'31'), (NULL), (CAST(x'ff' AS TEXT)), (9e999)`)
		same, notes, err := copyOf(source, "")
		if err != nil || notes != "" {
			t.Fatal(err, notes)
		}
		for _, query := range []string{`SELECT type, name, sql FROM sqlite_schema ORDER BY name`, `SELECT typeof(v), hex(v) FROM odd`, `SELECT count(*) FROM fired`, `SELECT twice, +at FROM child`} {
			contains(t, same.query(query), source.query(query))
		}
		database := testenv.TenantPostgres(t)
		_, _, err = copyOf(source, database)
		contains(t, err, `table "odd": column "v" has values of several types`)
		if left := testenv.Inspect(t, database).Query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`); len(left) > 0 {
			t.Errorf("the failed import left %v", left)
		}
	})
	t.Run("postgres", func(t *testing.T) {
		source := on(t, h, h.NewTenant(t).Name)
		source.do(`sql/attach {"url":"` + testenv.TenantPostgres(t) + `"}`)
		source.script(`
			CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE SEQUENCE tickets; SELECT nextval('tickets'), nextval('tickets');
			CREATE TABLE people (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, boss integer REFERENCES people, feels mood DEFAULT 'glad', tags text[], doc jsonb,
				owes numeric(30, 2) CHECK (owes > 0), born date, twice integer GENERATED ALWAYS AS (id * 2) STORED);
			CREATE INDEX people_doc ON people USING gin (doc); CREATE TABLE fired (n serial);
			CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO fired DEFAULT VALUES; RETURN NULL; END $$;
			CREATE TRIGGER fire AFTER INSERT ON people FOR EACH ROW EXECUTE FUNCTION fire(); CREATE VIEW bosses AS SELECT boss FROM people;
			INSERT INTO people (boss, tags, doc, owes, born) VALUES (2, '{a,b}', '{"k": 1}', 1234567890123456789012.34, '2001-02-03'), (NULL, NULL, NULL, NULL, NULL)`)
		same, notes, err := copyOf(source, testenv.TenantPostgres(t))
		if err != nil || notes != "" {
			t.Fatal(err, notes)
		}
		translated, notes, err := copyOf(source, "")
		contains(t, fmt.Sprint(err, notes), "<nil>", `function "fire()"`, `trigger "fire"`, `sequence "tickets"`, "CHECK", "no longer numbered")
		contains(t, translated.query(`SELECT * FROM people ORDER BY id`), source.query(`SELECT * FROM people ORDER BY id`))
		for _, s := range []side{source, same} {
			s.script(`INSERT INTO people (boss) VALUES (nextval('tickets'))`)
		}
		for _, query := range []string{`SELECT * FROM people ORDER BY id`, `SELECT * FROM fired`, `SELECT * FROM bosses`, `SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1`,
			`SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'people'::regclass ORDER BY 1`} {
			contains(t, same.query(query), source.query(query))
		}

		used := testenv.TenantPostgres(t)
		testenv.AsSuperuser(t, used, `CREATE TABLE precious (n integer); GRANT ALL ON precious TO PUBLIC`)
		_, _, err = copyOf(source, used)
		contains(t, err, "is not empty")
		source.script(`CREATE SCHEMA more; CREATE TABLE more.hidden (n integer)`)
		_, err = h.ExportTenant(t.Context(), source.Name, io.Discard, tenants.ExportOptions{})
		contains(t, err, "more.hidden cannot be copied", "--without sql")
		contains(t, string(source.export(tenants.PartSQL)), "made without sql")
	})
}

func TestMigrationsThatDoNotMatchTheDatabase(t *testing.T) {
	ctx, h := t.Context(), start(t, "memory:", "")
	source := on(t, h, h.NewTenant(t).Name)
	upload := func(name, migration string) *plugins.Upload {
		return &plugins.Upload{Source: []byte("name = '" + name + "'\nmodule = 'a.js'"), Files: map[string][]byte{"a.js": []byte("export default { job() {} }"), "migrations/1.sql": []byte(migration)}}
	}
	local := upload("local", `CREATE TABLE visits (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO visits VALUES (7)`)
	Must(source.Deploy(ctx, local))
	Must(source.Deploy(ctx, upload("portable", `CREATE TABLE items (n integer)`)))
	source.script(`ALTER TABLE items ADD colour TEXT; INSERT INTO items VALUES (1, 'red')`)
	source.do(`secret/set {"name":"S","value":"v"}`)
	source.Configure(func(s *tenants.Settings) { s.Weight = 9 })

	moved, notes := imported(t, h, source.export(), tenants.ImportOptions{
		Name: "moved", DatabaseURL: testenv.TenantPostgres(t), Without: []tenants.Part{tenants.PartSecrets, tenants.PartSettings},
	})
	contains(t, notes, `plugin "local" do not run on postgres`, `Column "colour" of table "items" is in no migration`)
	contains(t, moved.query(`SELECT * FROM visits, items`), "[[7 1 red]]")
	contains(t, moved.do(`secret/list {}`), "secrets:[]")
	if got := Must(h.ShowTenant(ctx, "moved")).Settings; !reflect.DeepEqual(got, tenants.DefaultSettings()) {
		t.Errorf("got %+v", got)
	}
	Must(moved.Deploy(ctx, local))

	source.script(`INSERT INTO items VALUES ('many', NULL)`)
	_, err := h.ImportTenant(ctx, bytes.NewReader(source.export()), tenants.ImportOptions{Name: "refused", DatabaseURL: testenv.TenantPostgres(t)})
	contains(t, err, `table "items"`, `"many"`)
}

func TestAPendingOutboxRowIsRelayedAfterTheMove(t *testing.T) {
	h := start(t, "memory:", "")
	source := on(t, h, Must(h.SuspendTenant(t.Context(), h.NewTenant(t).Name)).Name)
	source.script(Must(outbox.Schema("sqlite")) + `INSERT INTO kiln_outbox (destination) VALUES ('events')`)
	for name, database := range map[string]string{"in-sqlite": "", "in-postgres": testenv.TenantPostgres(t)} {
		moved, _ := imported(t, h, source.export(), tenants.ImportOptions{Name: name, DatabaseURL: database})
		Eventually(t, "the row's job", func() bool { return Must(moved.Queue().Stats(t.Context(), "events")).Ready == 1 })
		moved.script(`INSERT INTO kiln_outbox (destination) VALUES ('events')`)
		contains(t, moved.query(`SELECT max(id) FROM kiln_outbox`), "[[2]]")
	}
}

func TestStreamsAndBlobsOutsideTheStore(t *testing.T) {
	kafka := kfake.MustCluster(kfake.SeedTopics(1, "theirs"))
	defer kafka.Close()
	h := start(t, "memory:", "", func(c *primitives.Config) {
		c.Blobs.URL, c.Streams.Redis, c.Streams.Kafka.Brokers = testenv.Bucket(t), testenv.Valkey(t).URL(), kafka.ListenAddrs()
	})
	source, records := on(t, h, h.NewTenant(t).Name), `"records":[{"key":"k","payload":"a"},{"key":"k","payload":"b"},{"key":"k","payload":"c","metadata":{"m":"n"}}]}`
	source.do(`blob/put {"key":"k","body":"in a bucket"}`, `stream/bind {"stream":"bound","backend":"kafka","remote":"theirs"}`,
		`stream/create {"stream":"log","partitions":1}`, `stream/create-group {"stream":"log","group":"g","start":"earliest"}`, `stream/append {"stream":"log",`+records,
		`stream/create {"stream":"acks","model":"ack"}`, `stream/create-group {"stream":"acks","group":"g"}`, `stream/append {"stream":"acks",`+records)
	source.do(`stream/commit {"stream":"log","group":"g","receipts":["`+first(source.do(`stream/poll {"stream":"log","group":"g","member":"m","max":1}`), "records", "receipt")+`"]}`,
		`stream/leave {"stream":"log","group":"g","member":"m"}`)
	source.do(`stream/ack {"stream":"acks","group":"g","ids":["` + first(source.do(`stream/read-group {"stream":"acks","group":"g","consumer":"c","max":2}`), "records", "id") + `"]}`)

	copied, notes := imported(t, h, source.export(), tenants.ImportOptions{Name: "copied", Suspended: true})
	contains(t, notes, `"bound" is left out`, "copied from Kafka", "copied from Redis")
	contains(t, Must(h.ShowTenant(t.Context(), "copied")).State, "suspended")
	compare(t, source, copied, []string{`blob/get {"key":"k"}`, `stream/read {"stream":"log","from":"earliest"}`, `stream/lag {"stream":"log"}`, `stream/lag {"stream":"acks"}`}, "event_id")
	second := source.do(`stream/claim {"stream":"acks","group":"g","consumer":"d","min_idle":"0s"}`)
	contains(t, copied.do(`stream/claim {"stream":"acks","group":"g","consumer":"d","min_idle":"0s"}`), "payload:b", "deliveries:2", first(second, "records", "message_id"))
	if rest := copied.do(`stream/read-group {"stream":"acks","group":"g","consumer":"d"}`); first(rest, "records", "payload") != "c" {
		t.Errorf("got %s", Must(json.Marshal(rest)))
	}
}
