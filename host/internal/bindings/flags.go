package bindings

import (
	"context"

	"github.com/kilnhost/kiln/primitives/config"
)

type featureFlagsHost struct{ *Scope }

func (featureFlagsHost) policy() policy { return policy{grant: "flags", blocks: true} }

func (h featureFlagsHost) Evaluate(ctx context.Context, name, subject string) (featureFlagsEvaluation, error) {
	e, err := h.Tenant.Config().Evaluate(ctx, config.EvaluateRequest{Name: name, Subject: subject})
	return featureFlagsEvaluation{
		On: e.On, Variant: e.Variant, Value: string(e.Value), Reason: caseOf[featureFlagsReason](featureFlagsReasonNames, e.Reason), Stale: e.Stale,
	}, err
}
