// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// AuthVerdict is auth.verdict.
type AuthVerdict struct {
	Valid bool
	// The password is right, and its hash is weaker than a new one would be.
	NeedsRehash bool
}

func (v *AuthVerdict) load(g *frame, at uint32) {
	v.Valid = uint32(g.Load(at, 1)) != 0
	v.NeedsRehash = uint32(g.Load(at+1, 1)) != 0
}

// AuthSession is auth.session.
type AuthSession struct {
	// Names the session, and is no secret.
	ID        string
	Subject   string
	Data      []byte
	CreatedAt time.Time
	// When it ends however much it is used.
	ExpiresAt time.Time
	// When it ends unless it is used.
	IdleExpiresAt time.Time
}

func (v *AuthSession) load(g *frame, at uint32) {
	v.ID = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Subject = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Data = g.LiftBytes(g.Load(at+16, 4), g.Load(at+20, 4))
	v.CreatedAt = time.UnixMicro(int64(g.Load(at+24, 8))).UTC()
	v.ExpiresAt = time.UnixMicro(int64(g.Load(at+32, 8))).UTC()
	v.IdleExpiresAt = time.UnixMicro(int64(g.Load(at+40, 8))).UTC()
}

// AuthNewSession is auth.new-session.
type AuthNewSession struct {
	Secret  string
	Session AuthSession
}

func (v *AuthNewSession) load(g *frame, at uint32) {
	v.Secret = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Session.load(g, at+8)
}

// AuthKey is auth.key.
type AuthKey struct {
	// Names the key, and is no secret.
	ID        string
	Subject   string
	Name      string
	Scopes    []string
	CreatedAt time.Time
	ExpiresAt Option[time.Time]
	// When it was last verified, to within a minute.
	UsedAt Option[time.Time]
}

func (v *AuthKey) load(g *frame, at uint32) {
	v.ID = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Subject = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Name = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Scopes = LiftList(g, g.Load(at+24, 4), g.Load(at+28, 4), 8, 4, func(g *frame, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	v.CreatedAt = time.UnixMicro(int64(g.Load(at+32, 8))).UTC()
	v.ExpiresAt.Some = g.Case(g.Load(at+40, 1), 2) == 1
	if v.ExpiresAt.Some {
		v.ExpiresAt.Value = time.UnixMicro(int64(g.Load(at+48, 8))).UTC()
	}
	v.UsedAt.Some = g.Case(g.Load(at+56, 1), 2) == 1
	if v.UsedAt.Some {
		v.UsedAt.Value = time.UnixMicro(int64(g.Load(at+64, 8))).UTC()
	}
}

// AuthNewKey is auth.new-key.
type AuthNewKey struct {
	Secret string
	Key    AuthKey
}

func (v *AuthNewKey) load(g *frame, at uint32) {
	v.Secret = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Key.load(g, at+8)
}

// AuthKeyPage is auth.key-page.
type AuthKeyPage struct {
	Keys []AuthKey
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *AuthKeyPage) load(g *frame, at uint32) {
	v.Keys = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 72, 8, func(g *frame, at uint32, v *AuthKey) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// AuthNewToken is auth.new-token.
type AuthNewToken struct {
	Secret    string
	ExpiresAt time.Time
}

func (v *AuthNewToken) load(g *frame, at uint32) {
	v.Secret = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.ExpiresAt = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
}

//go:wasmimport kiln:host/auth@1.0.0 hash-password
func importAuthHashPassword(p0 uint32, p1 uint32, p2 uint32)

// AuthHashPassword calls auth.hash-password.
//
// Returns a salted Argon2id hash, as a PHC string. It needs no store.
func AuthHashPassword(password []byte) (string, error) {
	var result Result[string, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerBytes(password)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importAuthHashPassword(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 verify-password
func importAuthVerifyPassword(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// AuthVerifyPassword calls auth.verify-password.
//
// Checks a password. The empty hash, for an unknown user, never matches and takes as long as a real one.
func AuthVerifyPassword(password []byte, hash string) (AuthVerdict, error) {
	var result Result[AuthVerdict, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerBytes(password)
	flat[2], flat[3] = g.LowerString(hash)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importAuthVerifyPassword(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 create-session
func importAuthCreateSession(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint64, p5 uint64, p6 uint32)

// AuthCreateSession calls auth.create-session.
//
// Starts a session that ends after `idle` without use, or after `ttl`. Zeros are 30 minutes and 12 hours.
func AuthCreateSession(subject string, data []byte, idle time.Duration, ttl time.Duration) (AuthNewSession, error) {
	var result Result[AuthNewSession, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(subject)
	flat[2], flat[3] = g.LowerBytes(data)
	flat[4] = uint64(idle)
	flat[5] = uint64(ttl)
	at = g.Alloc(64, 8)
	flat[6] = uint64(at)
	importAuthCreateSession(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), flat[4], flat[5], uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 validate-session
func importAuthValidateSession(p0 uint32, p1 uint32, p2 uint32)

// AuthValidateSession calls auth.validate-session.
//
// Looks a session up, and restarts its idle time.
func AuthValidateSession(secret string) (Option[AuthSession], error) {
	var result Result[Option[AuthSession], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(secret)
	at = g.Alloc(64, 8)
	flat[2] = uint64(at)
	importAuthValidateSession(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 revoke-session
func importAuthRevokeSession(p0 uint32, p1 uint32, p2 uint32)

// AuthRevokeSession calls auth.revoke-session.
//
// Ends a session, and returns whether it was valid.
func AuthRevokeSession(secret string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(secret)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importAuthRevokeSession(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 revoke-sessions
func importAuthRevokeSessions(p0 uint32, p1 uint32, p2 uint32)

// AuthRevokeSessions calls auth.revoke-sessions.
//
// Ends all of a subject's sessions, and returns how many.
func AuthRevokeSessions(subject string) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(subject)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importAuthRevokeSessions(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 create-key
func importAuthCreateKey(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint64, p7 uint32)

// AuthCreateKey calls auth.create-key.
//
// Makes an API key that expires after `ttl`, or never if that is 0.
func AuthCreateKey(subject string, name string, scopes []string, ttl time.Duration) (AuthNewKey, error) {
	var result Result[AuthNewKey, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(subject)
	flat[2], flat[3] = g.LowerString(name)
	flat[4], flat[5] = LowerList(g, scopes, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	flat[6] = uint64(ttl)
	at = g.Alloc(88, 8)
	flat[7] = uint64(at)
	importAuthCreateKey(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), flat[6], uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 verify-key
func importAuthVerifyKey(p0 uint32, p1 uint32, p2 uint32)

// AuthVerifyKey calls auth.verify-key.
//
// Looks a key up. Its scopes are the caller's to check.
func AuthVerifyKey(secret string) (Option[AuthKey], error) {
	var result Result[Option[AuthKey], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(secret)
	at = g.Alloc(88, 8)
	flat[2] = uint64(at)
	importAuthVerifyKey(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 list-keys
func importAuthListKeys(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// AuthListKeys calls auth.list-keys.
//
// Lists a subject's keys, or all for the empty subject, in the order of their ids. A limit of 0 is 100.
func AuthListKeys(subject string, cursor string, limit int32) (AuthKeyPage, error) {
	var result Result[AuthKeyPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(subject)
	flat[2], flat[3] = g.LowerString(cursor)
	flat[4] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importAuthListKeys(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 revoke-key
func importAuthRevokeKey(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// AuthRevokeKey calls auth.revoke-key.
//
// Ends a key if it is the subject's, or anyone's for the empty subject, and returns whether it did.
func AuthRevokeKey(id string, subject string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(id)
	flat[2], flat[3] = g.LowerString(subject)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importAuthRevokeKey(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 create-token
func importAuthCreateToken(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint64, p5 uint32)

// AuthCreateToken calls auth.create-token.
//
// Makes a one-time token. A `ttl` of 0 is 15 minutes.
func AuthCreateToken(purpose string, payload []byte, ttl time.Duration) (AuthNewToken, error) {
	var result Result[AuthNewToken, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(purpose)
	flat[2], flat[3] = g.LowerBytes(payload)
	flat[4] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importAuthCreateToken(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), flat[4], uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/auth@1.0.0 consume-token
func importAuthConsumeToken(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// AuthConsumeToken calls auth.consume-token.
//
// Returns a token's payload to one caller only. A wrong purpose consumes nothing.
func AuthConsumeToken(purpose string, secret string) (Option[[]byte], error) {
	var result Result[Option[[]byte], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(purpose)
	flat[2], flat[3] = g.LowerString(secret)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importAuthConsumeToken(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value = g.LiftBytes(g.Load(at+12, 4), g.Load(at+16, 4))
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}
