package postgres

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver/group"
)

const (
	// sharedFlights lets one batch gather its rows while another waits for its commit.
	sharedFlights = 2
	sharedTimeout = 30 * time.Second
)

// shared joins concurrent calls, each with a batch of its own, into one call of a commit function.
type shared[In, Out any] struct {
	*group.Committer[*call[In, Out]]
}

type call[In, Out any] struct {
	items   []In
	results []Out
}

// share wraps a function that commits items and returns a result for each.
func share[In, Out any](commit func(context.Context, []In) ([]Out, error)) *shared[In, Out] {
	return &shared[In, Out]{group.New(group.Config[*call[In, Out]]{
		Flights: sharedFlights,
		Timeout: sharedTimeout,
		Commit: func(ctx context.Context, calls []*call[In, Out]) error {
			var items []In
			for _, c := range calls {
				items = append(items, c.items...)
			}
			results, err := commit(ctx, items)
			if err != nil {
				return err
			}
			for _, c := range calls {
				c.results, results = results[:len(c.items):len(c.items)], results[len(c.items):]
			}
			return nil
		},
	})}
}

// commit takes the items over, and copies the bytes of each that the caller still owns: a caller
// whose context ends returns while the commit may be reading them.
func (s *shared[In, Out]) commit(ctx context.Context, tenant string, items []In, borrowed func(*In) *[]byte) ([]Out, error) {
	size := 0
	for i := range items {
		bytes := borrowed(&items[i])
		*bytes = append([]byte{}, *bytes...)
		size += len(*bytes)
	}
	return s.commitOwned(ctx, tenant, items, group.Weight(len(items), size))
}

// commitOwned is commit for items that borrow nothing.
func (s *shared[In, Out]) commitOwned(ctx context.Context, tenant string, items []In, weight int) ([]Out, error) {
	c := &call[In, Out]{items: items}
	if err := s.Do(ctx, tenant, weight, c); err != nil {
		return nil, err
	}
	return c.results, nil
}
