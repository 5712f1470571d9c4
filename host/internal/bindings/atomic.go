package bindings

import (
	"context"

	"github.com/kilnhost/kiln/primitives/fault"
)

// unstaged comes first in each host function whose write cannot be part of an atomic call's commit.
// What names the operation, as in "blob put".
func (s *Scope) unstaged(what string) error {
	if s.Atomic == nil {
		return nil
	}
	return fault.New(fault.Denied, "%s cannot be part of an atomic call's commit; enqueue a job that does it, or remove atomic from kiln.toml", what)
}

// afterCommit runs an effect of the given size: at once or, in an atomic call, only if that commits.
// The effect's arguments must have been validated, since nobody is left to hear of a later failure.
func (s *Scope) afterCommit(ctx context.Context, bytes int, effect func(context.Context) error) error {
	if s.Atomic == nil {
		return effect(ctx)
	}
	return s.Atomic.AfterCommit(bytes, effect)
}
