// Package webhook checks the signatures of incoming webhooks, and turns deliveries into jobs.
package webhook

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/plugins"
)

var hashes = map[string]func() hash.Hash{"": sha256.New, "sha256": sha256.New, "sha512": sha512.New, "sha1": sha1.New}

// Claim is what a request's headers say of its body. Every scheme is an HMAC of a preamble and the body.
type Claim struct {
	verify     *plugins.Verify
	preamble   string
	signatures [][]byte
	// id is the delivery's, if a header has it.
	id string
}

// ReadClaim refuses headers that no body could make good. The error is for the route's owner.
func ReadClaim(verify *plugins.Verify, header http.Header, now time.Time) (*Claim, error) {
	c := &Claim{verify: verify}
	var name, stamp string
	switch verify.Scheme {
	case plugins.Standard:
		family := "Webhook-"
		if header.Get("Webhook-Signature") == "" && header.Get("Svix-Signature") != "" {
			family = "Svix-"
		}
		name, stamp, c.id = family+"Signature", header.Get(family+"Timestamp"), header.Get(family+"Id")
		if c.id == "" {
			return nil, fmt.Errorf("it has no %sId header", family)
		}
		c.preamble = c.id + "." + stamp + "."
		for field := range strings.FieldsSeq(strings.Join(header.Values(name), " ")) {
			c.add(field, "v1,", fromBase64)
		}
	case plugins.GitHub:
		name, c.id = "X-Hub-Signature-256", header.Get("X-GitHub-Delivery")
		c.add(header.Get(name), "sha256=", hex.DecodeString)
	case plugins.Stripe:
		name = "Stripe-Signature"
		for field := range strings.SplitSeq(header.Get(name), ",") {
			field = strings.TrimSpace(field)
			if value, ok := strings.CutPrefix(field, "t="); ok {
				stamp = value
			}
			c.add(field, "v1=", hex.DecodeString)
		}
		c.preamble = stamp + "."
	case plugins.Slack:
		name, stamp = "X-Slack-Signature", header.Get("X-Slack-Request-Timestamp")
		c.preamble = "v0:" + stamp + ":"
		c.add(header.Get(name), "v0=", hex.DecodeString)
	case plugins.HMAC:
		name, c.id = verify.Header, header.Get(cmp.Or(verify.IDHeader, idempotencyKey))
		if verify.TimestampHeader != "" {
			stamp = header.Get(verify.TimestampHeader)
			c.preamble = stamp + "."
		}
		if verify.Encoding == "base64" {
			c.add(header.Get(name), verify.Prefix, fromBase64)
		} else {
			c.add(header.Get(name), verify.Prefix, hex.DecodeString)
		}
	}
	if len(c.signatures) == 0 {
		return nil, fmt.Errorf("its %s header is missing, or has no signature of the %s scheme", name, verify.Scheme)
	}
	if c.preamble == "" {
		return c, nil
	}
	seconds, err := strconv.ParseUint(stamp, 10, 40)
	if err != nil {
		return nil, errors.New("its timestamp is missing, or is not in seconds since 1970")
	}
	if off := now.Sub(time.Unix(int64(seconds), 0)).Abs(); off > verify.Tolerance.Std() {
		return nil, fmt.Errorf("its timestamp is %s from the host's clock, and the tolerance is %s", off.Round(time.Second), verify.Tolerance)
	}
	return c, nil
}

// add passes over a field of another version, as the providers ask.
func (c *Claim) add(field, prefix string, decode func(string) ([]byte, error)) {
	text, ok := strings.CutPrefix(field, prefix)
	if signature, err := decode(text); ok && err == nil && len(signature) > 0 {
		c.signatures = append(c.signatures, signature)
	}
}

func fromBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
}

// Key returns the HMAC key that a stored secret stands for.
func Key(scheme plugins.Scheme, secret []byte) (key []byte, err error) {
	key = bytes.TrimRight(secret, "\r\n")
	if scheme == plugins.Standard {
		if key, err = fromBase64(strings.TrimPrefix(string(key), "whsec_")); err != nil {
			return nil, errors.New(`is not "whsec_" and base64`)
		}
	}
	if len(key) == 0 {
		return nil, errors.New("is empty")
	}
	return key, nil
}

// Holds reports whether one of the keys signed the body. It reads the body once for each key, however
// many signatures there are.
func (c *Claim) Holds(body []byte, keys ...[]byte) bool {
	for _, key := range keys {
		mac := hmac.New(hashes[c.verify.Algorithm], key)
		_, _ = io.WriteString(mac, c.preamble) // A hash never fails.
		mac.Write(body)
		want := mac.Sum(nil)
		for _, signature := range c.signatures {
			if hmac.Equal(signature, want) {
				return true
			}
		}
	}
	return false
}
