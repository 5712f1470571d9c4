package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// progress counts the bytes that are written to it.
type progress struct{ done atomic.Int64 }

func (p *progress) Write(bytes []byte) (int, error) {
	p.done.Add(int64(len(bytes)))
	return len(bytes), nil
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !isNull(info)
}

// counting says on standard error how far a transfer of total bytes, or of 0 for unknown, has come.
func counting(doing string, total int64, transfer func(counter io.Writer) error) error {
	var p progress
	every, end := 5*time.Second, "\n"
	if isTerminal(os.Stderr) {
		every, end = time.Second/4, "\r"
	}
	show := func(end string) {
		done, share := p.done.Load(), ""
		if total > 0 {
			share = fmt.Sprintf(" (%d%%)", done*100/total)
		}
		fmt.Fprintf(os.Stderr, "%s: %.1f MiB%s%s", doing, float64(done)/(1<<20), share, end)
	}
	var showing sync.WaitGroup
	finished := make(chan struct{})
	showing.Go(func() {
		for {
			select {
			case <-time.After(every):
				show(end)
			case <-finished:
				show("\n")
				return
			}
		}
	})
	defer showing.Wait()
	defer close(finished)
	return transfer(&p)
}

// upload passes send a file, or for "-" standard input.
func upload(path, doing string, send func(io.Reader) error) (err error) {
	file, total := os.Stdin, int64(0)
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		total = info.Size()
	}
	return counting(doing, total, func(counter io.Writer) error { return send(io.TeeReader(file, counter)) })
}

// download passes receive standard output for "-". A regular file is its owner's alone, and gets its name only
// once it is whole and on the disk.
func download(path, doing string, receive func(io.Writer) error) error {
	into := func(file *os.File) error {
		if isTerminal(file) {
			return errors.New("this does not belong on a terminal; name a file, or use a pipe")
		}
		return counting(doing, 0, func(counter io.Writer) error { return receive(io.MultiWriter(file, counter)) })
	}
	if path == "-" {
		return into(os.Stdout)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(into(file), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".kiln-partial-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(into(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
