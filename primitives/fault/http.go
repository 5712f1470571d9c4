package fault

import (
	"encoding/json"
	"net/http"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Body is the JSON form of an [Error].
type Body struct {
	Code       Code          `json:"code" enum:"invalid,not-found,precondition,limit,denied,not-configured,throttled,unavailable,uncertain,internal"`
	Message    string        `json:"message"`
	Retryable  bool          `json:"retryable" doc:"Whether the same request may be sent again."`
	RetryAfter wire.Duration `json:"retry_after,omitempty"`
}

// MarshalJSON writes the error's [Body], which leaves out the cause.
func (e *Error) MarshalJSON() ([]byte, error) {
	return json.Marshal(Body{e.Code, e.Message, e.Code.Retryable(), wire.Duration(e.RetryAfter)})
}

// UnmarshalJSON reads a [Body].
func (e *Error) UnmarshalJSON(data []byte) error {
	var body Body
	err := json.Unmarshal(data, &body)
	*e = Error{Code: body.Code, Message: body.Message, RetryAfter: body.RetryAfter.Std()}
	return err
}

// HTTPStatus is the status with which the HTTP API reports the code.
func (c Code) HTTPStatus() int {
	switch c {
	case Invalid:
		return http.StatusBadRequest
	case NotFound:
		return http.StatusNotFound
	case Precondition:
		return http.StatusConflict
	case Limit:
		return http.StatusRequestEntityTooLarge
	case Denied:
		return http.StatusForbidden
	case NotConfigured:
		return http.StatusNotImplemented
	case Throttled:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	case Uncertain:
		return http.StatusGatewayTimeout
	default:
		return http.StatusInternalServerError
	}
}
