package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
)

// This file speaks the OpenFeature Remote Evaluation Protocol. A provider's base URL is the tenant's.

const (
	ofrepPath    = tenantPath + "/ofrep/v1/evaluate/flags"
	maxOFREPBody = 1 << 20
)

// ofrepReasons has no DISABLED, at which providers discard the value for the caller's default: a flag
// that was switched off could then read as true.
var ofrepReasons = map[config.Reason]string{
	config.ReasonOverride: "STATIC", config.ReasonDisabled: "STATIC", config.ReasonStatic: "STATIC",
	config.ReasonAllowed: "TARGETING_MATCH", config.ReasonExcluded: "DEFAULT", config.ReasonSplit: "SPLIT",
}

// ofrepAnswer is a flag's value, or an error.
type ofrepAnswer struct {
	Key          string            `json:"key,omitempty"`
	Value        json.RawMessage   `json:"value,omitempty"`
	Variant      string            `json:"variant,omitempty"`
	Reason       string            `json:"reason,omitempty"`
	Metadata     map[string]string `json:"metadata,omitempty"`
	ErrorCode    string            `json:"errorCode,omitempty"`
	ErrorDetails string            `json:"errorDetails,omitempty"`
}

type ofrepOutput struct {
	Status int
	ETag   string `header:"ETag"`
	Body   any
}

func ofrepAnswerOf(e config.Evaluation) (status int, answer ofrepAnswer) {
	switch e.Reason {
	case config.ReasonMissing:
		return http.StatusNotFound, ofrepAnswer{Key: e.Name, ErrorCode: "FLAG_NOT_FOUND", ErrorDetails: "there is no such flag"}
	case config.ReasonNoSubject:
		return http.StatusBadRequest, ofrepAnswer{Key: e.Name, ErrorCode: "TARGETING_KEY_MISSING", ErrorDetails: "the flag splits subjects, so the context needs a targetingKey"}
	}
	return http.StatusOK, ofrepAnswer{
		Key: e.Name, Value: e.Value, Variant: e.Variant, Reason: ofrepReasons[e.Reason], Metadata: map[string]string{"kiln.reason": string(e.Reason)},
	}
}

// ofrepFailure uses the two statuses whose details providers pass on.
func (a *api) ofrepFailure(key string, err error) *ofrepOutput {
	f := a.failure("ofrep", err).fault
	if f.Code == fault.Invalid || f.Code == fault.Limit {
		return &ofrepOutput{Status: http.StatusBadRequest, Body: ofrepAnswer{Key: key, ErrorCode: "INVALID_CONTEXT", ErrorDetails: f.Message}}
	}
	return &ofrepOutput{Status: http.StatusInternalServerError, Body: ofrepAnswer{Key: key, ErrorCode: "GENERAL", ErrorDetails: f.Error()}}
}

// OFREPRequest is embedded in the input of both routes. Huma needs the name exported.
type OFREPRequest struct {
	OfTenant
	RawBody []byte `contentType:"application/json"`
}

func (r *OFREPRequest) subject() (string, error) {
	var body struct{ Context struct{ TargetingKey string } }
	if json.Unmarshal(r.RawBody, &body) != nil {
		return "", fault.New(fault.Invalid, `the body must be JSON such as {"context": {"targetingKey": "user-7"}}`)
	}
	return body.Context.TargetingKey, nil
}

type ofrepSingle struct {
	OFREPRequest
	Key string `path:"key"`
}

// Resolve decodes the key, which Echo leaves as it was sent whenever that is not the usual encoding.
func (in *ofrepSingle) Resolve(ctx huma.Context) []error {
	if sent := humaecho.UnwrapV4(ctx); sent.Request().URL.RawPath != "" {
		in.Key, _ = url.PathUnescape(sent.Param("key")) // The server has refused bad escapes.
	}
	return nil
}

type ofrepBulk struct {
	OFREPRequest
	IfNoneMatch string `header:"If-None-Match"`
}

func (a *api) ofrepRoutes() {
	operation := func(id, path, summary string) huma.Operation {
		o := a.operation(route{id: id, method: http.MethodPost, path: path, role: roleRead, summary: summary})
		o.MaxBodyBytes, o.SkipValidateBody = maxOFREPBody, true
		return o
	}
	huma.Register(a.huma, operation("ofrep-evaluate", ofrepPath+"/{key}", "Evaluate a flag for an OpenFeature provider"), a.ofrepSingle)
	huma.Register(a.huma, operation("ofrep-evaluate-all", ofrepPath, "Evaluate every flag for an OpenFeature provider"), a.ofrepBulk)
}

func (a *api) ofrepSingle(ctx context.Context, in *ofrepSingle) (*ofrepOutput, error) {
	subject, err := in.subject()
	if err != nil {
		return a.ofrepFailure(in.Key, err), nil
	}
	evaluation, err := a.Backend.Tenant(in.Tenant).Config().Evaluate(ctx, config.EvaluateRequest{Name: in.Key, Subject: subject})
	if err != nil {
		return a.ofrepFailure(in.Key, err), nil
	}
	status, answer := ofrepAnswerOf(evaluation)
	return &ofrepOutput{Status: status, Body: answer}, nil
}

func (a *api) ofrepBulk(ctx context.Context, in *ofrepBulk) (*ofrepOutput, error) {
	subject, err := in.subject()
	if err != nil {
		return a.ofrepFailure("", err), nil
	}
	all, err := a.Backend.Tenant(in.Tenant).Config().EvaluateAll(ctx, config.EvaluateAllRequest{Subject: subject})
	if err != nil {
		return a.ofrepFailure("", err), nil
	}
	answers := make([]ofrepAnswer, len(all.Evaluations))
	for i, evaluation := range all.Evaluations {
		_, answers[i] = ofrepAnswerOf(evaluation)
	}
	encoded, err := json.Marshal(map[string]any{"flags": answers})
	if err != nil {
		return a.ofrepFailure("", err), nil
	}
	out := &ofrepOutput{Status: http.StatusOK, ETag: fmt.Sprintf(`"%.16x"`, sha256.Sum256(encoded)), Body: json.RawMessage(encoded)}
	if strings.Contains(in.IfNoneMatch, out.ETag) {
		out.Status, out.Body = http.StatusNotModified, []byte{}
	}
	return out, nil
}
