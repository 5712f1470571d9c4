package scope

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"go.opentelemetry.io/otel/trace/noop"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/primitives/fault"
)

func TestAnOperationIsHeldToItsDeclaration(t *testing.T) {
	s := Scope{Tenant: "acme", Tracer: noop.Tracer{}, Logger: slog.New(slog.DiscardHandler)}
	silent := func(context.Context) error { return nil }
	asking := func(ctx context.Context) error { return Admit(ctx, admission.Rows(1, 0)) }
	for name, test := range map[string]struct {
		operation string
		body      func(context.Context) error
		works     bool
	}{
		"an undeclared one":         {"kv.new", silent, false},
		"a write that does not ask": {"kv.set", silent, false},
		"a read that asks":          {"kv.get", asking, false},
		"a write that asks":         {"kv.set", asking, true},
		"a read":                    {"kv.get", silent, true},
	} {
		err := Do(t.Context(), s, test.operation, test.body)
		if (err == nil) != test.works || errors.Is(err, fault.Internal) == test.works {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
