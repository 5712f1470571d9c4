package conformance_test

import (
	"errors"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func openTenant(t *testing.T, url string) (*primitives.Backend, *primitives.Tenant) {
	backend := must(primitives.Open(t.Context(), primitives.Config{Store: url, PublicURL: "http://gateway.test", Logger: slog.New(slog.DiscardHandler)}))
	t.Cleanup(func() { _ = backend.Close() })
	return backend, backend.Tenant("a")
}

func TestBlobsAuthAndRateLimitsRideOutAnOutage(t *testing.T) {
	server, ctx := testenv.NewPostgres(t), t.Context()
	backend, tenant := openTenant(t, server.URL())
	objects, users, limits := tenant.Blob(), tenant.Auth(), tenant.RateLimit()
	key := blob.WriteRequest{Key: "k"}
	must(objects.Put(ctx, blob.PutRequest{WriteRequest: key, Body: []byte("old")}))
	reader, writer := must(objects.Open(ctx, blob.ReadRequest{Key: "k"})), must(objects.Create(ctx, key))
	must(writer.Write(make([]byte, 1<<20)))
	session := must(users.CreateSession(ctx, auth.CreateSessionRequest{Subject: "s"}))
	token := auth.ConsumeTokenRequest{Purpose: "p", Secret: must(users.CreateToken(ctx, auth.CreateTokenRequest{Purpose: "p"})).Secret}
	request := ratelimit.Request{Policy: ratelimit.Policy{Name: "p", Limit: 2, Period: wire.Duration(1000 * time.Hour)}}
	must(limits.Check(ctx, request))

	server.Stop()
	for range 20 { // A commit that is sent on a dead connection of the pool is uncertain.
		_ = backend.Ping(ctx)
	}
	for operation, err := range map[string]error{
		"put": failure(objects.Put(ctx, blob.PutRequest{WriteRequest: key})), "head": failure(objects.Head(ctx, "k")), "delete": objects.Delete(ctx, "k"),
		"list": failure(objects.List(ctx, blob.ListRequest{})), "read": failure(io.ReadAll(reader)), "commit": failure(writer.Commit()),
		"validate": failure(users.ValidateSession(ctx, session.Secret)), "validate a wrong secret": failure(users.ValidateSession(ctx, "")),
		"verify": failure(users.VerifyKey(ctx, "key")), "consume": failure(users.ConsumeToken(ctx, token)),
		"create": failure(users.CreateKey(ctx, auth.CreateKeyRequest{Subject: "s"})), "check": failure(limits.Check(ctx, request)),
	} {
		if !errors.Is(err, fault.Unavailable) {
			t.Errorf("%s: got %v", operation, err)
		}
	}
	must(objects.PresignDownload(ctx, blob.PresignDownloadRequest{Key: "k"}))
	if !must(users.VerifyPassword(ctx, auth.VerifyPasswordRequest{Password: "p", Hash: must(users.HashPassword(ctx, "p")).Hash})).Valid {
		t.Error("a password does not verify")
	}
	open := request
	open.FailOpen = true
	if got := must(limits.Check(ctx, open)); !got.Allowed || !got.Degraded {
		t.Errorf("failing open gave %+v", got)
	}

	server.Start()
	if got := must(objects.Get(ctx, blob.ReadRequest{Key: "k"})); string(got.Body) != "old" || string(must(io.ReadAll(reader))) != "old" {
		t.Errorf("the object has %d bytes", len(got.Body))
	}
	if !must(users.ValidateSession(ctx, session.Secret)).Valid || !must(users.ConsumeToken(ctx, token)).Consumed {
		t.Error("a credential was lost")
	}
	if got := must(limits.Check(ctx, request)); !got.Allowed || got.Remaining != 0 {
		t.Errorf("afterwards the budget gave %+v", got)
	}
}

func TestTheStoreHoldsNoSecrets(t *testing.T) {
	url, ctx := testenv.Postgres(t), t.Context()
	_, tenant := openTenant(t, url)
	secrets := []string{
		must(tenant.Auth().CreateSession(ctx, auth.CreateSessionRequest{Subject: "s"})).Secret,
		must(tenant.Auth().CreateKey(ctx, auth.CreateKeyRequest{Subject: "s"})).Secret,
		must(tenant.Auth().CreateToken(ctx, auth.CreateTokenRequest{Purpose: "p"})).Secret,
	}
	conn := must(pgx.Connect(ctx, url))
	defer conn.Close(ctx)
	var hashed, plain int
	must(0, conn.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE hash = sha256(secret::bytea)),
			count(*) FILTER (WHERE strpos(lower(c::text || encode(hash || data, 'escape')), lower(right(secret, 20))) > 0)
		FROM kiln.credentials c, unnest($1::text[]) AS secret`, secrets).Scan(&hashed, &plain))
	if hashed != 3 || plain != 0 {
		t.Errorf("the store has %d hashes and %d secrets", hashed, plain)
	}
}
