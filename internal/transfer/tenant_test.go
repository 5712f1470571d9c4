package transfer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/tenants"
)

// side is a tenant on a host.
type side struct {
	*Tenant
	t    *testing.T
	host *Host
}

func start(t *testing.T, store, key string, change ...func(*primitives.Config)) *Host {
	backend := primitives.Config{Store: store, Config: config.Options{SecretKeys: key}}
	for _, change := range change {
		change(&backend)
	}
	return Start(t, host.Config{Backend: backend})
}

func on(t *testing.T, h *Host, name string) side { return side{h.As(t, name), t, h} }

// do makes requests of the API, each an operation and its JSON or a path to GET, and returns the last answer.
func (s side) do(requests ...string) (answer map[string]any) {
	s.t.Helper()
	for _, request := range requests {
		path, body, isPost := strings.Cut(request, " ")
		got := Do(s.t, map[bool]string{true: "POST", false: "GET"}[isPost], s.host.AdminURL+"/v1/tenants/"+s.Name+"/"+path, body, "Authorization", "Bearer "+Token)
		decoder := json.NewDecoder(strings.NewReader(got.Body))
		decoder.UseNumber()
		if answer = nil; decoder.Decode(&answer) != nil || got.Status != 200 {
			s.t.Fatalf("%s: %d %s", request, got.Status, got.Body)
		}
	}
	return answer
}

func (s side) script(sql string) {
	s.t.Helper()
	s.do(`sql/execute-script {"sql":` + string(Must(json.Marshal(sql))) + `}`)
}

func (s side) query(sql string) string {
	s.t.Helper()
	return fmt.Sprint(Must(s.SQL().Query(s.t.Context(), sqldb.Statement{SQL: sql})).Rows)
}

func (s side) export(without ...tenants.Part) []byte {
	var file bytes.Buffer
	Must(s.host.ExportTenant(s.t.Context(), s.Name, &file, tenants.ExportOptions{Without: without}))
	return file.Bytes()
}

func first(answer map[string]any, list, field string) string {
	return answer[list].([]any)[0].(map[string]any)[field].(string)
}

const manifest = `name = "shop"
module = "shop.js"
[[http]]
path = "/"
[[job]]
queue = "work"
concurrency = 3
[[schedule]]
name = "declared"
cron = "@yearly"
queue = "work"
`

func shop(greeting string) *plugins.Upload {
	return &plugins.Upload{Source: []byte(manifest), Files: map[string][]byte{
		"shop.js": []byte(`export default {
			async fetch(request, env) { console.log("asked"); return new Response("` + greeting + ` " + await env.secrets.get("KEY")) },
			async job(job, env) { await env.sql.execute("INSERT INTO orders (item) VALUES ('from a job')"); return "ran" },
		}`),
		"migrations/1_orders.sqlite.sql":   []byte(`CREATE TABLE orders (id INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL CHECK (item <> ''), paid BOOLEAN, at TIMESTAMP)`),
		"migrations/1_orders.postgres.sql": []byte(`CREATE TABLE orders (id bigserial PRIMARY KEY, item text NOT NULL CHECK (item <> ''), paid boolean, at timestamptz)`),
		"migrations/2_stock.sql": []byte(`CREATE TABLE stock (item text PRIMARY KEY, spare bigint); INSERT INTO stock VALUES ('mug', 5), ('vase', 1);
			CREATE TABLE lines (item text REFERENCES stock); INSERT INTO lines VALUES ('mug'); CREATE VIEW scarce AS SELECT item FROM stock WHERE spare < 3`),
	}}
}

var large = func() []byte {
	body := make([]byte, 1<<20+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(body)
	return body
}()

// held is what the tenant's users and programs hold.
type held struct{ Token, Session, Key, Once string }

// fill gives a tenant something in every primitive.
func (s side) fill() (h held) {
	ctx := s.t.Context()
	s.Configure(func(settings *tenants.Settings) {
		settings.Weight, settings.Quota.Plugins, settings.Domains = 7, 12, map[string]string{"shop.example.com": "shop"}
	})
	s.do(`secret/set {"name":"KEY","value":"hush-hush"}`, `config/set {"key":"colour","value":"red"}`, `config/set {"key":"empty","value":""}`,
		`flag/set {"name":"beta","enabled":true,"percent":30,"allow":["ann"]}`)
	for _, greeting := range []string{"old", "hello"} {
		Must(s.Deploy(ctx, shop(greeting)))
	}
	Must(s.Canary(ctx, "shop", Must(s.Upload(ctx, shop("hello"))).Number, 10))
	Get(s.t, s.URL("shop"))
	s.Logged("asked")
	s.Run(queue.EnqueueRequest{Queue: "work", ID: "done"})

	s.do(`queue/configure {"queue":"q","policy":{"max_attempts":4,"backoff":{"initial":"1h"},"concurrency":2,"on_dead":"morgue"}}`)
	for id, settle := range map[string]string{"succeeded": `ack {"result":"r",`, "dead": `nack {"permanent":true,"error":"no",`, "retrying": `nack {"error":"later","delay":"1h",`} {
		s.do(`queue/enqueue {"queue":"q","id":"` + id + `","payload":{"base64":"AP8="},"kind":"k","metadata":{"a":"b"}}`)
		s.do(`queue/` + settle + `"receipt":"` + first(s.do(`queue/dequeue {"queue":"q"}`), "jobs", "receipt") + `"}`)
	}
	s.do(`queue/enqueue {"queue":"q","id":"leased","concurrency_key":"c"}`)
	s.do(`queue/heartbeat {"lease":"1h","checkpoint":"half","progress":"50%","receipt":"`+first(s.do(`queue/dequeue {"queue":"q"}`), "jobs", "receipt")+`"}`,
		`queue/enqueue {"queue":"q","id":"cancelled"}`, `queue/cancel {"queue":"q","id":"cancelled"}`,
		`queue/enqueue {"queue":"q","id":"delayed","delay":"1h","priority":"low","max_attempts":9,"dedup_id":"once","dedup_window":"1h"}`,
		`queue/enqueue {"queue":"q","id":"ready","concurrency_key":"c"}`,
		`queue/enqueue-many {"items":[{"queue":"fifo","id":"z"},{"queue":"fifo","id":"a"},{"queue":"fifo","id":"m"}]}`,
		`queue/pause {"queue":"work"}`, `queue/enqueue {"queue":"work","id":"waiting"}`,

		`kv/set {"key":"ünï/\n","value":{"base64":"AP8="},"ttl":"1h"}`, `kv/set {"key":"empty","value":""}`, `kv/increment {"key":"n","by":1}`, `kv/increment {"key":"n","by":2}`,
		`inbox/record {"consumer":"c","id":"m"}`,
		`ratelimit/check {"policy":{"name":"p","limit":10,"period":"8000h"},"subject":"s","cost":4}`,
		`ratelimit/check {"policy":{"name":"w","algorithm":"sliding-window","limit":10,"period":"1h"},"cost":3}`,
		`schedule/set {"name":"s","cron":"0 2 1 1 *","zone":"Europe/Berlin","queue":"q","payload":"p","priority":"high","metadata":{"a":"b"}}`,
		`schedule/set {"name":"resting","at":"2090-01-01T00:00:00Z","queue":"q"}`, `schedule/pause {"name":"resting"}`,
		`blob/put {"key":"small","body":"b","content_type":"text/plain","metadata":{"a":"b"}}`, `blob/put {"key":"empty","body":""}`,

		`stream/create {"stream":"acks","model":"ack"}`, `stream/create-group {"stream":"acks","group":"g"}`,
		`stream/append {"stream":"acks","records":[{"payload":"0"},{"payload":"1"},{"payload":"2","event_id":"e"},{"payload":"3","metadata":{"a":"b"}}]}`,
		`stream/read-group {"stream":"acks","group":"g","consumer":"c","max":3}`, `stream/ack {"stream":"acks","group":"g","ids":["1-0","3-0"]}`,
		`stream/trim {"stream":"acks","keep":3}`, `stream/create-group {"stream":"acks","group":"late","start":"latest"}`,
		`stream/create {"stream":"log","partitions":2,"max_age":"100h","max_bytes":100000}`, `stream/create-group {"stream":"log","group":"g","start":"earliest"}`,
		`stream/append {"stream":"log","records":[{"key":"a","payload":"1"},{"key":"d","payload":"2"},{"key":"a","payload":"3"}]}`)
	s.do(`stream/commit {"stream":"log","group":"g","receipts":["`+first(s.do(`stream/poll {"stream":"log","group":"g","member":"m","max":1}`), "records", "receipt")+`"]}`,
		`stream/leave {"stream":"log","group":"g","member":"m"}`, `stream/pause {"stream":"log","group":"g","partition":1}`)
	Must(s.Blob().Upload(ctx, blob.WriteRequest{Key: "large"}, bytes.NewReader(large), int64(len(large))))

	s.script(`INSERT INTO orders (item, paid, at) VALUES ('mug', true, '2030-01-02T03:04:05.000006Z'), ('gone', false, NULL); DELETE FROM orders WHERE item = 'gone';
		DELETE FROM stock WHERE item = 'vase'; UPDATE stock SET spare = 2;
		CREATE TABLE Notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL DEFAULT 'none' UNIQUE, data BLOB, weight REAL, ordered INTEGER REFERENCES orders ON DELETE CASCADE);
		CREATE INDEX notes_weight ON Notes (weight); INSERT INTO Notes VALUES (4, 'é', x'00ff', 0.1, 1), (9, '', x'', NULL, NULL);`)
	s.script(Must(outbox.Schema("sqlite")) + `INSERT INTO kiln_outbox (target, destination, payload, metadata) VALUES ('stream', 'absent', x'01', '{"a": "b"}')`)
	Eventually(s.t, "the outbox's row to fail", func() bool { return s.do(`outbox/status {}`)["failed"] == json.Number("1") })
	s.do(`usage/read {}`)
	return held{
		Token:   s.NewToken(tenants.RoleData).Secret,
		Session: s.do(`auth/create-session {"subject":"ann","data":"d"}`)["secret"].(string),
		Key:     s.do(`auth/create-key {"subject":"ann","name":"cli","scopes":["read","write"]}`)["secret"].(string),
		Once:    s.do(`auth/create-token {"purpose":"reset","payload":"p"}`)["secret"].(string),
	}
}

// reads are the public reads that cover what fill made.
var reads = []string{
	`plugins`, `plugins/shop/versions`, `config/list {}`, `flag/list {}`, `flag/evaluate {"name":"beta","subject":"ann"}`, `secret/list {}`,
	`kv/scan {"values":true}`, `inbox/seen {"consumer":"c","ids":["m","other"]}`, `auth/list-keys {}`,
	`queue/queues {}`, `queue/stats {"queue":"q"}`, `queue/list {"queue":"q"}`, `queue/list {"queue":"morgue"}`, `queue/list {"queue":"work"}`,
	`queue/status {"queue":"q","id":"succeeded"}`, `queue/status {"queue":"q","id":"dead"}`, `queue/status {"queue":"q","id":"retrying"}`,
	`queue/status {"queue":"q","id":"leased"}`, `queue/status {"queue":"q","id":"cancelled"}`, `queue/status {"queue":"q","id":"delayed"}`,
	`ratelimit/peek {"policy":{"name":"p","limit":10,"period":"8000h"},"subject":"s"}`,
	`ratelimit/peek {"policy":{"name":"w","algorithm":"sliding-window","limit":10,"period":"1h"}}`,
	`schedule/list {}`, `schedule/status {"name":"s"}`,
	`blob/list {}`, `blob/get {"key":"small"}`, `blob/get {"key":"empty"}`, `blob/get {"key":"large"}`,
	`stream/list {}`, `stream/depth {"stream":"acks"}`, `stream/read {"stream":"acks","from":"earliest"}`, `stream/lag {"stream":"acks"}`, `stream/pending {"stream":"acks","group":"g"}`,
	`stream/depth {"stream":"log"}`, `stream/read {"stream":"log","from":"earliest"}`, `stream/lag {"stream":"log"}`,
	`sql/query {"sql":"SELECT * FROM orders ORDER BY id"}`, `sql/query {"sql":"SELECT * FROM stock"}`, `sql/query {"sql":"SELECT * FROM lines"}`,
	`sql/query {"sql":"SELECT * FROM scarce"}`, `sql/query {"sql":"SELECT * FROM Notes ORDER BY id"}`,
	`sql/query {"sql":"SELECT event_id, payload, created_at FROM kiln_outbox"}`, `outbox/status {}`, `logs/read {}`,
}

// drop removes fields, at any depth, and puts a read's records in one order.
func drop(value any, fields ...string) any {
	switch value := value.(type) {
	case map[string]any:
		for _, field := range fields {
			delete(value, field)
		}
		for name, inner := range value {
			value[name] = drop(inner, fields...)
		}
		if records, ok := value["records"].([]any); ok {
			byPlace := map[string]any{}
			for _, record := range records {
				r := record.(map[string]any)
				byPlace[fmt.Sprint(r["partition"], r["offset"], r["id"])] = r
			}
			value["records"] = byPlace
		}
	case []any:
		for i := range value {
			value[i] = drop(value[i], fields...)
		}
	}
	return value
}

// varying are the fields that follow from the time of the read, and those that the manual says are new after a move.
var varying = []string{"oldest_age", "idle", "reset", "cursor", "etag", "key_id", "columns"}

func compare(t *testing.T, a, b side, reads []string, more ...string) {
	t.Helper()
	varying := append(more, varying...)
	for _, read := range reads {
		if before, after := drop(a.do(read), varying...), drop(b.do(read), varying...); !reflect.DeepEqual(before, after) {
			t.Errorf("%s was\n%.3000s\nand is\n%.3000s", read, fmt.Sprint(before), fmt.Sprint(after))
		}
	}
}
