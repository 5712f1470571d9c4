package api

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/primitives/fault"
)

// failure is an error as Huma sends it.
type failure struct{ fault *fault.Error }

func (f failure) Error() string                { return f.fault.Error() }
func (f failure) GetStatus() int               { return f.fault.Code.HTTPStatus() }
func (f failure) MarshalJSON() ([]byte, error) { return f.fault.MarshalJSON() }

func (f failure) GetHeaders() http.Header {
	if f.fault.RetryAfter <= 0 {
		return nil
	}
	return http.Header{"Retry-After": {strconv.Itoa(int(math.Ceil(f.fault.RetryAfter.Seconds())))}}
}

// failure keeps the cause of an internal error for the operator.
func (a *api) failure(operation string, err error) failure {
	f := fault.From(err)
	if f.Code == fault.Internal && !errors.Is(err, context.Canceled) {
		a.Logger.Error("an API request failed", "operation", operation, "error", f.Message, "cause", f.Cause)
	}
	return failure{f}
}

func (a *api) errorResponse() *huma.Response {
	schema := a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[fault.Body](), true, "")
	return &huma.Response{Description: "The operation failed.", Content: map[string]*huma.MediaType{"application/json": {Schema: schema}}}
}

// restateErrors gives the errors of Huma's own parsing and validation the form of all the others.
func restateErrors(_ huma.Context, _ string, body any) (any, error) {
	model, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	if model.Status == http.StatusUnsupportedMediaType {
		return fault.New(fault.Invalid, "the request body must be JSON; send it with Content-Type: application/json"), nil
	}
	var causes []string
	for _, detail := range model.Errors[:min(len(model.Errors), 5)] {
		causes = append(causes, fmt.Sprintf("%.100s: %.200s", detail.Location, detail.Message))
	}
	if len(causes) == 0 {
		causes = []string{model.Detail}
	}
	return fault.New(fault.Invalid, "%s", strings.Join(causes, "; ")), nil
}

// restateStatuses gives the errors that restateErrors calls invalid the status of that code.
func restateStatuses(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		response := c.Response()
		response.Before(func() {
			if response.Status == http.StatusUnprocessableEntity || response.Status == http.StatusUnsupportedMediaType {
				response.Status = fault.Invalid.HTTPStatus()
			}
		})
		return next(c)
	}
}

func writeRoutingError(err error, c echo.Context) {
	status := http.StatusInternalServerError
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		status = routing.Code
	}
	r := c.Request()
	_ = c.JSON(status, fault.New(fault.NotFound,
		"the API has no %s %.200s; /openapi.json lists its routes, and plugins answer on the gateway's address", r.Method, r.URL.Path))
}
