// Command keeper is a test guest that uses blobs, auth and rate limits through the SDK.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/blob"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/ratelimit"
)

var sessions = auth.Sessions{Cookie: "sid", TTL: time.Hour}

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /objects/{key}", func(w http.ResponseWriter, r *http.Request) {
		info, err := blob.Upload(r.Context(), r.PathValue("key"), r.Body)
		fmt.Fprint(w, info.SHA256, err)
	})
	mux.HandleFunc("GET /objects/{key}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, must(blob.Open(r.Context(), r.PathValue("key"))))
	})
	mux.HandleFunc("POST /forget/{key}", func(_ http.ResponseWriter, r *http.Request) {
		must(must(blob.Create(r.Context(), r.PathValue("key"))).Write(make([]byte, 1<<20)))
	})
	for path, steps := range map[string]func(context.Context, func(...any)){"/blob": useBlobs, "/auth": useAuth, "/ratelimit": useLimits} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			steps(r.Context(), func(values ...any) { fmt.Fprintln(w, values...) })
		})
	}
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) { must(sessions.Login(w, r, "ada", []byte("data"))) })
	who := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, _ := auth.SessionFrom(r.Context())
		key, _ := auth.KeyFrom(r.Context())
		fmt.Fprintf(w, "[%s %s %s]", session.Subject, session.Data, key.Subject)
	})
	mux.Handle("/required", sessions.Require(who))
	mux.Handle("/optional", sessions.Optional(who))
	mux.Handle("/keyed", auth.RequireKey(who, "read", "write"))
	kiln.HandleHTTP(mux)
}

func main() {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func code[T any](_ T, err error) kiln.Code {
	if failure, ok := errors.AsType[*kiln.Error](err); ok {
		return failure.Code
	}
	return "none"
}

func useBlobs(ctx context.Context, say func(...any)) {
	info := must(blob.Put(ctx, "a/1", []byte("hello"), blob.IfMatch(""),
		blob.ContentType("text/plain"), blob.CacheControl("no-store"), blob.ContentDisposition("inline"), blob.Metadata(map[string]string{"k": "v"})))
	head, found, err := blob.Head(ctx, "a/1")
	say("head", head.Attributes, head.Size, head.Summary == info.Summary, found, err)
	part, found, err := blob.GetRange(ctx, "a/1", 1, 3)
	say("range", string(part.Body), found, err)
	say("refused", code(blob.Put(ctx, "a/1", nil, blob.IfAbsent())), code(blob.Put(ctx, "a/1", nil, blob.SHA256(info.SHA256))),
		code(blob.Put(ctx, "a/1", make([]byte, 16<<20+1))), code(blob.Open(ctx, "none")), code(blob.CompleteUpload(ctx, "x")))
	say("copies", must(blob.Copy(ctx, "a/1", "a/2")).ContentType, must(blob.Copy(ctx, "a/1", "a/1", blob.IfMatch(info.ETag), blob.ContentType("a/b"))).Attributes)
	must(0, blob.Delete(ctx, "a/2"))
	_, found, err = blob.Get(ctx, "a/2")
	say("deleted", found, err)

	w := must(blob.Create(ctx, "a/3"))
	must(fmt.Fprint(w, "streamed"))
	say("committed", must(w.Commit()).Size, w.Close(), code(w.Commit()))
	for range 100 { // Closing frees a handle.
		must(0, must(blob.Open(ctx, "a/3")).Close())
		must(0, must(blob.Create(ctx, "a/4")).Close())
	}
	r := must(blob.Open(ctx, "a/3"))
	must(r.Seek(-2, io.SeekEnd))
	say("tail", string(must(io.ReadAll(r))))
	for object, err := range blob.List(ctx, "a/") {
		say("listed", object.Key, err)
	}
	say(must(blob.PresignUpload(ctx, "signed", time.Hour, blob.MaxBytes(3))).URL, must(blob.PresignDownload(ctx, "signed", 0)).URL)
}

func useAuth(ctx context.Context, say func(...any)) {
	hash := must(auth.HashPassword(ctx, "\xffsecret"))
	say("passwords", must(auth.VerifyPassword(ctx, "\xffsecret", hash)), must(auth.VerifyPassword(ctx, "\xfesecret", hash)))
	secret, _, err := auth.CreateSession(ctx, auth.NewSession{Subject: "eve", Idle: time.Minute})
	session, valid, _ := auth.ValidateSession(ctx, must(secret, err))
	say("session", valid, session.IdleExpiresAt.Before(session.ExpiresAt), must(auth.RevokeSessions(ctx, "eve")), must(auth.RevokeSession(ctx, secret)))
	_, made, err := auth.CreateKey(ctx, auth.NewKey{Subject: "eve", Name: "ci", Scopes: []string{"a", "b"}, TTL: time.Hour})
	for key, err := range auth.Keys(ctx, must(made, err).Subject) {
		say("key", key.Name, key.Scopes, key.ExpiresAt.Sub(key.CreatedAt), key.UsedAt.IsZero(), err)
	}
	say("revoked", must(auth.RevokeKey(ctx, made.ID, "bob")), must(auth.RevokeKey(ctx, made.ID, "eve")))
	token := must(auth.CreateToken(ctx, "p", []byte("payload"), 0))
	for range 2 {
		payload, consumed, err := auth.ConsumeToken(ctx, "p", token)
		say("token", string(payload), consumed, err)
	}
}

func useLimits(ctx context.Context, say func(...any)) {
	policy := ratelimit.Policy{Name: "p", Algorithm: ratelimit.SlidingWindow, Limit: 5, Period: time.Hour}
	say("checked", must(policy.Check(ctx, "s", 2)))
	say("taken", must(policy.Take(ctx, "s", 9)).Granted, must(policy.Peek(ctx, "s", 1)).RetryAfter > 0, must(policy.Refund(ctx, "s", 1)).Remaining)
	say("reset", policy.Reset(ctx, "s"), must(policy.Peek(ctx, "s", 1)).Remaining, code(policy.Check(ctx, "s", 6)))
}
