package database

import (
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// openSessions knows the sessions on each database, so that a writer can end the readers that keep SQLite from
// emptying its log. A database is in it only while it has a session.
type openSessions struct {
	// mu guards the map. A session is removed before its connection goes back to the pool.
	mu         sync.Mutex
	byDatabase map[driver.Location]map[*Session]struct{}
}

func (o *openSessions) add(s *Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byDatabase == nil {
		o.byDatabase = map[driver.Location]map[*Session]struct{}{}
	}
	if o.byDatabase[s.Location] == nil {
		o.byDatabase[s.Location] = map[*Session]struct{}{}
	}
	o.byDatabase[s.Location][s] = struct{}{}
}

func (o *openSessions) remove(s *Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.byDatabase[s.Location], s)
	if len(o.byDatabase[s.Location]) == 0 {
		delete(o.byDatabase, s.Location)
	}
}

// endReaders is [driver.Borrower.EndReaders] for one database.
func (o *openSessions) endReaders(at driver.Location, olderThan time.Duration, why error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for s := range o.byDatabase[at] {
		if !s.conn.Writing() && time.Since(s.opened) > olderThan {
			s.cancel(why)
		}
	}
}
