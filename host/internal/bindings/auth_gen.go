// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// authVerdict is auth.verdict.
type authVerdict struct {
	Valid bool
	// The password is right, and its hash is weaker than a new one would be.
	NeedsRehash bool
}

func (v *authVerdict) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, abi.Bit(v.Valid))
	g.Store(at+1, 1, abi.Bit(v.NeedsRehash))
}

// authSession is auth.session.
type authSession struct {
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

func (v *authSession) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Subject)))
	g.Store(at+16, 8, abi.Span(g.LowerBytes(v.Data)))
	g.Store(at+24, 8, uint64(v.CreatedAt.UnixMicro()))
	g.Store(at+32, 8, uint64(v.ExpiresAt.UnixMicro()))
	g.Store(at+40, 8, uint64(v.IdleExpiresAt.UnixMicro()))
}

// authNewSession is auth.new-session.
type authNewSession struct {
	Secret  string
	Session authSession
}

func (v *authNewSession) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Secret)))
	v.Session.store(g, at+8)
}

// authKey is auth.key.
type authKey struct {
	// Names the key, and is no secret.
	ID        string
	Subject   string
	Name      string
	Scopes    []string
	CreatedAt time.Time
	ExpiresAt abi.Option[time.Time]
	// When it was last verified, to within a minute.
	UsedAt abi.Option[time.Time]
}

func (v *authKey) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Subject)))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Name)))
	g.Store(at+24, 8, abi.Span(abi.LowerList(g, v.Scopes, 8, 4, func(g *abi.Guest, at uint32, v *string) {
		g.Store(at, 8, abi.Span(g.LowerString(*v)))
	})))
	g.Store(at+32, 8, uint64(v.CreatedAt.UnixMicro()))
	g.Store(at+40, 1, abi.Bit(v.ExpiresAt.Some))
	if v.ExpiresAt.Some {
		g.Store(at+48, 8, uint64(v.ExpiresAt.Value.UnixMicro()))
	}
	g.Store(at+56, 1, abi.Bit(v.UsedAt.Some))
	if v.UsedAt.Some {
		g.Store(at+64, 8, uint64(v.UsedAt.Value.UnixMicro()))
	}
}

// authNewKey is auth.new-key.
type authNewKey struct {
	Secret string
	Key    authKey
}

func (v *authNewKey) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Secret)))
	v.Key.store(g, at+8)
}

// authKeyPage is auth.key-page.
type authKeyPage struct {
	Keys []authKey
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *authKeyPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Keys, 72, 8, func(g *abi.Guest, at uint32, v *authKey) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

// authNewToken is auth.new-token.
type authNewToken struct {
	Secret    string
	ExpiresAt time.Time
}

func (v *authNewToken) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Secret)))
	g.Store(at+8, 8, uint64(v.ExpiresAt.UnixMicro()))
}

func authImports() []runtime.Import {
	blocks := authHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/auth@1.0.0", Name: "hash-password", Blocks: blocks, Func: serveAuthHashPassword,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "verify-password", Blocks: blocks, Func: serveAuthVerifyPassword,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "create-session", Blocks: blocks, Func: serveAuthCreateSession,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "validate-session", Blocks: blocks, Func: serveAuthValidateSession,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "revoke-session", Blocks: blocks, Func: serveAuthRevokeSession,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "revoke-sessions", Blocks: blocks, Func: serveAuthRevokeSessions,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "create-key", Blocks: blocks, Func: serveAuthCreateKey,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "verify-key", Blocks: blocks, Func: serveAuthVerifyKey,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "list-keys", Blocks: blocks, Func: serveAuthListKeys,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "revoke-key", Blocks: blocks, Func: serveAuthRevokeKey,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "create-token", Blocks: blocks, Func: serveAuthCreateToken,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/auth@1.0.0", Name: "consume-token", Blocks: blocks, Func: serveAuthConsumeToken,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveAuthHashPassword(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Password []byte
	}
	params.Password = g.LiftBytes(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[string, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.HashPassword(ctx, params.Password)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(g.LowerString(result.Value)))
	}
	return g.End()
}

func serveAuthVerifyPassword(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Password []byte
		Hash     string
	}
	params.Password = g.LiftBytes(flat[0], flat[1])
	params.Hash = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[authVerdict, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.VerifyPassword(ctx, params.Password, params.Hash)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveAuthCreateSession(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Subject string
		Data    []byte
		Idle    time.Duration
		TTL     time.Duration
	}
	params.Subject = g.LiftString(flat[0], flat[1])
	params.Data = g.LiftBytes(flat[2], flat[3])
	params.Idle = time.Duration(flat[4])
	params.TTL = time.Duration(flat[5])
	at = g.Address(flat[6], 64, 8)
	var result abi.Result[authNewSession, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.CreateSession(ctx, params.Subject, params.Data, params.Idle, params.TTL)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveAuthValidateSession(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Secret string
	}
	params.Secret = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 64, 8)
	var result abi.Result[abi.Option[authSession], typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.ValidateSession(ctx, params.Secret)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveAuthRevokeSession(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Secret string
	}
	params.Secret = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.RevokeSession(ctx, params.Secret)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveAuthRevokeSessions(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Subject string
	}
	params.Subject = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.RevokeSessions(ctx, params.Subject)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveAuthCreateKey(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Subject string
		Name    string
		Scopes  []string
		TTL     time.Duration
	}
	params.Subject = g.LiftString(flat[0], flat[1])
	params.Name = g.LiftString(flat[2], flat[3])
	params.Scopes = abi.LiftList(g, flat[4], flat[5], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	params.TTL = time.Duration(flat[6])
	at = g.Address(flat[7], 88, 8)
	var result abi.Result[authNewKey, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.CreateKey(ctx, params.Subject, params.Name, params.Scopes, params.TTL)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveAuthVerifyKey(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Secret string
	}
	params.Secret = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 88, 8)
	var result abi.Result[abi.Option[authKey], typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.VerifyKey(ctx, params.Secret)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveAuthListKeys(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Subject string
		Cursor  string
		Limit   int32
	}
	params.Subject = g.LiftString(flat[0], flat[1])
	params.Cursor = g.LiftString(flat[2], flat[3])
	params.Limit = int32(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[authKeyPage, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.ListKeys(ctx, params.Subject, params.Cursor, params.Limit)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveAuthRevokeKey(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		ID      string
		Subject string
	}
	params.ID = g.LiftString(flat[0], flat[1])
	params.Subject = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.RevokeKey(ctx, params.ID, params.Subject)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveAuthCreateToken(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Purpose string
		Payload []byte
		TTL     time.Duration
	}
	params.Purpose = g.LiftString(flat[0], flat[1])
	params.Payload = g.LiftBytes(flat[2], flat[3])
	params.TTL = time.Duration(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[authNewToken, typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.CreateToken(ctx, params.Purpose, params.Payload, params.TTL)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveAuthConsumeToken(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Purpose string
		Secret  string
	}
	params.Purpose = g.LiftString(flat[0], flat[1])
	params.Secret = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[abi.Option[[]byte], typesError]
	ctx, err := scope.admit(in, authHost{}.policy())
	if err == nil {
		result.Value, err = authHost{scope}.ConsumeToken(ctx, params.Purpose, params.Secret)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			g.Store(at+12, 8, abi.Span(g.LowerBytes(result.Value.Value)))
		}
	}
	return g.End()
}
