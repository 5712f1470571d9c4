// Package webhook signs outgoing webhooks as Standard Webhooks specifies. Incoming ones are the host's to
// check: see verify in kiln.toml.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const secretPrefix = "whsec_"

// NewSecret returns a secret to share with a receiver.
func NewSecret() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.AppendEncode([]byte(secretPrefix), key)
}

// NewRequest returns a signed POST of a JSON body. Give each retry the same id, such as the job's, so
// that the receiver can tell it for one. During a rotation, give both secrets.
func NewRequest(ctx context.Context, url, id string, body []byte, secrets ...[]byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if err := Sign(request.Header, id, time.Now(), body, secrets...); err != nil {
		return nil, err
	}
	return request, nil
}

// Sign sets the three headers of a webhook that is sent at the given time. Each secret is "whsec_" and base64.
func Sign(header http.Header, id string, at time.Time, body []byte, secrets ...[]byte) error {
	if id == "" || len(secrets) == 0 {
		return errors.New("webhook: signing needs an id and a secret")
	}
	stamp := strconv.FormatInt(at.Unix(), 10)
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(string(secret), secretPrefix), "=\r\n"))
		if err != nil || len(key) == 0 {
			return errors.New(`webhook: a secret is not "whsec_" and base64; make one with webhook.NewSecret`)
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + stamp + "."))
		mac.Write(body)
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", stamp)
	header.Set("Webhook-Signature", strings.Join(signatures, " "))
	return nil
}
