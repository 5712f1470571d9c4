package quota

import (
	"errors"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// ErrConcurrentCalls is the cause of a refusal that the end of another call would lift.
var ErrConcurrentCalls = errors.New("too many calls are under way")

// TakeCalls counts up to so many more calls as under way, and returns how many. It refuses if that would be none:
// with fault.Denied for a tenant that is not active, and with fault.Throttled past a quota.
func (a *Account) TakeCalls(wanted int) (int, error) {
	tenant := a.Tenant()
	if tenant.State != tenants.Active {
		return 0, fault.New(fault.Denied, "the tenant is %s", tenant.State)
	}
	if err := a.checkCPU(); err != nil {
		return 0, err
	}
	most := tenant.Quota.ConcurrentCalls
	for {
		before, taken := a.calls.Load(), int64(wanted)
		if most > 0 {
			taken = min(taken, most-before)
		}
		if taken <= 0 {
			refusal := fault.Wrap(fault.Throttled, ErrConcurrentCalls, "the tenant has its quota of %d calls under way", most)
			refusal.RetryAfter = time.Second
			return 0, refusal
		}
		if a.calls.CompareAndSwap(before, before+taken) {
			return int(taken), nil
		}
	}
}

// ReturnCalls undoes [Account.TakeCalls].
func (a *Account) ReturnCalls(count int) { a.calls.Add(-int64(count)) }

// checkCPU refuses a tenant that has used up the hour's CPU time.
func (a *Account) checkCPU() error {
	most := a.Tenant().Quota.CPUPerHour.Std()
	if most > 0 && a.usage.thisHour().CPU.Std() >= most {
		return throttled(untilNextHour(), "the tenant has used its quota of %s of CPU time for this hour", most)
	}
	return nil
}
