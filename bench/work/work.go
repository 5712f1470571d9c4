// Package work is what the benchmark's guest computes. The harness runs it natively too, to know
// the right answers.
package work

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
)

type order struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Lines    []line `json:"lines"`
	Total    int    `json:"total"`
}

type line struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
	Price    int    `json:"price"`
}

// API is a JSON service with one route, and a request for it.
type API struct {
	mux  *http.ServeMux
	body []byte
}

// NewAPI returns the service.
func NewAPI() *API {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		var o order
		if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		o.ID = r.PathValue("id")
		for _, l := range o.Lines {
			o.Total += l.Quantity * l.Price
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(o)
	})
	o := order{Customer: "customer-042"}
	for i := range 10 {
		o.Lines = append(o.Lines, line{SKU: fmt.Sprintf("TILE-%04d", i), Quantity: i + 1, Price: 250 * i})
	}
	body, _ := json.Marshal(o)
	return &API{mux: mux, body: body}
}

// Serve handles one request and returns a checksum of the response.
func (a *API) Serve(id uint32) uint32 {
	r, _ := http.NewRequest(http.MethodPost, fmt.Sprint("/orders/", id), bytes.NewReader(a.body))
	w := httptest.NewRecorder()
	a.mux.ServeHTTP(w, r)
	return crc32.ChecksumIEEE(w.Body.Bytes())
}

// LoopTurns is how many times Loop goes round.
const LoopTurns = 1_000_000

// Loop is a xorshift generator: a tight loop with no calls and no memory.
func Loop(x uint32) uint32 {
	for range LoopTurns {
		x ^= x << 13
		x ^= x >> 17
		x ^= x << 5
	}
	return x
}

// Allocate takes 16 MiB from the heap, fills it, and returns a sum of samples from it.
func Allocate(seed uint32) (sum uint32) {
	blocks := make([][]byte, 256)
	for i := range blocks {
		b := make([]byte, 64<<10)
		b[0] = byte(seed+uint32(i)) | 1
		for n := 1; n < len(b); n *= 2 {
			copy(b[n:], b[:n])
		}
		blocks[i] = b
	}
	for i, b := range blocks {
		sum = sum*31 + uint32(b[i*255])
	}
	return sum
}
