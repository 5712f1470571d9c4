package s3

import (
	"context"
	"errors"
	"net/http"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// answer returns the status and the error code that the server sent, if it did.
func answer(err error) (status int, code string) {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		status = response.HTTPStatusCode()
	}
	var refusal interface{ ErrorCode() string }
	if errors.As(err, &refusal) {
		code = refusal.ErrorCode()
	}
	return status, code
}

// gone reports whether a request to remove something leaves it absent.
func gone(err error) bool {
	status, code := answer(err)
	return err == nil || status == http.StatusNotFound && code != "NoSuchBucket"
}

// classify gives an error its code. The message names neither bucket nor server.
func classify(err error) error {
	switch status, code := answer(err); {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return fault.From(err)
	case code == "NoSuchBucket":
		return fault.Wrap(fault.NotConfigured, err, "the bucket for blobs does not exist; the operator must create it")
	case code == "NoSuchUpload":
		return driver.ErrLeaseLost
	case status == http.StatusNotFound:
		return driver.ErrContentGone
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, code == "RequestTimeout":
	case status >= 300 && status < 500, status == http.StatusNotImplemented:
		return fault.Wrap(fault.NotConfigured, err, "S3 refused the request with %d %s; the operator must check the credentials, the region and the bucket's policy", status, code)
	}
	return fault.Wrap(fault.Unavailable, err, "S3 did not answer in time or cannot be reached; try again later")
}
