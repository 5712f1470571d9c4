package bindings

import (
	"context"
	"net/http"
	"time"
)

// Outside is what a call may reach beyond the primitives.
type Outside struct {
	// Reach is nil where there is no host.
	Reach interface {
		// Fetch makes one request, which is over when its context ends. It follows no redirect.
		Fetch(*http.Request) (*http.Response, error)
		// Extension calls an operation of a native extension. A timeout of 0 leaves the operator's.
		Extension(ctx context.Context, name, operation string, payload []byte, timeout time.Duration) ([]byte, error)
	}
	// DecodesBodies undoes a response's Content-Encoding even if the guest asked for it, as the web's fetch does.
	DecodesBodies bool
	// moved holds a token when one of the call's requests has moved on.
	moved chan struct{}
}
