package driver

import (
	"errors"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Definite is for the error of a step that nobody can see until a later commit. However that step
// ended, the request as a whole did nothing, and may be repeated.
func Definite(err error) error {
	if errors.Is(err, fault.Uncertain) {
		return fault.Wrap(fault.Unavailable, fault.From(err).Cause, "the store did not answer in time or cannot be reached; try again later")
	}
	return err
}
