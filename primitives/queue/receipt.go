package queue

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// A receipt is the job's number and the lease's token, in hex. The tenant is not in it: that comes
// from the handle, and the store checks it.
const receiptBytes = 16

func newToken() int64 {
	var random [8]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return int64(binary.BigEndian.Uint64(random[:]) | 1)
}

func encodeReceipt(job, token int64) string {
	var raw [receiptBytes]byte
	binary.BigEndian.PutUint64(raw[:], uint64(job))
	binary.BigEndian.PutUint64(raw[8:], uint64(token))
	return hex.EncodeToString(raw[:])
}

func (h *Handle) decodeReceipt(receipt string) (driver.Receipt, error) {
	if receipt == "" {
		return driver.Receipt{}, fault.New(fault.Invalid, "receipt is empty; pass the one that dequeue returned with the job")
	}
	var raw [receiptBytes]byte
	if len(receipt) == hex.EncodedLen(receiptBytes) {
		if _, err := hex.Decode(raw[:], []byte(receipt)); err == nil {
			return driver.Receipt{Tenant: h.scope.Tenant, Job: int64(binary.BigEndian.Uint64(raw[:])), Token: int64(binary.BigEndian.Uint64(raw[8:]))}, nil
		}
	}
	return driver.Receipt{}, fault.New(fault.Precondition, "this is no job's receipt; pass the one that dequeue returned with the job")
}
