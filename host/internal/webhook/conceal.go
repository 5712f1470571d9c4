package webhook

import (
	"slices"
	"strings"
)

const (
	// targetKey is the metadata with a delivery's path and query. It also marks a job as a delivery.
	targetKey = "kiln-target"
	hidden    = "(hidden)"
)

// harmless has the headers that are known to be no credential. Senders put those under any name.
var harmless = []string{
	"accept", "accept-encoding", "content-encoding", "content-length", "content-type", "traceparent", "tracestate", "user-agent",
	"x-forwarded-for", "x-forwarded-proto", "x-request-id",
	"idempotency-key", "svix-id", "webhook-id", "x-github-delivery", "x-github-event", "x-gitlab-event", "x-shopify-topic",
}

// Conceal returns a job's metadata for a reader who must not be able to send its delivery again, or forge another.
// That of any other job is returned as it is.
func Conceal(metadata map[string]string) map[string]string {
	target, isDelivery := metadata[targetKey]
	if !isDelivery {
		return metadata
	}
	shown := make(map[string]string, len(metadata))
	for name, value := range metadata {
		if !slices.Contains(harmless, name) && !strings.HasPrefix(name, "kiln-") {
			value = hidden
		}
		shown[name] = value
	}
	if path, _, hasQuery := strings.Cut(target, "?"); hasQuery {
		shown[targetKey] = path + "?" + hidden
	}
	return shown
}
