// Package clip keeps the start of an output whose length someone else controls.
package clip

// Buffer is a writer that drops whatever does not fit.
type Buffer struct {
	kept  []byte
	limit int
}

// New returns a Buffer that keeps limit bytes.
func New(limit int) *Buffer { return &Buffer{limit: limit} }

func (b *Buffer) Write(p []byte) (int, error) {
	b.kept = append(b.kept, p[:min(len(p), b.limit-len(b.kept))]...)
	return len(p), nil
}

// Bytes returns what was kept.
func (b *Buffer) Bytes() []byte { return b.kept }
