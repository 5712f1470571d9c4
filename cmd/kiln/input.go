package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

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

// checkText refuses what an editor saved in another encoding. UTF-16 without a mark has zero bytes.
func checkText(content []byte) error {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	return nil
}

// readText is readBounded for text.
func readText(path string, limit int64) ([]byte, error) {
	content, err := readBounded(path, limit)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text(bytes.NewReader(content)))
}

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
