package main

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

func isNull(file os.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(file, null)
}

// save replaces a regular file only once all of body has arrived. A device or a pipe is written in place.
func save(path string, body io.Reader) (int64, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, mode := filepath.Join(filepath.Dir(path), ".kiln-"+rand.Text()), os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		draft = path
	} else {
		if err == nil {
			mode = old.Mode().Perm()
		}
		defer os.Remove(draft)
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, body)
	if err = errors.Join(err, file.Close()); err != nil || draft == path {
		return size, err
	}
	return size, os.Rename(draft, path)
}
