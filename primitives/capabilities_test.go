package primitives_test

import (
	"slices"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/stream"
)

func TestCapabilitiesFollowTheConfigurationAndReportSkew(t *testing.T) {
	backend, err := primitives.Open(t.Context(), primitives.Config{
		Store: "memory:", Streams: stream.Options{Redis: "redis://127.0.0.1:1"}, Clock: func() time.Time { return time.Now().Add(-time.Hour) },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer backend.Close()
	reports := backend.Capabilities(t.Context())
	var names []string
	for _, report := range reports.Primitives {
		if names = append(names, report.Primitive); report.Durable || report.Shared || (report.Backend == "redis") != (report.Primitive == "ack-stream") {
			t.Errorf("got %+v", report)
		}
	}
	for _, want := range []string{"kv", "queue", "blob", "auth", "ratelimit", "schedule", "pubsub", "config", "ack-stream", "commit-stream", "inbox", "sql"} {
		if !slices.Contains(names, want) {
			t.Errorf("%s is not among %v", want, names)
		}
	}
	if clock := reports.Clock; (clock.Skew.Std() - time.Hour).Abs() > clock.Uncertainty.Std()+time.Millisecond {
		t.Errorf("got %+v", clock)
	}
}
