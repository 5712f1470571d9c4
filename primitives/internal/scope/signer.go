package scope

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Signer makes bearer tokens that any host of the same store can check without a query.
type Signer struct {
	Key   []byte
	Clock func() time.Time
	// Incarnation tells a tenant from others that have had its name. It may be nil, and 0 is unknown.
	Incarnation func(tenant string) int64
}

func (s *Signer) incarnation(tenant string) int64 {
	if s.Incarnation == nil {
		return 0
	}
	return s.Incarnation(tenant)
}

type signed struct {
	Tenant string `json:"t"`
	// Expires is in milliseconds since 1970.
	Expires     int64 `json:"e"`
	Claims      any   `json:"c"`
	Incarnation int64 `json:"i,omitempty"`
}

// Sign returns a token that is safe in a URL. Its claims are JSON, and its bearer can read them.
func (s *Signer) Sign(purpose, tenant string, expires time.Time, claims any) (string, error) {
	body, err := json.Marshal(signed{tenant, expires.UnixMilli(), claims, s.incarnation(tenant)})
	return s.seal(purpose, base64.RawURLEncoding.EncodeToString(body)), err
}

func (s *Signer) seal(purpose, body string) string {
	mac := hmac.New(sha256.New, s.Key)
	mac.Write([]byte(purpose + "\x00" + body))
	return body + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Verify fills claims from a token. One that is forged, expired or for another purpose is [fault.Denied].
func (s *Signer) Verify(purpose, token string, claims any) (tenant string, expires time.Time, err error) {
	if !s.IsFor(purpose, token) {
		return "", expires, fault.New(fault.Denied, "the URL's signature is wrong; ask for a new URL")
	}
	body, _, _ := strings.Cut(token, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(body)
	content := signed{Claims: claims}
	if err := json.Unmarshal(decoded, &content); err != nil {
		return "", expires, err
	}
	now := s.incarnation(content.Tenant)
	replaced := now != 0 && content.Incarnation != 0 && content.Incarnation != now
	if expires = time.UnixMilli(content.Expires); replaced || !s.Clock().Before(expires) {
		return "", expires, fault.New(fault.Denied, "the URL has expired; ask for a new one")
	}
	return content.Tenant, expires, nil
}

// IsFor reports whether a token was signed for a purpose, whether or not it has expired.
func (s *Signer) IsFor(purpose, token string) bool {
	body, _, _ := strings.Cut(token, ".")
	return hmac.Equal([]byte(s.seal(purpose, body)), []byte(token))
}
