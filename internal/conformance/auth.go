package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Auth runs the suite of package auth.
func Auth(t *testing.T, store Store) {
	store.run(t, map[string]func(*trial){
		"a session is valid until it is revoked":   aSessionIsValidUntilRevoked,
		"use restarts only the idle time":          useRestartsTheIdleTime,
		"keys have scopes, and are listed":         keysHaveScopesAndAreListed,
		"a token has one consumer and one purpose": aTokenHasOneConsumer,
		"an ended credential is absent":            endedCredentialsAreAbsent,
		"a secret is for one tenant and one kind":  aSecretIsForOneTenantAndKind,
		"passwords need no store":                  passwordsNeedNoStore,
		"bad input never reaches the store":        badCredentialsAreRefused,
	})
}

func (t *trial) login(request auth.CreateSessionRequest) auth.CreateSessionResult {
	return must(t.on(0).Auth().CreateSession(t.ctx, request))
}

func (t *trial) loggedIn(secret string) bool {
	return must(t.on(1).Auth().ValidateSession(t.ctx, secret)).Valid
}

func aSessionIsValidUntilRevoked(t *trial) {
	users, ada := t.on(0).Auth(), auth.CreateSessionRequest{Subject: "ada", Data: []byte("\x00\xff")}
	first, second, third, other := t.login(ada), t.login(ada), t.login(ada), t.login(auth.CreateSessionRequest{Subject: "Ada"})
	s := first.Session
	equal(t, "default times", []time.Duration{s.IdleExpiresAt.Sub(s.CreatedAt), s.ExpiresAt.Sub(s.CreatedAt)}, []time.Duration{30 * time.Minute, 12 * time.Hour})
	got := must(t.on(1).Auth().ValidateSession(t.ctx, first.Secret))
	s.Subject, s.Data, s.IdleExpiresAt = ada.Subject, ada.Data, got.Session.IdleExpiresAt
	equal(t, "session", got, auth.ValidateSessionResult{Valid: true, Session: s})
	for _, wrong := range []string{"", "\x00\xff", s.ID, first.Secret + " ", strings.ToLower(first.Secret), strings.Repeat(first.Secret, 1000)} {
		equal(t, "a wrong secret is valid", t.loggedIn(wrong), false)
	}
	for _, want := range []int{1, 0} {
		equal(t, "revoked", must(users.RevokeSession(t.ctx, first.Secret)).Revoked, want)
	}
	equal(t, "valid", []bool{t.loggedIn(first.Secret), t.loggedIn(second.Secret)}, []bool{false, true})
	equal(t, "revoked", must(users.RevokeSessions(t.ctx, "ada")).Revoked, 2)
	equal(t, "valid", []bool{t.loggedIn(second.Secret), t.loggedIn(third.Secret), t.loggedIn(other.Secret)}, []bool{false, false, true})
}

func useRestartsTheIdleTime(t *trial) {
	sliding, capped := t.login(auth.CreateSessionRequest{Subject: "s", Idle: hour}), t.login(auth.CreateSessionRequest{Subject: "s", Idle: 2 * hour, TTL: hour})
	t.outlast(moment)
	after := must(t.on(1).Auth().ValidateSession(t.ctx, sliding.Secret)).Session
	equal(t, "the idle time restarted", after.IdleExpiresAt.Sub(sliding.Session.IdleExpiresAt) >= moment.Std(), true)
	equal(t, "the absolute end", after.ExpiresAt, sliding.Session.ExpiresAt)
	equal(t, "the end of a capped session", must(t.on(1).Auth().ValidateSession(t.ctx, capped.Secret)).Session.IdleExpiresAt, capped.Session.ExpiresAt)
}

func keysHaveScopesAndAreListed(t *trial) {
	users := t.on(0).Auth()
	made := must(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "ada", Name: "ci", Scopes: awkwardNames()}))
	got := must(t.on(1).Auth().VerifyKey(t.ctx, made.Secret))
	equal(t, "key", got, auth.VerifyKeyResult{Valid: true, Key: auth.Key{
		ID: made.Key.ID, Subject: "ada", Name: "ci", Scopes: awkwardNames(), CreatedAt: made.Key.CreatedAt, UsedAt: got.Key.UsedAt,
	}})
	equal(t, "unused, then used", []bool{made.Key.UsedAt.IsZero(), got.Key.UsedAt.IsZero()}, []bool{true, false})
	keys := []auth.Key{got.Key}
	for range 4 {
		keys = append(keys, must(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "bob", TTL: hour})).Key)
	}
	t.login(auth.CreateSessionRequest{Subject: "ada"})
	list := func(subject string) (all []auth.Key) {
		for request := (auth.ListKeysRequest{Subject: subject, Limit: 2}); ; {
			page := must(t.on(1).Auth().ListKeys(t.ctx, request))
			if all, request.Cursor = append(all, page.Keys...), page.Cursor; page.Cursor == "" {
				return all
			}
		}
	}
	equal(t, "a subject's keys", list("ada"), keys[:1])
	equal(t, "all keys", list(""), slices.SortedFunc(slices.Values(keys), func(a, b auth.Key) int { return strings.Compare(a.ID, b.ID) }))
	equal(t, "revoked with the sessions", must(users.RevokeSessions(t.ctx, "bob")).Revoked, 0)
	equal(t, "revoked by another subject", must(users.RevokeKey(t.ctx, auth.RevokeKeyRequest{ID: made.Key.ID, Subject: "bob"})).Revoked, 0)
	equal(t, "revoked by its subject", must(users.RevokeKey(t.ctx, auth.RevokeKeyRequest{ID: made.Key.ID, Subject: "ada"})).Revoked, 1)
	equal(t, "revoked by id alone", must(users.RevokeKey(t.ctx, auth.RevokeKeyRequest{ID: keys[1].ID})).Revoked, 1)
	equal(t, "afterwards", must(t.on(1).Auth().VerifyKey(t.ctx, made.Secret)), auth.VerifyKeyResult{})
}

func aTokenHasOneConsumer(t *trial) {
	token := must(t.on(0).Auth().CreateToken(t.ctx, auth.CreateTokenRequest{Purpose: "reset", Payload: []byte("\x00ada")}))
	equal(t, "it lasts 15 minutes at most", token.ExpiresAt.Sub(must(t.hosts[0].Store().Now(t.ctx))) <= 15*time.Minute, true)
	equal(t, "another purpose", must(t.on(1).Auth().ConsumeToken(t.ctx, auth.ConsumeTokenRequest{Purpose: "Reset", Secret: token.Secret})), auth.ConsumeTokenResult{})
	equal(t, "winners", t.race(racers, func(racer int) bool {
		got := must(t.on(racer).Auth().ConsumeToken(t.ctx, auth.ConsumeTokenRequest{Purpose: "reset", Secret: token.Secret}))
		equal(t, "has the payload", string(got.Payload) == "\x00ada", got.Consumed)
		return got.Consumed
	}), 1)
}

func endedCredentialsAreAbsent(t *trial) {
	t.alone(primitives.Limits{})
	users := t.on(0).Auth()
	idle, old := t.login(auth.CreateSessionRequest{Subject: "s", Idle: moment}), t.login(auth.CreateSessionRequest{Subject: "s", TTL: moment})
	key := must(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "s", TTL: moment}))
	token := must(users.CreateToken(t.ctx, auth.CreateTokenRequest{Purpose: "p", TTL: moment}))
	lasting := must(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "other"}))
	t.outlast(moment)
	equal(t, "valid", []bool{
		t.loggedIn(idle.Secret), t.loggedIn(old.Secret), must(users.VerifyKey(t.ctx, key.Secret)).Valid,
		must(users.ConsumeToken(t.ctx, auth.ConsumeTokenRequest{Purpose: "p", Secret: token.Secret})).Consumed,
	}, make([]bool, 4))
	equal(t, "listed", len(must(users.ListKeys(t.ctx, auth.ListKeysRequest{Subject: "s"})).Keys), 0)
	equal(t, "revoked", must(users.RevokeSessions(t.ctx, "s")).Revoked, 0)
	equal(t, "swept", t.sweep(), map[string]int{"auth.credentials": 4})
	equal(t, "a key without an expiry is valid", must(users.VerifyKey(t.ctx, lasting.Secret)).Valid, true)
}

func aSecretIsForOneTenantAndKind(t *trial) {
	users, other := t.on(0).Auth(), t.stranger().Auth()
	session, key := t.login(auth.CreateSessionRequest{Subject: "s"}), must(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "s", Name: "p"}))
	token := auth.ConsumeTokenRequest{Purpose: "p", Secret: must(users.CreateToken(t.ctx, auth.CreateTokenRequest{Purpose: "p"})).Secret}
	equal(t, "accepted", []bool{
		t.loggedIn(key.Secret), t.loggedIn(token.Secret), must(users.VerifyKey(t.ctx, session.Secret)).Valid,
		must(users.ConsumeToken(t.ctx, auth.ConsumeTokenRequest{Purpose: "p", Secret: key.Secret})).Consumed,
		must(other.ValidateSession(t.ctx, session.Secret)).Valid, must(other.VerifyKey(t.ctx, key.Secret)).Valid, must(other.ConsumeToken(t.ctx, token)).Consumed,
	}, make([]bool, 7))
	equal(t, "reached", []int{
		must(other.RevokeSession(t.ctx, session.Secret)).Revoked, must(other.RevokeSessions(t.ctx, "s")).Revoked,
		must(other.RevokeKey(t.ctx, auth.RevokeKeyRequest{ID: key.Key.ID})).Revoked, len(must(other.ListKeys(t.ctx, auth.ListKeysRequest{})).Keys),
	}, make([]int, 4))
	equal(t, "consumed by its tenant", must(users.ConsumeToken(t.ctx, token)).Consumed, true)
}

func passwordsNeedNoStore(t *trial) {
	t.alone(primitives.Limits{Auth: auth.Limits{HashBytes: 64 << 10}})
	weak := must(t.on(0).Auth().HashPassword(t.ctx, "pässword\x00")).Hash
	t.alone(primitives.Limits{Auth: auth.Limits{HashBytes: 128 << 10}})
	users := t.on(0).Auth()
	check(t.hosts[0].Close())
	verify := func(password, hash string) auth.VerifyPasswordResult {
		return must(users.VerifyPassword(t.ctx, auth.VerifyPasswordRequest{Password: password, Hash: hash}))
	}
	hash := must(users.HashPassword(t.ctx, "pässword\x00")).Hash
	equal(t, "salted", hash != must(users.HashPassword(t.ctx, "pässword\x00")).Hash, true)
	equal(t, "right", verify("pässword\x00", hash), auth.VerifyPasswordResult{Valid: true})
	equal(t, "right, and weak", verify("pässword\x00", weak), auth.VerifyPasswordResult{Valid: true, NeedsRehash: true})
	equal(t, "wrong", []auth.VerifyPasswordResult{verify("pässword", weak), verify("", hash), verify("", ""), verify("x", "")}, make([]auth.VerifyPasswordResult, 4))
	// A test vector of the reference implementation.
	equal(t, "foreign", verify("password", "$argon2id$v=19$m=256,t=2,p=2$c29tZXNhbHQ$bQk8UB/VmZZF4Oo79iDXuL5/0ttZwg2f/5U52iv1cDc").Valid, true)
}

func badCredentialsAreRefused(t *trial) {
	t.alone(primitives.Limits{})
	users, long := t.on(0).Auth(), strings.Repeat("x", 16<<10+1)
	check(t.hosts[0].Close())
	t.refused(failure(users.HashPassword(t.ctx, "")), fault.Invalid, "password is empty")
	t.refused(failure(users.HashPassword(t.ctx, long)), fault.Limit, "the limit is 1024")
	const tail = "$c29tZXNhbHQ$bQk8UB/VmZZF4Oo79iDXuL5/0ttZwg2f/5U52iv1cDc"
	for hash, code := range map[string]fault.Code{
		"plain text": fault.Invalid, "$argon2i$v=19$m=256,t=2,p=2" + tail: fault.Invalid, "$argon2id$v=19$m=256,t=0,p=1" + tail: fault.Invalid,
		"$argon2id$v=19$m=256,t=1,p=0" + tail: fault.Invalid, "$argon2id$v=19$m=256,t=1,p=1$c29tZXNhbHQ$": fault.Invalid, long: fault.Limit,
		"$argon2id$v=19$m=4000000000,t=1,p=1" + tail: fault.Limit, "$argon2id$v=19$m=8,t=4000000000,p=1" + tail: fault.Limit,
		"$argon2id$v=19$m=65536,t=50,p=1" + tail: fault.Limit, "$argon2id$v=19$m=65536,t=1,p=255" + tail: fault.Limit,
	} {
		t.refused(failure(users.VerifyPassword(t.ctx, auth.VerifyPasswordRequest{Password: "p", Hash: hash})), code, "hash")
	}
	t.refused(failure(users.CreateSession(t.ctx, auth.CreateSessionRequest{})), fault.Invalid, "subject is empty")
	t.refused(failure(users.CreateSession(t.ctx, auth.CreateSessionRequest{Subject: "s", Data: []byte(long)})), fault.Limit, "data is 16385 bytes")
	t.refused(failure(users.CreateSession(t.ctx, auth.CreateSessionRequest{Subject: "s", Idle: -1})), fault.Invalid, "idle")
	t.refused(failure(users.RevokeSessions(t.ctx, "")), fault.Invalid, "subject is empty")
	t.refused(failure(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "s", Scopes: make([]string, 65)})), fault.Limit, "scopes is 65")
	t.refused(failure(users.CreateKey(t.ctx, auth.CreateKeyRequest{Subject: "s", Scopes: []string{"a\x00b"}})), fault.Invalid, "a scope")
	t.refused(failure(users.RevokeKey(t.ctx, auth.RevokeKeyRequest{Subject: "s"})), fault.Invalid, "id is empty")
	t.refused(failure(users.CreateToken(t.ctx, auth.CreateTokenRequest{Purpose: "p", Payload: []byte(long)})), fault.Limit, "payload")
	t.refused(failure(users.ConsumeToken(t.ctx, auth.ConsumeTokenRequest{Secret: "s"})), fault.Invalid, "purpose is empty")
}
