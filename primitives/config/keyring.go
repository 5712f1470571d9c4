package config

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const keyBytes = 32

// NewSecretKey returns a key for [Options.SecretKeys]: 32 random bytes in base64.
func NewSecretKey() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.EncodeToString(key)
}

// keyring has the host's keys. The first seals.
type keyring []secretKey

type secretKey struct {
	id   string
	aead cipher.AEAD
}

func openKeyring(ctx context.Context, env scope.Env, options Options) (keyring, error) {
	switch beside := env.Store.SecretKeyFile(); {
	case options.SecretKeys != "" && options.SecretKeyFile != "":
		return nil, fault.New(fault.Invalid, "give the keys of secrets in KILN_SECRET_KEY or in a file, not both")
	case options.SecretKeys != "":
		return parseKeys("KILN_SECRET_KEY", options.SecretKeys)
	case options.SecretKeyFile != "":
		return readKeyFile(options.SecretKeyFile)
	case beside != "":
		return keyringBeside(ctx, env, beside)
	case !env.Profile.Durable:
		return parseKeys("", NewSecretKey())
	}
	return nil, nil
}

// keyringBeside makes the key of an embedded store if it has none, unless its secrets were sealed by one that is gone.
func keyringBeside(ctx context.Context, env scope.Env, path string) (keyring, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if sealed, err := hasSecrets(ctx, env); sealed || err != nil {
			return nil, err
		}
		if err := makeKeyFile(path); err != nil {
			return nil, fmt.Errorf("make the key of secrets: %w", err)
		}
	}
	return readKeyFile(path)
}

func hasSecrets(ctx context.Context, env scope.Env) (bool, error) {
	found, err := env.Store.SecretsNotSealedBy(ctx, "", driver.Key{}, 1)
	return len(found) > 0, err
}

// CheckKey fails if the store has secrets and this host has no key at all. It is for Kiln's own host.
func (s *Service) CheckKey(ctx context.Context) error {
	if len(s.keys) > 0 {
		return nil
	}
	if sealed, err := hasSecrets(ctx, s.env); !sealed {
		return err
	}
	place := "KILN_SECRET_KEY or --secret-key-file"
	if beside := s.env.Store.SecretKeyFile(); beside != "" {
		place = beside + ", " + place
	}
	return fault.New(fault.Precondition, "the store has secrets, and this host has no key for them: put it in %s. "+
		"If it is lost, put a new one from `kiln secret keygen` there, and set again the secrets that `kiln doctor` then lists", place)
}

// makeKeyFile relies on the store's lock to keep other hosts out.
func makeKeyFile(path string) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.WriteString(NewSecretKey() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func readKeyFile(path string) (keyring, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return nil, fmt.Errorf("read the keys of secrets: %w", err)
	}
	return parseKeys(path, string(content))
}

// parseKeys keeps the text out of its errors.
func parseKeys(source, text string) (keys keyring, err error) {
	for i, encoded := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		key, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(key) != keyBytes {
			return nil, fault.New(fault.Invalid, "key %d of %s is not %d bytes in base64; `kiln secret keygen` makes one", i+1, source, keyBytes)
		}
		block, _ := aes.NewCipher(key) // The size is right.
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		id := sha256.Sum256(append([]byte("kiln secret key "), key...))
		keys = append(keys, secretKey{hex.EncodeToString(id[:8]), aead})
	}
	if len(keys) == 0 {
		return nil, fault.New(fault.Invalid, "%s holds no key; `kiln secret keygen` makes one", source)
	}
	return keys, nil
}

func (k keyring) check() error {
	if len(k) == 0 {
		return fault.New(fault.NotConfigured, "secrets need a key, which is kept outside PostgreSQL: the operator must make one with "+
			"`kiln secret keygen`, and give it to every host as KILN_SECRET_KEY or with --secret-key-file")
	}
	return nil
}

// owner is authenticated with each value, so that one copied to another row does not open.
func owner(name driver.Key) []byte { return []byte(name.Tenant + "\x00" + name.Name) }

func (k keyring) seal(name driver.Key, value []byte) driver.SealedSecret {
	return driver.SealedSecret{Key: name, Value: k[0].aead.Seal(nil, nil, value, owner(name)), KeyID: k[0].id}
}

func (k keyring) open(secret driver.SealedSecret) ([]byte, error) {
	for _, key := range k {
		if key.id == secret.KeyID {
			value, err := key.aead.Open([]byte{}, nil, secret.Value, owner(secret.Key))
			if err != nil {
				return nil, fault.New(fault.Precondition, "secret %q was altered in the store; set it again", secret.Name)
			}
			return value, nil
		}
	}
	return nil, fault.New(fault.NotConfigured,
		"secret %q is sealed by key %s, which this host lacks: the operator must add that key, or the secret must be set again", secret.Name, secret.KeyID)
}
