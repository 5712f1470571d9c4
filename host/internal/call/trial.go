package call

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

const maxTrialResponse plugins.Size = 8 << 20

// Trial calls a version with no trigger. A call that fails is a result, not an error.
func (p *Path) Trial(ctx context.Context, version *catalog.Version, request plugins.TrialRequest) (plugins.TrialResult, error) {
	switch {
	case (request.HTTP == nil) == (request.Job == nil):
		return plugins.TrialResult{}, fault.New(fault.Invalid, "give either http or job")
	case request.HTTP != nil:
		return p.tryHTTP(ctx, version, request.HTTP)
	}
	return p.tryJob(ctx, version, request.Job)
}

func (p *Path) tryHTTP(ctx context.Context, version *catalog.Version, trial *plugins.TrialHTTP) (plugins.TrialResult, error) {
	target := cmp.Or(trial.Target, "/")
	parsed, err := url.ParseRequestURI(target)
	if err != nil || !strings.HasPrefix(target, "/") {
		return plugins.TrialResult{}, fault.New(fault.Invalid, "target %.80q is not a path and query, such as /orders?id=1", target)
	}
	header := http.Header{}
	for name, values := range trial.Header {
		for _, value := range values {
			header.Add(name, value)
		}
	}
	host := cmp.Or(header.Get("Host"), "localhost")
	header.Del("Host")

	if err := meter.From(ctx).ReserveResult(ctx, 2*int64(maxTrialResponse)); err != nil {
		return plugins.TrialResult{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	x := &bufferedExchange{Reader: bytes.NewReader(trial.Body), boundedBuffer: boundedBuffer{most: int(maxTrialResponse), stop: stop}}
	route := version.Manifest.Route(parsed.Path)
	id, err := p.HTTP(ctx, version, &Request{Atomic: route != nil && route.Atomic, Request: bindings.Request{
		Method: cmp.Or(trial.Method, http.MethodGet), Target: target, Host: host, Scheme: "http", RemoteAddr: "127.0.0.1:0",
		Proto: "HTTP/1.1", Header: header, ContentLength: int64(len(trial.Body)),
	}}, x)
	result := plugins.TrialResult{Call: id, Status: x.status, Header: x.header, Body: x.bytes}
	switch {
	case id == "":
		return result, err
	case x.overflowed:
		result.Error, result.Body = fmt.Sprintf("the response is larger than %s, the limit of a trial", maxTrialResponse), nil
	case err != nil:
		result.Error = err.Error()
	}
	return result, nil
}

// unsupervised stands for the worker in a trial, whose job has no lease.
type unsupervised struct{}

func (unsupervised) Checkpoint(context.Context, []byte, *string) error { return nil }
func (unsupervised) Waiting()                                          {}
func (unsupervised) Computing()                                        {}
func (unsupervised) Committing()                                       {}

func (p *Path) tryJob(ctx context.Context, version *catalog.Version, trial *plugins.TrialJob) (plugins.TrialResult, error) {
	leave, err := p.enter(version.Tenant)
	if err != nil {
		return plugins.TrialResult{}, err
	}
	defer leave()
	id, outcome, err := p.attempt(ctx, version, &queue.Job{
		Queue: trial.Queue, ID: "trial-" + newID(), Kind: trial.Kind, Payload: trial.Payload,
		Priority: queue.Normal, Attempt: 1, MaxAttempts: 1, EnqueuedAt: time.Now(),
	}, unsupervised{})
	result := plugins.TrialResult{Call: id}
	switch {
	case err != nil:
		result.Error = err.Error()
	case outcome.Failure != nil:
		result.Error = outcome.Failure.Error()
	case outcome.Verdict == bindings.Snooze:
		result.Error = fmt.Sprintf("the handler snoozed the job for %s", outcome.Delay)
	default:
		result.Body = outcome.Result
	}
	return result, nil
}
