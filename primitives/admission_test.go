package primitives_test

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// addNothing lists, by handle, the methods that cannot make a tenant store more. Every other must be among [writes].
var addNothing = map[string]string{
	"Auth":      "ConsumeToken HashPassword ListKeys RevokeKey RevokeSession RevokeSessions ValidateSession VerifyKey VerifyPassword",
	"Blob":      "Delete Get Head List Open PresignDownload",
	"Config":    "Delete DeleteFlag DeleteSecret Evaluate EvaluateAll Flag Flags Get GetMany List Secret Secrets",
	"Inbox":     "Forget Seen",
	"KV":        "Delete Exists Expire Get GetMany Persist Scan",
	"Outbox":    "Attach Detach Discard Prune Relay Requeue Sources Status",
	"PubSub":    "Invalidate Presign Publish Subscribe",
	"Queue":     "Cancel Dequeue List Nack Purge Queues Release Resume Retry Snooze Stats Status Wait",
	"RateLimit": "Peek Refund Reset",
	"Schedule":  "Delete Diagnostics List Pause Resume Status",
	"Stream": "Ack Claim Commit Delete DeleteGroup Depth Fetch Inspect Join Lag Leave List Pause Pending Poll Read ReadGroup " +
		"Redeliver Reset Resume Touch Trim Watch",
}

// fixtures are what the writes need, made while the tenant still has room.
type fixtures struct{ receipt, upload string }

// writes returns the arguments, after the context, with which each method that can store more does so.
func writes(f fixtures) map[string][]any {
	data := wire.Bytes(strings.Repeat("x", 1000))
	object := blob.WriteRequest{Key: "new"}
	budget := ratelimit.Request{Policy: ratelimit.Policy{Name: "p", Limit: 1, Period: wire.Duration(time.Hour)}}
	heartbeat := queue.HeartbeatRequest{Receipt: f.receipt, Checkpoint: data}
	return map[string][]any{
		"Auth.CreateKey":      {auth.CreateKeyRequest{Subject: "s"}},
		"Auth.CreateSession":  {auth.CreateSessionRequest{Subject: "s"}},
		"Auth.CreateToken":    {auth.CreateTokenRequest{Purpose: "p"}},
		"Blob.CompleteUpload": {blob.CompleteRequest{Upload: f.upload}},
		"Blob.Copy":           {blob.CopyRequest{From: "old", To: "new"}},
		"Blob.Create":         {object},
		"Blob.PresignUpload":  {blob.PresignUploadRequest{WriteRequest: object, Native: true}},
		"Blob.Put":            {blob.PutRequest{WriteRequest: object}},
		"Blob.Redeem":         {blob.Grant{WriteRequest: object}, strings.NewReader(""), int64(0)},
		"Blob.Upload":         {object, strings.NewReader(""), int64(0)},
		"Config.Set":          {config.SetRequest{Key: "k"}},
		"Config.SetFlag":      {config.Flag{Name: "f"}},
		"Config.SetMany":      {[]config.SetRequest{{Key: "k"}}},
		"Config.SetSecret":    {config.SetSecretRequest{Name: "s"}},
		"Config.SetSecrets":   {[]config.SetSecretRequest{{Name: "s"}}},
		"Inbox.Record":        {inbox.Message{Consumer: "c", ID: "1"}},
		"KV.Add":              {kv.IncrementRequest{Key: "k"}},
		"KV.CompareAndSwap":   {kv.CompareAndSwapRequest{Key: "k"}},
		"KV.Increment":        {kv.IncrementRequest{Key: "k"}},
		"KV.Set":              {kv.SetRequest{Key: "k"}},
		"Queue.Ack":           {queue.AckRequest{Receipt: f.receipt, Result: data}},
		"Queue.Configure":     {queue.ConfigureRequest{Queue: "new", Policy: queue.Policy{MaxAttempts: 1}}},
		"Queue.Enqueue":       {queue.EnqueueRequest{Queue: "q"}},
		"Queue.EnqueueMany":   {[]queue.EnqueueRequest{{Queue: "q"}}},
		"Queue.Heartbeat":     {heartbeat},
		"Queue.HeartbeatMany": {[]queue.HeartbeatRequest{heartbeat}},
		"Queue.Pause":         {"new"},
		"Queue.Redrive":       {queue.DeadRequest{Queue: "q", All: true}},
		"Queue.Settle":        {[]queue.Settlement{{Receipt: f.receipt, Outcome: queue.Ack, Result: data}}},
		"RateLimit.Check":     {budget},
		"RateLimit.Take":      {budget},
		"Schedule.Run":        {"old"},
		"Schedule.Set":        {schedule.Definition{Name: "new", Cron: "@daily", Queue: "q"}},
		"Stream.Append":       {stream.AppendRequest{Stream: "old", Records: []stream.NewRecord{{}}}},
		"Stream.Bind":         {stream.BindRequest{Stream: "bound", Backend: "redis", Remote: "theirs"}},
		"Stream.Create":       {stream.CreateRequest{Stream: "new"}},
		"Stream.CreateGroup":  {stream.CreateGroupRequest{GroupName: stream.GroupName{Stream: "old", Group: "g"}}},
		"Stream.DeadLetter":   {stream.DeadLetterRequest{To: "old"}},
	}
}

// operationsOf returns each method of each of a tenant's handles that takes a context, by names such as "KV.Set".
// It leaves out SQL, whose statements only the database can sort into reads and writes.
func operationsOf(tenant *primitives.Tenant) map[string]reflect.Value {
	operations := map[string]reflect.Value{}
	for getter, get := range reflect.ValueOf(tenant).Methods() {
		returnsHandle := get.Type().NumOut() == 1 && strings.HasSuffix(get.Type().Out(0).String(), ".Handle")
		if !returnsHandle || getter.Name == "SQL" {
			continue
		}
		for method, call := range get.Call(nil)[0].Methods() {
			if call.Type().NumIn() > 0 && call.Type().In(0) == reflect.TypeFor[context.Context]() {
				operations[getter.Name+"."+method.Name] = call
			}
		}
	}
	return operations
}

// errorFrom returns a call's error, or that of the first item of its batch.
func errorFrom(results []reflect.Value) error {
	if err, failed := results[len(results)-1].Interface().(error); failed {
		return err
	}
	switch result := results[0].Interface().(type) {
	case queue.SettleResult:
		return result.Results[0].Error.Err()
	case queue.HeartbeatManyResult:
		return result.Results[0].Error.Err()
	}
	return nil
}

func TestEveryWriteAsksTheQuotaFirst(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		var full atomic.Bool
		refusal := fault.New(fault.Limit, "no room")
		backend, err := primitives.Open(t.Context(), primitives.Config{
			Store: store, Blobs: blob.Options{URL: testenv.Bucket(t)}, Streams: stream.Options{Redis: testenv.Valkey(t).URL()},
			Config: config.Options{SecretKeys: config.NewSecretKey()},
			Quota: func(string, int, int) error {
				if full.Load() {
					return refusal
				}
				return nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer backend.Close()
		tenant := backend.Tenant("acme")
		arguments := writes(makeFixtures(t, tenant))
		full.Store(true)
		inspector := testenv.Inspect(t, store)
		before := inspector.Rows("acme")

		operations := operationsOf(tenant)
		delete(operations, "Queue.SettleOrNack") // It only calls Settle, and answers a refusal with a nack.
		for name, call := range operations {
			handle, method, _ := strings.Cut(name, ".")
			if slices.Contains(strings.Fields(addNothing[handle]), method) {
				continue
			}
			if arguments[name] == nil {
				t.Errorf("%s is new: add it to writes if it can store more, and otherwise to addNothing", name)
				continue
			}
			in := []reflect.Value{reflect.ValueOf(t.Context())}
			for _, argument := range arguments[name] {
				in = append(in, reflect.ValueOf(argument))
			}
			delete(arguments, name)
			if err := errorFrom(call.Call(in)); !errors.Is(err, fault.Limit) || fault.From(err).Message != refusal.Message {
				t.Errorf("%s past the quota: got %v", name, err)
			}
		}
		for name := range arguments {
			t.Errorf("%s was not found", name)
		}
		if after := inspector.Rows("acme"); !reflect.DeepEqual(before, after) {
			t.Errorf("refused writes changed the store from\n%v\nto\n%v", before, after)
		}
	})
}

func makeFixtures(t *testing.T, tenant *primitives.Tenant) fixtures {
	ctx, queues := t.Context(), tenant.Queue()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "old"}}))
	check(tenant.Schedule().Set(ctx, schedule.Definition{Name: "old", Cron: "@daily", Queue: "q"}))
	check(tenant.Stream().Create(ctx, stream.CreateRequest{Stream: "old"}))

	check(queues.EnqueueMany(ctx, []queue.EnqueueRequest{{Queue: "q"}, {Queue: "q"}}))
	leased, err := queues.Dequeue(ctx, queue.DequeueRequest{Queue: "q", Max: 2, Lease: wire.Duration(time.Hour)})
	check(nil, err)
	check(nil, queues.Nack(ctx, queue.NackRequest{Receipt: leased.Jobs[0].Receipt, Permanent: true}))

	native, err := tenant.Blob().PresignUpload(ctx, blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "sent"}, Native: true})
	check(nil, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, native.URL, strings.NewReader("bytes"))
	check(nil, err)
	response, err := http.DefaultClient.Do(request)
	check(nil, err)
	check(nil, response.Body.Close())
	return fixtures{receipt: leased.Jobs[1].Receipt, upload: native.Upload}
}
