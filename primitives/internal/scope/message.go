package scope

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/internal/requestid"
)

// maxMetadataKey bounds one key of a message's metadata.
const maxMetadataKey = 256

// Metadata checks a message's metadata, whose keys and values may have most bytes together.
func Metadata(metadata map[string]string, most int) (err error) {
	size := 0
	for key, value := range metadata {
		size += len(key) + len(value)
		err = cmp.Or(err, Name("a metadata key", key, maxMetadataKey), Text("a metadata value", value, most))
	}
	return cmp.Or(Size("metadata", size, most), err)
}

// Trace returns the W3C trace context and the request's id, which travel with a message, or nil.
func Trace(ctx context.Context) map[string]string {
	request := requestid.From(ctx)
	if request == "" && !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	carrier := propagation.MapCarrier{}
	if (propagation.TraceContext{}).Inject(ctx, carrier); request != "" {
		carrier[requestid.Key] = request
	}
	return carrier
}

// Continue returns ctx with what [Trace] returned.
func Continue(ctx context.Context, carried map[string]string) context.Context {
	return requestid.With(propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier(carried)), carried[requestid.Key])
}

// Printable makes an error's text fit to store and show. A failure is never refused for its text.
func Printable(text string, most int) string {
	const replacement, ellipsis = "\uFFFD", "…"
	text = text[:min(len(text), 2*most)]
	text = strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most-len(ellipsis)], "") + ellipsis
	}
	return text
}

// Digest returns a short name that stands for a consumer and a message's id.
func Digest(consumer, id string) string {
	digest := sha256.Sum256([]byte(consumer + "\x00" + id))
	return base64.RawURLEncoding.EncodeToString(digest[:24])
}
