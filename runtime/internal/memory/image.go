package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// Image is the saved contents of a memory. It must outlive the memories made from it. Its file
// may be deleted while it is open, but not changed.
type Image struct {
	bytes []byte
	file  *os.File // nil unless bytes is a mapping of it
}

// Save writes the memory to a new file, durably, with holes for the pages that are zero.
func (l *Linear) Save(path string) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	start := 0
	for at := 0; at <= l.size; at += l.space.pageSize {
		if at < l.size && !bytes.Equal(l.buffer[at:at+l.space.pageSize], l.zeros) {
			continue
		}
		if _, err := f.WriteAt(l.buffer[start:at], int64(start)); err != nil {
			return err
		}
		start = at + l.space.pageSize
	}
	return errors.Join(f.Truncate(int64(l.size)), f.Sync())
}

// Open returns the image that Save wrote to path from a memory of the given size.
func (s *Space) Open(path string, size int) (*Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Touching a mapping past the end of its file would kill the process.
	if info, err := f.Stat(); err != nil || info.Size() != int64(size) {
		return nil, errors.Join(fmt.Errorf("%s does not hold %d bytes", path, size), err, f.Close())
	}
	if !s.mapped || size == 0 {
		image := &Image{bytes: make([]byte, size)}
		_, err := io.ReadFull(f, image.bytes)
		return image, errors.Join(err, f.Close())
	}
	mapping, err := view(f, size)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Image{bytes: mapping, file: f}, nil
}

// Close frees the image.
func (i *Image) Close() error {
	if i.file == nil {
		return nil
	}
	return errors.Join(unmap(i.bytes), i.file.Close())
}
