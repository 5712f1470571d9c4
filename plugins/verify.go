package plugins

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Scheme is a way of signing webhooks.
type Scheme string

// The schemes.
const (
	// Standard is Standard Webhooks, with a symmetric secret.
	Standard Scheme = "standard"
	GitHub   Scheme = "github"
	Stripe   Scheme = "stripe"
	Slack    Scheme = "slack"
	// HMAC is a plain HMAC of the body, in a header that [Verify] names.
	HMAC Scheme = "hmac"
)

// DefaultTolerance is how far a signed timestamp may be from the host's clock.
const DefaultTolerance = 5 * time.Minute

// Verify says how a route's requests are signed.
type Verify struct {
	Scheme Scheme `toml:"scheme" json:"scheme"`
	// Secret names one of the tenant's secrets. PreviousSecret names a second, which counts while it is set.
	Secret         string `toml:"secret" json:"secret"`
	PreviousSecret string `toml:"previous_secret" json:"previous_secret,omitempty"`
	// Tolerance is zero if no timestamp is signed.
	Tolerance wire.Duration `toml:"tolerance" json:"tolerance,omitempty"`

	// The rest is for [HMAC]. Header has the signature, after Prefix.
	Header string `toml:"header" json:"header,omitempty"`
	Prefix string `toml:"prefix" json:"prefix,omitempty"`
	// Algorithm is sha256, sha512 or sha1, and Encoding is hex or base64.
	Algorithm string `toml:"algorithm" json:"algorithm,omitempty"`
	Encoding  string `toml:"encoding" json:"encoding,omitempty"`
	// TimestampHeader has seconds since 1970. With it, what is signed is the timestamp, a dot and the body.
	TimestampHeader string `toml:"timestamp_header" json:"timestamp_header,omitempty"`
	// IDHeader has the delivery's id.
	IDHeader string `toml:"id_header" json:"id_header,omitempty"`
}

func (v *Verify) timestamped() bool {
	return v.Scheme != GitHub && (v.Scheme != HMAC || v.TimestampHeader != "")
}

func (v *Verify) setDefaults() {
	if v == nil {
		return
	}
	if v.timestamped() {
		v.Tolerance = cmp.Or(v.Tolerance, wire.Duration(DefaultTolerance))
	}
	if v.Scheme == HMAC {
		v.Header, v.Algorithm, v.Encoding = cmp.Or(v.Header, "X-Signature"), cmp.Or(v.Algorithm, "sha256"), cmp.Or(v.Encoding, "hex")
	}
}

func (v *Verify) check() error {
	if v == nil {
		return nil
	}
	if err := checkChoice("http.verify.scheme", string(v.Scheme), "standard", "github", "stripe", "slack", "hmac"); err != nil {
		return err
	}
	switch {
	case v.Secret == "":
		return invalid(`http.verify has no secret; name one that "kiln secret set" stores, as in secret = "HOOK_SECRET"`)
	case strings.HasPrefix(v.Secret, "whsec_") || strings.HasPrefix(v.PreviousSecret, "whsec_"):
		return invalid(`http.verify holds a secret itself; store that with "kiln secret set NAME", and write the name here`)
	case !v.timestamped() && v.Tolerance != 0:
		return invalid("http.verify.tolerance has no effect, because this %s signature covers no timestamp", v.Scheme)
	case v.timestamped() && v.Tolerance.Std() < time.Second:
		return checkDuration("http.verify.tolerance", v.Tolerance, time.Second)
	case v.Scheme == HMAC:
		return cmp.Or(
			checkChoice("http.verify.algorithm", v.Algorithm, "sha256", "sha512", "sha1"),
			checkChoice("http.verify.encoding", v.Encoding, "hex", "base64"),
			checkHeader("http.verify.header", v.Header),
			checkHeader("http.verify.timestamp_header", v.TimestampHeader),
			checkHeader("http.verify.id_header", v.IDHeader))
	case cmp.Or(v.Header, v.Prefix, v.Algorithm, v.Encoding, v.TimestampHeader, v.IDHeader) != "":
		return invalid(`http.verify takes headers, a prefix, an algorithm and an encoding only with scheme = "hmac"; %s fixes its own`, v.Scheme)
	}
	return nil
}

func checkChoice(key, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return invalid("%s is %.80q, which is not one of %s", key, value, strings.Join(choices, ", "))
	}
	return nil
}
