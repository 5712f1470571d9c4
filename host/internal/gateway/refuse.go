package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

var errNoPlugin = fault.New(fault.NotFound, "no plugin is deployed here; a plugin answers at /{tenant}/{plugin}/ and at its host names")

// checkActive refuses whatever is asked of a tenant that is suspended, or gone.
func (g *gateway) checkActive(tenant string) error {
	switch g.Roster.Get(tenant).State {
	case tenants.Active:
		return nil
	case tenants.Suspended:
		return fault.New(fault.Denied, "the tenant is suspended")
	default:
		return errNoPlugin
	}
}

// refuse answers for a request that got no response. The cause of a call's failure may hold the
// plugin's secrets, so it goes to the plugin's log, and the client learns only the call's id.
func refuse(w http.ResponseWriter, err error, callID string) {
	status, text := http.StatusInternalServerError, "the plugin failed"
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch failure := fault.From(err); {
	case isTooLarge:
		status = http.StatusRequestEntityTooLarge
		text = fmt.Sprintf("the request body is larger than the limit of %s", plugins.Size(tooLarge.Limit))
	case errors.Is(err, errBrokenRequest):
		status, text = http.StatusBadRequest, errBrokenRequest.Error()
	case errors.Is(err, errUnsigned):
		status, text = http.StatusUnauthorized, errUnsigned.Error()
	case errors.Is(err, errMethod):
		w.Header().Set("Allow", "POST, PUT")
		status, text = http.StatusMethodNotAllowed, errMethod.Error()
	case errors.Is(err, call.ErrTimeout):
		status, text = http.StatusGatewayTimeout, "the plugin did not answer in time"
	case failure == nil:
	case failure.Code == fault.Uncertain:
		w.Header().Set("Kiln-Error", string(fault.Uncertain))
		text = "the request may or may not have taken effect, because the store did not answer its commit"
	case errors.Is(err, fault.Unavailable), errors.Is(err, fault.Throttled), errors.Is(err, fault.Denied), callID == "":
		setRetryAfter(w.Header(), failure)
		status, text = failure.Code.HTTPStatus(), failure.Message
	}
	if callID != "" {
		w.Header().Set("Kiln-Call", callID)
		text += " (call " + callID + ")"
	}
	writeText(w, status, text+"\n")
}

// setRetryAfter rounds up, so that a client that obeys is not refused again.
func setRetryAfter(header http.Header, failure *fault.Error) {
	if failure.Code.Retryable() {
		header.Set("Retry-After", strconv.FormatInt(max(int64((failure.RetryAfter+time.Second-1)/time.Second), 1), 10))
	}
}

// writeText sends an answer of the gateway's own.
func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}
