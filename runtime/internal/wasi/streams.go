package wasi

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
)

// The only descriptors.
const (
	stdin = iota
	stdout
	stderr
	streams
)

const (
	maxVectors = 1024 // in one read or write, as IOV_MAX
	vectorSize = 8

	rightRead     = 1 << 1
	rightSetFlags = 1 << 3
	rightWrite    = 1 << 6
	rightStat     = 1 << 21
	rightPoll     = 1 << 27
)

func (s *State) isOpen(fd uint64) bool { return fd < streams && !s.closed[fd] }

func (s *State) close(args []uint64) error {
	if !s.isOpen(args[0]) {
		return errBadDescriptor
	}
	s.closed[args[0]] = true
	return nil
}

// setFlags remembers the flags and ignores them: a stream always blocks.
func (s *State) setFlags(args []uint64) error {
	if !s.isOpen(args[0]) {
		return errBadDescriptor
	}
	s.flags[args[0]] = uint16(args[1])
	return nil
}

// zeroed returns the cleared result of a question about a descriptor. Its file type is then
// "unknown", which is how WASI shows a pipe.
func (s *State) zeroed(args []uint64, size uint64) ([]byte, error) {
	if !s.isOpen(args[0]) {
		return nil, errBadDescriptor
	}
	b, err := s.span(args[1], size)
	clear(b)
	return b, err
}

func (s *State) stat(args []uint64) error {
	_, err := s.zeroed(args, 64)
	return err
}

func (s *State) describe(args []uint64) error {
	b, err := s.zeroed(args, 24)
	if err != nil {
		return err
	}
	rights := uint64(rightWrite)
	if args[0] == stdin {
		rights = rightRead
	}
	binary.LittleEndian.PutUint16(b[2:], s.flags[args[0]])
	binary.LittleEndian.PutUint64(b[8:], rights|rightSetFlags|rightStat|rightPoll)
	return nil
}

// vectors checks the arguments of a read or write, and returns its array of buffers.
func (s *State) vectors(args []uint64) ([]byte, error) {
	if args[2] > maxVectors {
		return nil, errInvalid
	}
	if _, err := s.span(args[3], 4); err != nil {
		return nil, err
	}
	if err := s.Guest.Charge(int(args[2]) * vectorSize); err != nil {
		return nil, err
	}
	return s.span(args[1], args[2]*vectorSize)
}

func (s *State) buffer(vector []byte) ([]byte, error) {
	return s.span(uint64(binary.LittleEndian.Uint32(vector)), uint64(binary.LittleEndian.Uint32(vector[4:])))
}

// read reads once, into the first buffer with room, so that it never waits with data in hand.
func (s *State) read(args []uint64) error {
	if args[0] != stdin || s.closed[stdin] {
		return errBadDescriptor
	}
	vectors, err := s.vectors(args)
	if err != nil {
		return err
	}
	for vector := range slices.Chunk(vectors, vectorSize) {
		b, err := s.buffer(vector)
		if err != nil {
			return err
		}
		if len(b) == 0 || s.Stdin == nil {
			continue
		}
		n, err := s.receive(b[:min(len(b), chunk)])
		if err == nil {
			err = s.Guest.Charge(n)
		}
		if err != nil {
			return err
		}
		return s.put32(args[3], n)
	}
	return s.put32(args[3], 0)
}

// receive returns no bytes only at the end of the input.
func (s *State) receive(b []byte) (int, error) {
	switch s.Stdin.(type) {
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		return readSome(s.Stdin, b)
	}
	// A Read cannot be interrupted. It gets a goroutine and a buffer of its own, which a stopped
	// call leaves behind until the reader's owner closes it.
	var (
		n         int
		err       error
		from, own = s.Stdin, make([]byte, len(b))
		done      = make(chan struct{})
		ctx       = s.Guest.Context()
	)
	go func() {
		defer close(done)
		n, err = readSome(from, own)
	}()
	if err := await(ctx, s.Guest, done); err != nil {
		return 0, err
	}
	return copy(b, own[:n]), err
}

func readSome(r io.Reader, b []byte) (int, error) {
	n, err := io.ReadAtLeast(r, b, 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, errIO
	}
	return n, nil
}

// await waits for an event or for the end of the call, with the guest's turn given up.
func await[T any](ctx context.Context, guest Guest, event <-chan T) error {
	guest.Block()
	select {
	case <-event:
		return guest.Unblock(ctx)
	case <-ctx.Done():
		_ = guest.Unblock(ctx) // The call is over either way.
		return context.Cause(ctx)
	}
}

func (s *State) write(args []uint64) error {
	if args[0] == stdin || !s.isOpen(args[0]) {
		return errBadDescriptor
	}
	to := s.Stdout
	if args[0] == stderr {
		to = s.Stderr
	}
	vectors, err := s.vectors(args)
	if err != nil {
		return err
	}
	var total uint64
	for vector := range slices.Chunk(vectors, vectorSize) {
		b, err := s.buffer(vector)
		if err != nil {
			return err
		}
		total += uint64(len(b))
	}
	if total > 1<<31-1 {
		return errInvalid
	}
	for vector := range slices.Chunk(vectors, vectorSize) {
		b, _ := s.buffer(vector) // checked above
		for part := range slices.Chunk(b, chunk) {
			if err := s.send(to, part); err != nil {
				return err
			}
		}
	}
	return s.put32(args[3], int(total))
}

func (s *State) send(to io.Writer, b []byte) error {
	if err := s.Guest.Charge(len(b)); err != nil || to == nil {
		return err
	}
	s.Guest.Block()
	_, failure := to.Write(b)
	if err := s.Guest.Unblock(s.Guest.Context()); err != nil {
		return err
	}
	if failure != nil {
		return errPipe
	}
	return nil
}
