package rules

import (
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// CheckObject decides a commit's conditions, given the ETag that its key has now, or "" if it is absent.
func CheckObject(commit driver.ObjectCommit, etag string) error {
	switch {
	case commit.IfAbsent && etag != "":
		return fault.New(fault.Precondition, "if_absent does not hold: the object exists")
	case commit.IfMatch != "" && etag == "":
		return fault.New(fault.Precondition, "if_match does not hold: the object does not exist")
	case commit.IfMatch != "" && etag != commit.IfMatch:
		return fault.New(fault.Precondition, "if_match does not hold: the object's ETag is now %s", etag)
	}
	return nil
}
