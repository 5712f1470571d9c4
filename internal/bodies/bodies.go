// Package bodies has the JSON bodies of the API operations whose Go methods take plain arguments
// instead of a request struct. The API and its client both use them.
package bodies

// Key names one key.
type Key struct {
	Key string `json:"key"`
}

// Keys names several.
type Keys struct {
	Keys []string `json:"keys"`
}

// Queue names a queue.
type Queue struct {
	Queue string `json:"queue"`
}

// Job names a job.
type Job struct {
	Queue string `json:"queue"`
	ID    string `json:"id"`
}

// Receipt names a lease.
type Receipt struct {
	Receipt string `json:"receipt"`
}

// Batch carries the items of a batch operation.
type Batch[Item any] struct {
	Items []Item `json:"items"`
}
