package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// maxNotes and maxNoteRunes bound a report.
const maxNotes, maxNoteRunes = 200, 2000

// Reader reads an archive that nobody has checked. Its errors are *fault.Error, and name the cause.
type Reader struct {
	// Format is the [Version] that the archive was written in.
	Format int
	Tenant Tenant
	// Report has what has been read so far.
	Report tenants.ArchiveReport

	in      *bufio.Reader
	digest  hash.Hash
	most    int
	number  int
	line    []byte
	kind    string
	encoded []byte
	// ahead is the record that was looked at and not taken.
	ahead any
}

// NewReader reads as far as the [Tenant]. It refuses a line of more than most bytes.
func NewReader(from io.Reader, most int) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(from, 64<<10), digest: sha256.New(), most: most}
	r.Report = tenants.ArchiveReport{Counts: map[string]int64{}, Notes: []string{}}
	switch start, _ := r.in.Peek(len(magic)); {
	case bytes.HasPrefix(start, []byte{0x1f, 0x8b}), bytes.HasPrefix(start, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		return nil, fault.New(fault.Invalid, "this is a compressed file, not a tenant's archive; decompress it first")
	case !strings.HasPrefix(magic, string(start)):
		return nil, fault.New(fault.Invalid, "this is not a tenant's archive; `kiln export` writes one")
	}
	if err := r.readLine(); err != nil {
		return nil, err
	}
	r.digest.Write(r.line)
	version, err := strconv.Atoi(string(r.line[len(magic) : len(r.line)-1]))
	r.Format = version
	switch {
	case err != nil || version < 1:
		return nil, r.damaged("it names no version; its line ends may have been changed")
	case version > Version:
		return nil, fault.New(fault.Precondition, "the archive has format %d, newer than the %d that this Kiln reads: upgrade Kiln", version, Version)
	}
	first, err := r.Next()
	tenant, ok := first.(*Tenant)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if !ok || tenants.CheckName("", tenant.Name) != nil {
		return nil, r.damaged("it names no tenant")
	}
	r.Tenant, r.Report.Name = *tenant, tenant.Name
	return r, nil
}

func (r *Reader) damaged(format string, args ...any) error {
	return fault.New(fault.Invalid, "the archive is damaged at line %d: %s", r.number, fmt.Sprintf(format, args...))
}

// Line is the number of the last line that was read.
func (r *Reader) Line() int { return r.number }

// Note adds to the report.
func (r *Reader) Note(format string, args ...any) {
	switch notes := &r.Report.Notes; {
	case len(*notes) < maxNotes:
		*notes = append(*notes, fmt.Sprintf("%.*s", maxNoteRunes, fmt.Sprintf(format, args...)))
	case len(*notes) == maxNotes:
		*notes = append(*notes, "There are more notes than a report can hold.")
	}
}

func (r *Reader) readLine() error {
	r.number, r.line = r.number+1, r.line[:0]
	for {
		part, err := r.in.ReadSlice('\n')
		switch r.line = append(r.line, part...); {
		case len(r.line) > r.most:
			return fault.New(fault.Limit, "line %d of the archive is longer than the limit of %d bytes, which grows with this host's limits on values", r.number, r.most)
		case err == nil:
			return nil
		case errors.Is(err, io.EOF):
			return fault.New(fault.Invalid, "the archive is truncated: it stops in line %d, before its end marker", r.number)
		case !errors.Is(err, bufio.ErrBufferFull):
			return fault.Wrap(fault.Unavailable, err, "the archive broke off in line %d: %v", r.number, err)
		}
	}
}

// advance moves to the next record that is not a note, or returns [io.EOF] after a whole archive.
func (r *Reader) advance() error {
	for r.kind != "end" {
		if err := r.readLine(); err != nil {
			return err
		}
		sum, rest, _ := bytes.Cut(r.line[:len(r.line)-1], []byte(" "))
		if string(sum) != fmt.Sprintf("%08x", crc32.ChecksumIEEE(rest)) {
			return r.damaged("it does not match its checksum")
		}
		kind, encoded, _ := bytes.Cut(rest, []byte(" "))
		if r.kind, r.encoded = string(kind), encoded; kinds[r.kind] == nil {
			return r.damaged("there is no record of the kind %.40q", r.kind)
		}
		if r.kind != "end" {
			r.digest.Write(r.line)
		}
		if r.kind != "end" && r.kind != "failed" && r.kind != "note" {
			r.Report.Counts[r.kind]++
			return nil
		}
		if err := r.heed(); err != nil {
			return err
		}
	}
	return io.EOF
}

// heed acts on a record that is about the archive itself.
func (r *Reader) heed() error {
	record, err := r.decode()
	switch record := record.(type) {
	case *Note:
		r.Note("%s", record.Text)
	case *failed:
		return fault.New(fault.Precondition, "the export failed (%.20s): %.2000s", record.Code, record.Message)
	case *end:
		if record.SHA256 != hex.EncodeToString(r.digest.Sum(nil)) {
			return r.damaged("the archive does not match its digest, so lines were added, removed or moved")
		}
		if _, err := r.in.Peek(1); err == nil {
			return r.damaged("something follows the end marker")
		}
	}
	return err
}

func (r *Reader) decode() (any, error) {
	record := reflect.New(reflect.TypeOf(kinds[r.kind])).Interface()
	decoder := json.NewDecoder(bytes.NewReader(r.encoded))
	decoder.DisallowUnknownFields()
	if countItems(r.encoded) > maxItems {
		return nil, fault.New(fault.Limit, "line %d of the archive has more than the limit of %d values", r.number, maxItems)
	}
	if err := decoder.Decode(record); err != nil {
		return nil, r.damaged("its %s is malformed: %.200v", r.kind, err)
	}
	return record, nil
}

// maxItems bounds a record's values, each of which takes more memory than its text.
const maxItems = 200_000

// countItems counts the commas that are outside strings.
func countItems(encoded []byte) (items int) {
	if bytes.Count(encoded, []byte(",")) <= maxItems {
		return 0
	}
	for i, quoted := 0, false; i < len(encoded); i++ {
		switch c := encoded[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			items++
		}
	}
	return items
}

// Next returns a pointer to the next record, or [io.EOF] once the archive has proved whole.
func (r *Reader) Next() (any, error) {
	if record := r.ahead; record != nil {
		r.ahead = nil
		return record, nil
	}
	if err := r.advance(); err != nil {
		return nil, err
	}
	return r.decode()
}

// Each calls visit for as long as the next record is a T.
func Each[T any](r *Reader, visit func(*T) error) error {
	for {
		next, err := r.Next()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is an archive that broke off.
			return nil
		} else if err != nil {
			return err
		}
		record, ok := next.(*T)
		if !ok {
			r.ahead = next
			return nil
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}

// Content returns the size bytes that follow a [File] or a [Blob].
func (r *Reader) Content(size int64) io.Reader { return &content{from: r, left: size} }

type content struct {
	from *Reader
	left int64
	part []byte
}

func (c *content) Read(p []byte) (int, error) {
	if len(c.part) == 0 {
		if c.left <= 0 {
			return 0, io.EOF
		}
		next, err := c.from.Next()
		if _, known := errors.AsType[*fault.Error](err); known {
			return 0, err
		}
		part, ok := next.(*Bytes)
		if !ok || len(part.Data) == 0 || int64(len(part.Data)) > c.left {
			return 0, c.from.damaged("the bytes do not add up to the size of their file or blob")
		}
		c.part, c.left = part.Data, c.left-int64(len(part.Data))
	}
	n := copy(p, c.part)
	c.part = c.part[n:]
	return n, nil
}

// Verify reads a whole archive, without decoding its data.
func Verify(from io.Reader) (tenants.ArchiveReport, error) {
	r, err := NewReader(from, 1<<31-1)
	if err != nil {
		return tenants.ArchiveReport{}, err
	}
	for err == nil {
		err = r.advance()
	}
	if err == io.EOF { //nolint:errorlint // A wrapped EOF is an archive that broke off.
		err = nil
	}
	return r.Report, err
}
