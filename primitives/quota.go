package primitives

import (
	"context"

	"github.com/kilnhost/kiln/internal/admission"
)

// EnforceQuotas has every write ask quotas for room, in place of [Config.Quota]. It is for Kiln's own host, before
// it serves, and no part of the compatible API.
func (b *Backend) EnforceQuotas(quotas admission.Quotas) {
	b.quotas = quotas
	b.schedule.EnforceQuotas(quotas)
}

// quotasOf adapts [Config.Quota], which may be nil.
func quotasOf(ask func(tenant string, jobs, bytes int) error) admission.Quotas {
	if ask == nil {
		return nil
	}
	return func(tenant string) admission.Reservation { return askEachTime{tenant: tenant, ask: ask} }
}

// askEachTime is a reservation that holds nothing: it leaves the counting to the program's own function.
type askEachTime struct {
	tenant string
	ask    func(tenant string, jobs, bytes int) error
}

func (a askEachTime) Add(_ context.Context, growth admission.Growth) error {
	err := a.ask(a.tenant, int(growth.Jobs), int(growth.Bytes))
	if growth.Owed {
		return nil
	}
	return err
}

func (askEachTime) Prepare(context.Context) {}
func (askEachTime) End(bool)                {}
