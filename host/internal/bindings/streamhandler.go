package bindings

import (
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/runtime"
)

// Batch is records of one partition for a stream handler.
type Batch struct {
	stream.GroupName
	Inbox   string
	Records []stream.Record
}

// Setback is a batch that was not handled to its end.
type Setback struct {
	Err error
	// At is the index of the record that failed after all before it were handled, or -1 if unknown.
	At        int
	Permanent bool
}

func (s *Setback) Error() string { return s.Err.Error() }

// HandleStream has the guest handle a batch, and returns its own report of a failure as a *[Setback].
// The guest never sees the receipts.
func HandleStream(in *runtime.Instance, batch Batch) (*Setback, error) {
	records := each(batch.Records, func(r stream.Record) streamsStoredRecord {
		r.Receipt = ""
		return streamsRecordOf(r)
	})
	result, err := callStreamHandlerHandle(in, streamHandlerBatch{Name: batch.Stream, Group: batch.Group, Inbox: batch.Inbox, Records: records}, timeLeft(in.Context()))
	if err != nil || !result.Failed {
		return nil, err
	}
	setback := &Setback{Err: failureOf(result.Err.Failure), At: -1, Permanent: result.Err.Permanent}
	if at := result.Err.At; at.Some && int64(at.Value) < int64(len(records)) {
		setback.At = int(at.Value)
	}
	return setback, nil
}
