package kiln

import (
	"errors"
	"fmt"
	"io"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// spillKey is the entry of a job's metadata that names the blob with a payload too large for a queue.
const spillKey = "kiln-payload-blob"

// restorePayload reads back a webhook's body that the host put in a blob.
func (j *Job) restorePayload() error {
	key := j.Metadata[spillKey]
	if key == "" || len(j.Payload) > 0 {
		return nil
	}
	reader, err := raw.BlobOpen(key)
	if err != nil {
		return fmt.Errorf("the job's payload is too large for the queue, and is in blob %q: %w", key, err)
	}
	size := reader.Info.Summary.Size
	for j.Payload = make([]byte, 0, size); err == nil && int64(len(j.Payload)) < size; {
		var part []byte
		if part, err = raw.BlobRead(reader.Handle, int64(len(j.Payload)), uint32(guest.Count(int(size)))); err == nil && len(part) == 0 {
			err = io.ErrUnexpectedEOF
		}
		j.Payload = append(j.Payload, part...)
	}
	delete(j.Metadata, spillKey)
	return errors.Join(err, raw.BlobClose(reader.Handle))
}
