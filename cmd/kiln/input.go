package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kilnhost/kiln/plugins"
)

// maxValueBytes bounds what is read for one value. The host's own limit is usually lower.
const maxValueBytes = 16 << 20

// open opens a file, or standard input for "-".
func open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

// text drops a byte-order mark, and decodes UTF-16 if the mark says so.
func text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// value returns the bytes of argument i, or of the file that a --file flag names, exactly as they are.
func (in *invocation) value(i int, file string) ([]byte, error) {
	if file == "" {
		return []byte(in.arg(i)), nil
	}
	if i < len(in.args) {
		return nil, errors.New("give the value as an argument or with --file, not both")
	}
	return readBounded(file, maxValueBytes)
}

func readBounded(path string, limit int64) ([]byte, error) {
	source, err := open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %s", path, plugins.Size(limit))
	}
	return content, err
}
