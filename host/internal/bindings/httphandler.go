package bindings

import (
	"net/http"

	"github.com/kilnhost/kiln/runtime"
)

// Request is an HTTP request without its body, which the guest reads from [Scope.HTTP].
type Request struct {
	Method string
	// Target is the path and query as they were sent, less the plugin's prefix. It starts with "/".
	Target                          string
	Host, Scheme, RemoteAddr, Proto string
	Header                          http.Header
	// ContentLength is -1 if it is not known.
	ContentLength int64
	Metadata      map[string]string
}

// HandleHTTP has the guest serve a request into [Scope.HTTP]. It returns nil only after the exchange's
// Finish. A panic or a failure in the guest is a [*Failure].
func HandleHTTP(in *runtime.Instance, r Request) error {
	scope, _ := in.Host().(*Scope)
	if scope == nil || scope.HTTP == nil {
		return errNotHTTP
	}
	request := httpHandlerRequest{
		Method: r.Method, Target: []byte(r.Target), Host: r.Host, Scheme: r.Scheme, RemoteAddr: r.RemoteAddr,
		Proto: r.Proto, ContentLength: r.ContentLength, Metadata: pairsOf(r.Metadata),
		Headers: make([]httpField, 0, len(r.Header)),
	}
	for name, values := range r.Header {
		for _, value := range values {
			request.Headers = append(request.Headers, httpField{Name: name, Value: []byte(value)})
		}
	}
	result, err := callHTTPHandlerHandle(in, request, timeLeft(in.Context()))
	if err != nil {
		return err
	}
	if result.Failed {
		return failureOf(result.Err)
	}
	if err := (httpHost{scope}).Send(in.Context(), result.Value, false); err != nil {
		return err
	}
	return scope.HTTP.Finish()
}
