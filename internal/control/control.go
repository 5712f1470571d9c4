package control

import (
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// pageSize is the length of a page of tenants, plugins or versions.
const pageSize = 100

// Plane validates requests and turns rows into the public types.
type Plane struct {
	store  Store
	Roster *Roster
}

// New returns the control plane of a store.
func New(store Store) *Plane {
	roster := &Roster{store: store, syncing: make(chan struct{}, 1), byName: map[string]*tenants.Tenant{}, domains: map[string]string{}}
	return &Plane{store: store, Roster: roster}
}

// paginate splits the answer to a query for pageSize+1 rows. The extra row starts the next page.
func paginate[T any](rows []T, key func(T) string) (page []T, cursor string) {
	if len(rows) > pageSize {
		return rows[:pageSize], key(rows[pageSize])
	}
	return append([]T{}, rows...), ""
}

func checkNameCursor(cursor string) error {
	if cursor != "" && tenants.CheckName("", cursor) != nil {
		return badCursor()
	}
	return nil
}

func badCursor() error {
	return fault.New(fault.Invalid, "the cursor is not one that this list returned; start again without it")
}
