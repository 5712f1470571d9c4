package telemetry

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/internal/requestid"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Spans have no path and no query, either of which may be a credential.

// unlisted is what the semantic conventions call a method or an error that has no name of its own.
const unlisted = "_OTHER"

var methods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodHead,
	http.MethodOptions, http.MethodPatch, http.MethodConnect, http.MethodTrace,
}

// knownMethod returns a constant, so that a series holds on to nothing of a request.
func knownMethod(method string) string {
	if i := slices.Index(methods, method); i >= 0 {
		return methods[i]
	}
	return unlisted
}

// spanName is the method, and the route if there is one.
func spanName(method, route string) string {
	if method == unlisted {
		method = "HTTP"
	}
	return strings.TrimSpace(method + " " + route)
}

// exchangeKey has bounded values only: a status that HTTP does not define is left out.
type exchangeKey struct {
	method string
	secure bool
	status int
	// failure is empty for a success.
	failure string
}

// exchangeOf counts a status of failsFrom or more as a failure.
func exchangeOf(method string, secure bool, status, failsFrom int) exchangeKey {
	key := exchangeKey{method: method, secure: secure}
	if http.StatusText(status) != "" {
		key.status = status
	}
	if status >= failsFrom {
		key.failure = unlisted
	}
	return key
}

// errorType is the status, unless the failure has a name.
func (k exchangeKey) errorType() string {
	if k.failure == unlisted && k.status != 0 {
		return strconv.Itoa(k.status)
	}
	return k.failure
}

func (k exchangeKey) attributes() []attribute.KeyValue {
	attrs := []attribute.KeyValue{semconv.HTTPRequestMethodKey.String(k.method), semconv.URLScheme(schemeOf(k.secure))}
	if k.status != 0 {
		attrs = append(attrs, semconv.HTTPResponseStatusCode(k.status))
	}
	if k.failure != "" {
		attrs = append(attrs, semconv.ErrorTypeKey.String(k.errorType()))
	}
	return attrs
}

func schemeOf(secure bool) string {
	if secure {
		return "https"
	}
	return "http"
}

func (k exchangeKey) end(span trace.Span, status int) {
	if status != 0 {
		span.SetAttributes(semconv.HTTPResponseStatusCode(status))
	}
	if k.failure != "" {
		fail(span, k.errorType())
	}
	span.End()
}

// Served is a request that the host is answering.
type Served struct {
	t      *Telemetry
	method string
	secure bool
	began  time.Time
	// span is nil unless the request is traced.
	span trace.Span
}

// Serve begins a request, and returns the context in which to answer it.
func (t *Telemetry) Serve(ctx context.Context, r *http.Request, client netip.Addr, secure bool) (context.Context, Served) {
	s := Served{t: t, method: knownMethod(r.Method), secure: secure, began: time.Now()}
	if t.spans == nil {
		return ctx, s
	}
	ctx, sampled := t.continued(ctx, r.Header)
	if !sampled {
		return ctx, s
	}
	ctx, span := t.hostTracer.Start(ctx, spanName(s.method, ""), trace.WithSpanKind(trace.SpanKindServer))
	if !span.IsRecording() {
		return ctx, s
	}
	s.span = span
	span.SetAttributes(semconv.HTTPRequestMethodKey.String(s.method), semconv.URLScheme(schemeOf(secure)), semconv.ClientAddress(client.String()),
		semconv.NetworkProtocolVersion(strings.Replace(strings.TrimPrefix(r.Proto, "HTTP/"), "2.0", "2", 1)))
	if id := requestid.From(ctx); id != "" {
		span.SetAttributes(requestKey.String(id))
	}
	return ctx, s
}

// continued puts the caller's trace in ctx, and reports whether the request may be sampled.
//
// Unless callers are trusted, only their ids are taken. The sampler is asked about a trace of the host's own
// making, since a stranger could set the flag, or pick an id that a ratio lets through.
func (t *Telemetry) continued(ctx context.Context, header http.Header) (context.Context, bool) {
	caller := trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), propagation.HeaderCarrier(header)))
	if !caller.IsValid() {
		return ctx, true
	}
	if t.config.TrustCallers {
		return trace.ContextWithRemoteSpanContext(ctx, caller), true
	}
	_, probe := t.hostTracer.Start(ctx, "", trace.WithNewRoot()) // It never ends, and so is never exported.
	sampled := probe.SpanContext().IsSampled()
	caller = caller.WithTraceState(trace.TraceState{}).WithTraceFlags(trace.TraceFlags(0).WithSampled(sampled))
	return trace.ContextWithRemoteSpanContext(ctx, caller), sampled
}

// Route names the request by what it has matched, whose parts are joined.
func (s Served) Route(tenant string, parts ...string) {
	if s.span == nil {
		return
	}
	route := clip(strings.Join(parts, ""), maxValueBytes)
	s.span.SetName(spanName(s.method, route))
	if s.span.SetAttributes(semconv.HTTPRoute(route)); tenant != "" {
		s.span.SetAttributes(tenantKey.String(tenant))
	}
}

// End counts a request to the gateway, and ends its span. A response that is not whole is a failure.
func (s Served) End(status int, whole bool) {
	key := exchangeOf(s.method, s.secure, status, http.StatusInternalServerError)
	if !whole {
		key.failure = "aborted"
	}
	s.t.served.find(key, unbounded).observe(time.Since(s.began))
	if s.span != nil {
		key.end(s.span, status)
	}
}

// EndSpan is [Served.End] for a request that is not counted.
func (s Served) EndSpan(status int) {
	if s.span != nil {
		exchangeOf(s.method, s.secure, status, http.StatusInternalServerError).end(s.span, status)
	}
}

// Send counts and traces a guest's request, until the head of its response. It adds a traceparent unless
// the guest has set one, which a signature may cover.
func (t *Telemetry) Send(request *http.Request, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	began, method, secure := time.Now(), knownMethod(request.Method), request.URL.Scheme == "https"
	ctx, span := request.Context(), unrecorded
	if t.spans != nil {
		if wanted(ctx) {
			host := clip(request.URL.Hostname(), maxValueBytes)
			port, _ := strconv.Atoi(cmp.Or(request.URL.Port(), map[bool]string{false: "80", true: "443"}[secure]))
			ctx, span = t.hostTracer.Start(ctx, spanName(method, ""), trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
				semconv.HTTPRequestMethodKey.String(method), semconv.ServerAddress(host), semconv.ServerPort(port),
				semconv.URLFull(schemeOf(secure)+"://"+clip(request.URL.Host, maxValueBytes))))
		}
		if request.Header.Get("Traceparent") == "" {
			propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(request.Header))
		}
	}
	response, err := send(request)
	status := 0
	if err == nil {
		status = response.StatusCode
	}
	key := exchangeOf(method, secure, status, http.StatusBadRequest)
	if err != nil {
		key.failure = string(fault.From(err).Code)
	}
	t.sent.find(key, unbounded).observe(time.Since(began))
	key.end(span, status)
	return response, err
}
