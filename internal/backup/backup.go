// Package backup is the file that holds a whole SQLite store: a tar of kiln.db, each tenant's database in
// kiln.db.tenants/, and last their digests in SHA256SUMS.
package backup

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// The names in a backup.
const (
	Store  = "kiln.db"
	Folder = Store + ".tenants"
	sums   = "SHA256SUMS"
)

// Writer writes a backup.
type Writer struct {
	out  *tar.Writer
	sums bytes.Buffer
	// began is the time of every file.
	began time.Time
}

// NewWriter begins a backup, whose first file must be [Store], copied after this call.
func NewWriter(to io.Writer) *Writer {
	return &Writer{out: tar.NewWriter(to), began: time.Now().Truncate(time.Second)}
}

// Add writes a file.
func (w *Writer) Add(name string, size int64, content io.Reader) error {
	if err := w.out.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: w.began}); err != nil {
		return err
	}
	digest := sha256.New()
	_, err := io.Copy(io.MultiWriter(w.out, digest), content)
	fmt.Fprintf(&w.sums, "%x  %s\n", digest.Sum(nil), name)
	return err
}

// Close ends a backup that is whole.
func (w *Writer) Close() error {
	if err := w.Add(sums, int64(w.sums.Len()), strings.NewReader(w.sums.String())); err != nil {
		return err
	}
	return w.out.Close()
}

// Read passes each database to keep, which reads it to its end or not at all. None of them may be used
// unless Read then returns nil.
func Read(from io.Reader, keep func(*tar.Header, io.Reader) error) error {
	in := tar.NewReader(from)
	var seen bytes.Buffer
	for {
		header, err := in.Next()
		switch first := seen.Len() == 0; {
		case first && (errors.Is(err, tar.ErrHeader) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && header.Name != Store):
			return fault.New(fault.Invalid, "this is not a backup; `kiln backup` writes one, and a tenant's archive is for `kiln import`")
		case err != nil:
			return broken(err)
		case header.Name == sums:
			listed, err := io.ReadAll(io.LimitReader(in, int64(seen.Len())+1))
			if err != nil {
				return broken(err)
			} else if !bytes.Equal(listed, seen.Bytes()) {
				return fault.New(fault.Invalid, "the backup is damaged: its files do not match their digests")
			}
			return nil
		case !first && !isDatabase(header.Name):
			return fault.New(fault.Invalid, "the backup is damaged: %.80q is no tenant's database", header.Name)
		}
		digest := sha256.New()
		content := io.TeeReader(in, digest)
		if err = keep(header, content); err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if err != nil {
			return broken(err)
		}
		fmt.Fprintf(&seen, "%x  %s\n", digest.Sum(nil), header.Name)
	}
}

func isDatabase(name string) bool {
	file, inFolder := strings.CutPrefix(name, Folder+"/")
	tenant, isFile := strings.CutSuffix(file, ".db")
	return inFolder && isFile && tenants.CheckName("", tenant) == nil
}

func broken(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.Invalid, "the backup is truncated: it stops before its digests")
	case errors.Is(err, tar.ErrHeader):
		return fault.New(fault.Invalid, "the backup is damaged: a file's header is malformed")
	}
	return err
}
