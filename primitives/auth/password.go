package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	saltBytes, keyBytes = 16, 32
	maxHashBytes        = 512
	costFormat          = "m=%d,t=%d,p=%d"
	// A hash from elsewhere may cost this much, in KiB, or as much as the host's own.
	maxMemory, maxWork, maxLanes = 128 << 10, 512 << 10, 16
)

// cost is Argon2id's parameters.
type cost struct {
	memory, passes uint32 // memory is in KiB
	lanes          uint8
}

func (c cost) work() uint64 { return uint64(c.memory) * uint64(c.passes) }

// passwordHash is what a PHC string holds.
type passwordHash struct {
	cost
	salt, key []byte
}

func (p passwordHash) String() string {
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=19$"+costFormat+"$%s$%s", p.memory, p.passes, p.lanes, encode(p.salt), encode(p.key))
}

// parseHash trusts nothing, since a hash names what checking it costs.
func parseHash(text string, own cost) (p passwordHash, err error) {
	if err := scope.Size("hash", len(text), maxHashBytes); err != nil {
		return p, err
	}
	if fields := strings.Split(text, "$"); len(fields) == 6 { // Whatever fails to parse also fails to print the same.
		_, _ = fmt.Sscanf(fields[3], costFormat, &p.memory, &p.passes, &p.lanes)
		p.salt, _ = base64.RawStdEncoding.DecodeString(fields[4])
		p.key, _ = base64.RawStdEncoding.DecodeString(fields[5])
	}
	memory, work := max(maxMemory, own.memory), max(maxWork, own.work())
	switch {
	case p.String() != text || p.passes == 0 || p.lanes == 0 || p.memory < 8*uint32(p.lanes) || len(p.salt) < 8 || len(p.key) < 16:
		return p, fault.New(fault.Invalid, "hash is not an Argon2id hash of the form $argon2id$v=19$m=…,t=…,p=…$SALT$KEY")
	case p.memory > memory || p.work() > work || p.passes > 100 || p.lanes > maxLanes:
		return p, fault.New(fault.Limit, "hash has m=%d,t=%d,p=%d; the limits are m=%d, t=100, p=%d and m×t=%d", p.memory, p.passes, p.lanes, memory, maxLanes, work)
	}
	return p, nil
}

// derive waits for the tenant's turn, and computes a key of the length that p has.
func (h *Handle) derive(ctx context.Context, password string, p passwordHash) (key []byte, err error) {
	err = h.service.turns.run(ctx, h.scope.Tenant, p.work(), func() {
		key = argon2.IDKey([]byte(password), p.salt, p.passes, p.memory, p.lanes, uint32(len(p.key)))
	})
	return key, err
}

func (h *Handle) blankHash() passwordHash {
	p := passwordHash{h.service.cost, make([]byte, saltBytes), make([]byte, keyBytes)}
	_, _ = rand.Read(p.salt) // It never fails.
	return p
}

// HashPasswordResult is the answer of [Handle.HashPassword].
type HashPasswordResult struct {
	Hash string `json:"hash" doc:"Argon2id, as a PHC string."`
}

// HashPassword returns a salted hash for the caller to keep. It needs no store.
func (h *Handle) HashPassword(ctx context.Context, password string) (HashPasswordResult, error) {
	return scope.Call(ctx, h.scope, "auth.hash_password", func(ctx context.Context) (_ HashPasswordResult, err error) {
		if password == "" {
			return HashPasswordResult{}, fault.New(fault.Invalid, "password is empty")
		}
		if err := scope.Size("password", len(password), MaxPasswordBytes); err != nil {
			return HashPasswordResult{}, err
		}
		p := h.blankHash()
		p.key, err = h.derive(ctx, password, p)
		return HashPasswordResult{p.String()}, err
	})
}

// VerifyPasswordRequest checks a password.
type VerifyPasswordRequest struct {
	Password string `json:"password"`
	Hash     string `json:"hash" doc:"Pass an empty one for an unknown user: it never matches, and takes as long as a real one."`
}

// VerifyPasswordResult is the answer of [Handle.VerifyPassword].
type VerifyPasswordResult struct {
	Valid       bool `json:"valid"`
	NeedsRehash bool `json:"needs_rehash" doc:"The password is right, and its hash is weaker than a new one would be."`
}

// VerifyPassword checks a password against an Argon2id hash, Kiln's or another's. It needs no store.
func (h *Handle) VerifyPassword(ctx context.Context, request VerifyPasswordRequest) (VerifyPasswordResult, error) {
	return scope.Call(ctx, h.scope, "auth.verify_password", func(ctx context.Context) (result VerifyPasswordResult, err error) {
		own, p := h.service.cost, h.blankHash()
		if request.Hash != "" {
			p, err = parseHash(request.Hash, own)
		}
		if err := cmp.Or(scope.Size("password", len(request.Password), MaxPasswordBytes), err); err != nil {
			return result, err
		}
		key, err := h.derive(ctx, request.Password, p)
		result.Valid = subtle.ConstantTimeCompare(key, p.key) == 1 && request.Hash != ""
		result.NeedsRehash = result.Valid && (p.memory < own.memory || p.work() < own.work() || len(p.salt) < saltBytes)
		return result, err
	})
}
