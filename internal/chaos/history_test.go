//go:build linux

package chaos

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// what is the kind of an event.
type what string

const (
	struck what = "fault"

	// What a sender was told about one try.
	accepted  what = "accepted"
	refused   what = "refused" // for certain, nothing was stored
	uncertain what = "uncertain"
	// broke is an error that no outage explains.
	broke what = "broke"

	// An outside consumer was given a lease, or had its acknowledgement accepted. N counts the job's attempts.
	leased, acked what = "leased", "acked"
	// read is a blob's content: ID is that of the write, or empty for none.
	read what = "read"

	// What the store holds at the end. For a job, Note is its state and N its attempts. For an effect, N is its
	// place among those with its key.
	stored, marked what = "stored", "marked"
	// answered is a job's result: N is the attempt that gave it, and Note how many earlier calls that one could see.
	answered what = "answered"
)

type event struct {
	At                    time.Time
	What                  what
	Tenant, Lane, ID, Key string `json:",omitempty"`
	N                     int    `json:",omitempty"`
	Note                  string `json:",omitempty"`
}

// history is all that the load has seen, in order. A nil one forgets.
type history struct {
	mu     sync.Mutex
	events []event
}

func (h *history) add(e event) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	e.At = time.Now()
	h.events = append(h.events, e)
}

// verdict is what an error tells a sender.
func verdict(err error) (v what, note string) {
	switch {
	case err == nil:
		return accepted, ""
	case errors.Is(err, fault.Unavailable), errors.Is(err, fault.Throttled):
		return refused, err.Error()
	case errors.Is(err, fault.Uncertain):
		return uncertain, err.Error()
	}
	return broke, err.Error()
}

// save writes JSON Lines.
func (h *history) save(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, e := range h.events {
		err = errors.Join(err, json.NewEncoder(out).Encode(e))
	}
	return errors.Join(err, out.Flush(), file.Close())
}
