package bindings_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
)

// inAtomic is what a host function does in an atomic call.
type inAtomic int

const (
	reads   inAtomic = iota // It succeeds, and stores nothing.
	reveals                 // The same, and it returns the tenant's private data.
	staged                  // It stores something if the call commits, and otherwise nothing.
	refused                 // It is denied.
	repeats                 // It takes effect at once, as the manual says.
	idle                    // It needs a handle, or something else that this call lacks, and so fails.
)

// use is a call of a host function. Arguments that are left out are zero.
type use struct {
	inAtomic
	args []any
}

func with(does inAtomic, args ...any) use { return use{does, args} }

// Arguments are strings, numbers and these.
type (
	// given stands for a secret or an id that the tenant was given.
	given string
	// spilled is a record that is passed by its address, and listOf a list of one record.
	spilled []any
	listOf  []any
)

// functionTable has every host function, by the grant that it needs and its interface.
var functionTable = map[[2]string]map[string]use{
	{"", "log"}:  {"write": with(repeats, 1, "line")},
	{"", "job"}:  {"save": with(idle)},
	{"", "http"}: {"read": with(idle), "send": with(idle), "end": with(idle)},
	{"", "telemetry"}: {
		"start-span": with(repeats, "span"), "end-span": with(repeats),
		"count": with(repeats, "name"), "gauge": with(repeats, "name"), "observe": with(repeats, "name"),
	},
	{"", "fetch"}: {
		"start": with(repeats, "GET", "http://127.0.0.1/"), "poll": with(reads),
		"write": with(idle), "head": with(idle), "read": with(idle), "close": with(idle),
	},
	{"extension", "extension"}: {"call": with(refused, "mail", "send")},
	{"kv", "kv"}: {
		"get": with(reveals, "k"), "get-many": with(reveals, listOf{"k"}), "exists": with(reads, "k"), "scan": with(refused, "", 1),
		"set": with(staged, "k", "new"), "compare-and-swap": with(staged, "absent", 0, "new"), "delete": with(staged, "k"),
		"increment": with(staged, "n", 1), "add": with(staged, "n", 1), "expire": with(staged, "k", time.Minute), "persist": with(staged, "k"),
	},
	{"queue", "queue"}: {
		"enqueue": with(staged, spilled{"q"}), "enqueue-many": with(staged, listOf{"q"}),
		"dequeue": with(refused, "q"), "cancel": with(refused, "q", "j"), "heartbeat": with(refused, given("receipt")),
		"ack": with(refused, given("receipt")), "nack": with(refused, given("receipt")),
		"snooze": with(refused, given("receipt"), time.Minute), "release": with(refused, given("receipt")),
		"status": with(reveals, "q", "j"), "wait": with(reveals, "q", "j", time.Millisecond), "list": with(reveals, "q"), "stats": with(reads, "q"),
	},
	{"blob", "blob"}: {
		"get": with(reveals, "k"), "head": with(reads, "k"), "list-objects": with(reads), "open": with(reads, "k"),
		"presign-download": with(reads, "k"), "presign-upload": with(reads, spilled{"k"}),
		"put": with(refused, spilled{"k"}), "delete": with(refused, "k"), "copy": with(refused, spilled{"k", "copy"}),
		"create": with(refused, "k"), "complete-upload": with(refused),
		"read": with(idle), "write": with(idle), "commit": with(idle), "close": with(idle),
	},
	{"auth", "auth"}: {
		"hash-password": with(reads, "password"), "verify-password": with(idle, "password", "no hash"), "list-keys": with(reveals),
		"validate-session": with(repeats, given("session")), "verify-key": with(repeats, given("key")),
		"create-session": with(refused, "s"), "revoke-session": with(refused, given("session")), "revoke-sessions": with(refused, "s"),
		"create-key": with(refused, "s"), "revoke-key": with(refused, given("key id")),
		"create-token": with(refused, "p"), "consume-token": with(refused, "p", given("token")),
	},
	{"ratelimit", "ratelimit"}: {
		"check": with(repeats, "p", 0, 5, time.Hour), "take": with(repeats, "p", 0, 5, time.Hour), "refund": with(repeats, "p", 0, 5, time.Hour),
		"reset": with(repeats, "p"), "peek": with(reads, "p", 0, 5, time.Hour),
	},
	{"schedule", "schedule"}: {
		"status": with(reveals, "s"), "list": with(reads), "set": with(refused, spilled{"s", "@daily"}),
		"pause": with(refused, "s"), "resume": with(refused, "s"), "run": with(refused, "s"), "delete": with(refused, "s"),
	},
	{"pubsub", "pubsub"}: {"publish": with(staged, "news"), "invalidate": with(staged, "news", listOf{"tag"}), "presign": with(reads, listOf{"news"}),
		"presign-for-session": with(reads, listOf{"news"}, 0, "secret")},
	{"config", "config"}: {
		"get": with(reveals, "k"), "get-many": with(reveals, listOf{"k"}), "list": with(reveals), "set": with(refused, "k"), "delete": with(refused, "k"),
	},
	{"flags", "feature-flags"}: {"evaluate": with(reads, "f")},
	{"secrets", "secrets"}:     {"get": with(reveals, "k")},
	{"stream", "streams"}: {
		"append": with(staged, "s", listOf{"", "payload"}), "read": with(reveals, "s"), "depth": with(reads, "s"),
		"lag": with(reads, "s", "g"), "pending": with(reads, "s", "g"),
		"create": with(refused, "new"), "create-group": with(refused, "s", "new"), "trim": with(refused, "s"),
		"read-group": with(refused, "s", "g", "c"), "claim": with(refused, "s", "g", "c"), "touch": with(refused, "s", "g", "c"), "ack": with(refused, "s", "g"),
		"poll": with(refused, "s", "g", "m"), "commit": with(refused, "s", "g"), "leave": with(refused, "s", "g", "m"),
	},
	{"inbox", "inbox"}: {"first": with(staged, "c", "new"), "seen": with(reads, "c", "m")},
	{"sql", "sql"}: {
		"get-dialect": with(reads), "query": with(reveals, 0, 0, "SELECT note FROM notes"),
		"execute": with(refused, 0, 0, "DELETE FROM notes"), "begin": with(refused),
		"fetch": with(idle), "close": with(idle), "commit": with(idle), "rollback": with(idle), "record-message": with(idle), "add-event": with(idle),
	},
}

// private is in all that the owner keeps.
const private = "private-to-the-owner"

// furnish gives a tenant something in every primitive, and returns what it was given.
func furnish(t *testing.T, tenant *primitives.Tenant) map[given]string {
	ctx, value, group := t.Context(), []byte(private), stream.GroupName{Stream: "s", Group: "g"}
	must(tenant.KV().Set(ctx, kv.SetRequest{Key: "k", Value: value, TTL: wire.Duration(time.Hour)}))
	must(tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "q", ID: "j", Kind: private}))
	must(tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "leased"}))
	must(tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "k"}, Body: value}))
	must(tenant.Schedule().Set(ctx, schedule.Definition{Name: "s", Cron: "@yearly", Queue: "q", Payload: value}))
	must(0, tenant.Config().Set(ctx, config.SetRequest{Key: "k", Value: value}))
	must(0, tenant.Config().SetSecret(ctx, config.SetSecretRequest{Name: "k", Value: value}))
	must(tenant.Stream().Create(ctx, stream.CreateRequest{Stream: "s", Model: stream.AckModel}))
	must(tenant.Stream().CreateGroup(ctx, stream.CreateGroupRequest{GroupName: group}))
	must(tenant.Stream().Append(ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: value}}}))
	must(tenant.Inbox().Record(ctx, inbox.Message{Consumer: "c", ID: "m"}))
	must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: "CREATE TABLE notes AS SELECT '" + private + "' AS note"}))
	key := must(tenant.Auth().CreateKey(ctx, auth.CreateKeyRequest{Subject: "s", Name: private}))
	return map[given]string{
		"key": key.Secret, "key id": key.Key.ID,
		"session": must(tenant.Auth().CreateSession(ctx, auth.CreateSessionRequest{Subject: "s", Data: value})).Secret,
		"token":   must(tenant.Auth().CreateToken(ctx, auth.CreateTokenRequest{Purpose: "p", Payload: value})).Secret,
		"receipt": must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "leased", Lease: wire.Duration(time.Hour)})).Jobs[0].Receipt,
	}
}

func nameOf(f runtime.Import) string {
	return strings.TrimPrefix(strings.Split(f.Module, "@")[0], "kiln:host/") + " " + f.Name
}

// forwarder is a guest that exports every host function as it imports it.
func forwarder(t *testing.T) *runtime.Program {
	var imports, exports strings.Builder
	for i, f := range bindings.Imports() {
		var params, args string
		for n, param := range f.Params {
			params, args = params+" "+api.ValueTypeName(param), args+fmt.Sprintf(" (local.get %d)", n)
		}
		fmt.Fprintf(&imports, "(import %q %q (func (param%s)))\n", f.Module, f.Name, params)
		fmt.Fprintf(&exports, "(func (export %q) (param%s) (call %d%s))\n", nameOf(f), params, i, args)
	}
	source := sourceOf(assemble(t, `(module `+imports.String()+exports.String()+`
		(memory (export "memory") 2)
		(global $next (mut i32) (i32.const 0x10000))
		(func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
			(global.get $next)
			(global.set $next (i32.and (i32.add (i32.add (global.get $next) (local.get 3)) (i32.const 7)) (i32.const -8)))))`))
	source.Init = nil
	program := must(engine.Prepare(t.Context(), source))
	t.Cleanup(func() { program.Close() })
	return program
}

// arguments lays values out in a guest's memory, each in a slot that is otherwise zero.
type arguments struct {
	memory []byte
	next   uint64
	gifts  map[given]string
}

func (a *arguments) place(content []byte) uint64 {
	a.next += 512
	copy(a.memory[a.next:], content)
	return a.next
}

func (a *arguments) record(fields []any) uint64 {
	var content []byte
	for _, word := range a.flatten(fields) {
		content = binary.LittleEndian.AppendUint32(content, uint32(word))
	}
	return a.place(content)
}

func (a *arguments) flatten(values []any) (flat []uint64) {
	for _, value := range values {
		switch value := value.(type) {
		case given:
			flat = append(flat, a.flatten([]any{a.gifts[value]})...)
		case string:
			flat = append(flat, a.place([]byte(value)), uint64(len(value)))
		case spilled:
			flat = append(flat, a.record(value))
		case listOf:
			flat = append(flat, a.record(value), 1)
		default:
			flat = append(flat, uint64(reflect.ValueOf(value).Int()))
		}
	}
	return flat
}

// answer is what a guest has after a call.
type answer struct {
	// refusal is the message of an error.
	refusal string
	private bool
}

func try(t *testing.T, guest *runtime.Program, scope *bindings.Scope, f runtime.Import, args []any, gifts map[given]string) (got answer) {
	t.Helper()
	scope.Outside.Reach = nowhere{}
	must(0, call(t.Context(), guest, scope, func(in *runtime.Instance) error {
		a, stack := &arguments{memory: in.Memory(), gifts: gifts}, make([]uint64, len(f.Params))
		copy(stack, a.flatten(args))
		address := a.place(nil)
		stack[len(stack)-1] = address
		if err := in.Invoke(nameOf(f), stack); err != nil {
			return fmt.Errorf("%s: %w", nameOf(f), err)
		}
		memory := in.Memory()
		if result := memory[address:]; result[0] == 1 {
			got.refusal = string(memory[binary.LittleEndian.Uint32(result[12:]):][:binary.LittleEndian.Uint32(result[16:])])
		}
		got.private = bytes.Contains(memory, []byte(private))
		return nil
	}))
	return got
}

// heard counts what has been published since it last did.
func heard(t *testing.T, tenant *primitives.Tenant, subscription *pubsub.Subscription) (count int) {
	must(0, tenant.PubSub().Publish(t.Context(), pubsub.PublishRequest{Topic: "news", Payload: []byte("end")}))
	for {
		switch message := must(subscription.Next(t.Context())); {
		case string(message.Payload) == "end":
			return count
		case message.Kind != pubsub.KindResync:
			count++
		}
	}
}

func TestEveryHostFunctionAcrossTenantsGrantsAndAtomicCalls(t *testing.T) {
	url := testenv.SQLite(t)
	backend := must(primitives.Open(t.Context(), primitives.Config{Store: url, PublicURL: "http://127.0.0.1"}))
	defer backend.Close()
	store, guest := testenv.Inspect(t, url), forwarder(t)

	grants, uses := map[string]string{}, map[string]use{}
	for key, functions := range functionTable {
		for name, u := range functions {
			grants[key[1]+" "+name], uses[key[1]+" "+name] = key[0], u
		}
	}
	for _, grant := range plugins.Primitives() {
		if !slices.Contains(slices.Collect(maps.Values(grants)), grant) {
			t.Errorf("no host function needs the grant %s", grant)
		}
	}
	for i, f := range bindings.Imports() {
		u, listed := uses[nameOf(f)]
		delete(uses, nameOf(f))
		t.Run(nameOf(f), func(t *testing.T) {
			if !listed {
				t.Fatal("it is not in functionTable")
			}
			owner, stranger := backend.Tenant(fmt.Sprint("owner", i)), backend.Tenant(fmt.Sprint("stranger", i))
			gifts, news := furnish(t, owner), must(owner.PubSub().Subscribe(t.Context(), pubsub.SubscribeRequest{Topics: []string{"news"}}))
			defer news.Close()
			state := func() string {
				return fmt.Sprint(store.Rows(owner.Name()), must(owner.SQL().Query(t.Context(), sqldb.Statement{SQL: "SELECT * FROM notes"})))
			}
			before := state()
			changed := func() bool { return heard(t, owner, news) > 0 || state() != before }

			var asked []string
			got := try(t, guest, &bindings.Scope{Tenant: owner, Permit: func(grant string) error {
				if grant == "" { // An outbound request, which allow_hosts governs.
					return nil
				}
				asked = append(asked, grant)
				return fault.New(fault.Denied, "not granted")
			}}, f, u.args, gifts)
			if grant := grants[nameOf(f)]; strings.Join(asked, " ") != grant || (got.refusal == "not granted") != (grant != "") || got.private || changed() {
				t.Errorf("with no grants it asked for %q, want %q, and got %+v", asked, grant, got)
			}

			if got := try(t, guest, &bindings.Scope{Tenant: stranger}, f, u.args, gifts); got.private || changed() {
				t.Errorf("another tenant reached the owner's data: %+v", got)
			}

			atomically := func(end error) {
				err := owner.Atomic(t.Context(), func(staging *primitives.Tenant) error {
					got = try(t, guest, &bindings.Scope{Tenant: staging, Atomic: effects{t.Context(), staging}}, f, u.args, gifts)
					return end
				})
				if !errors.Is(err, end) {
					t.Fatal(err)
				}
			}
			atomically(fault.New(fault.Precondition, "the call failed"))
			if u.inAtomic != repeats && changed() {
				t.Error("an atomic call that failed left a change")
			}
			atomically(nil)
			if u.inAtomic != repeats && changed() != (u.inAtomic == staged) {
				t.Errorf("whether a commit stores something must be %t", u.inAtomic == staged)
			}
			wantsError := u.inAtomic == refused || u.inAtomic == idle
			if (got.refusal != "") != wantsError || strings.Contains(got.refusal, "atomic") != (u.inAtomic == refused) || (u.inAtomic == reveals && !got.private) {
				t.Errorf("in an atomic call it got %+v", got)
			}
		})
	}
	for name := range uses {
		t.Errorf("functionTable has %s, and the host does not", name)
	}
}

// effects is the call path's Scope.Atomic in small.
type effects struct {
	ctx    context.Context
	tenant *primitives.Tenant
}

func (e effects) AfterCommit(bytes int, effect func(context.Context) error) error {
	return e.tenant.AfterCommit(e.ctx, bytes, effect)
}

// nowhere answers for the network and for extensions, and touches neither.
type nowhere struct{}

func (nowhere) Fetch(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
}

func (nowhere) Extension(context.Context, string, string, []byte, time.Duration) ([]byte, error) {
	return nil, nil
}
