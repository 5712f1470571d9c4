// Package archive is the file in which a tenant travels. It knows nothing of any store.
//
// The first line is "kiln-archive VERSION". Each later one is a record, "CRC KIND JSON", so damage is found
// before anything is made of it. The last record has a digest of all before it.
package archive

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Version is the format that is written, and the newest that is read.
const Version = 2

const (
	magic = "kiln-archive "
	// partBytes is the most that a [Bytes] is given.
	partBytes = 512 << 10
)

// Writer writes an archive.
type Writer struct {
	out    *bufio.Writer
	digest hash.Hash
	part   []byte
}

// NewWriter begins an archive.
func NewWriter(to io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 64<<10), digest: sha256.New()}
	_, _ = fmt.Fprintf(io.MultiWriter(w.digest, w.out), "%s%d\n", magic, Version) // It fits the buffer.
	return w
}

// Write adds the record that a pointer leads to.
func (w *Writer) Write(record any) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	line := append([]byte(Kind(record)+" "), encoded...)
	_, err = fmt.Fprintf(io.MultiWriter(w.digest, w.out), "%08x %s\n", crc32.ChecksumIEEE(line), line)
	return err
}

// Note adds a [Note].
func (w *Writer) Note(format string, args ...any) error {
	return w.Write(&Note{fmt.Sprintf(format, args...)})
}

// Copy adds size bytes of content, after a [File] or a [Blob].
func (w *Writer) Copy(content io.Reader, size int64) error {
	if w.part == nil {
		w.part = make([]byte, partBytes)
	}
	for ; size > 0; size -= partBytes {
		part := w.part[:min(size, partBytes)]
		if _, err := io.ReadFull(content, part); err != nil {
			return err
		}
		if err := w.Write(&Bytes{part}); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the archive: as a whole one or, after a failure, with what a reader will say of that.
func (w *Writer) Close(failure error) error {
	var last any = &end{hex.EncodeToString(w.digest.Sum(nil))}
	if f := fault.From(failure); f != nil {
		last = &failed{string(f.Code), f.Message}
	}
	if err := w.Write(last); err != nil {
		return err
	}
	return w.out.Flush()
}
