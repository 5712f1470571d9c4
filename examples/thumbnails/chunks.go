package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
)

const (
	// chunkSize is well under the 1 MiB that one KV value may hold.
	chunkSize = 256 << 10
	// originalTTL also clears away the chunks of uploads that broke off.
	originalTTL = 24 * time.Hour
)

func chunkKey(id string, n int) string { return fmt.Sprintf("original:%s:%d", id, n) }

// saveChunks stores body as it arrives, and returns how many chunks it took.
func saveChunks(ctx context.Context, id string, body io.Reader) (int, error) {
	for n := 0; ; n++ {
		chunk, err := io.ReadAll(io.LimitReader(body, chunkSize))
		if err != nil || len(chunk) == 0 {
			return n, err
		}
		if err := kv.Set(ctx, chunkKey(id, n), chunk, kv.TTL(originalTTL)); err != nil {
			return n, err
		}
	}
}

func loadChunks(ctx context.Context, id string, count int) ([]byte, error) {
	var whole []byte
	for n := range count {
		chunk, found, err := kv.Get(ctx, chunkKey(id, n))
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, kiln.Permanent(fmt.Errorf("the photo waited over %v and has expired; send it again", originalTTL))
		}
		whole = append(whole, chunk...)
	}
	return whole, nil
}
