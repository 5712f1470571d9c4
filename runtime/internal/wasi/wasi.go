// Package wasi is WASI preview 1 for a guest with three streams, two clocks and randomness, and no
// files or sockets. All of its state belongs to one call.
package wasi

import (
	"context"
	"encoding/binary"
	"io"
	"strconv"
	"time"
)

// Module is the name that guests import from.
const Module = "wasi_snapshot_preview1"

// Guest is the instance that a call runs on. An error from any method stops the guest.
type Guest interface {
	Context() context.Context
	Memory() []byte
	// Charge pays for work on so many bytes.
	Charge(bytes int) error
	// Block and Unblock bracket a wait.
	Block()
	Unblock(context.Context) error
	// Now reads the guest's real clock.
	Now() time.Time
	// Monotonic reads the guest's monotonic clock, in nanoseconds.
	Monotonic() int64
}

// State is one call's view of the system. A nil Stdin is empty, and a nil writer discards.
type State struct {
	Guest          Guest
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Args, Env      []string

	closed [streams]bool
	flags  [streams]uint16
}

// Exit is the error with which proc_exit stops the guest.
type Exit uint32

func (e Exit) Error() string { return "exit " + strconv.FormatUint(uint64(e), 10) }

// errno is an error that the guest is told about. Any other error stops it.
type errno uint16

func (e errno) Error() string { return "errno " + strconv.Itoa(int(e)) }

const (
	errBadDescriptor errno = 8
	errFault         errno = 21
	errInvalid       errno = 28
	errIO            errno = 29
	errNotDirectory  errno = 54
	errNotSocket     errno = 57
	errNotSupported  errno = 58
	errPipe          errno = 64
	errSeekPipe      errno = 70
)

// Function is one import. Its i32 arguments must arrive zero-extended.
type Function struct {
	Name            string
	Params, Results []byte
	run             func(s *State, args []uint64) error
}

// Call runs the function on the arguments in stack, and leaves its errno there.
func (f *Function) Call(s *State, stack []uint64) error {
	err := f.run(s, stack)
	code, told := err.(errno) //nolint:errorlint // An errno is never wrapped.
	if err != nil && !told {
		return err
	}
	stack[0] = uint64(code)
	return nil
}

// Functions returns every function of preview 1.
func Functions() []Function {
	const i, l = 0x7f, 0x7e // i32, i64
	f := func(name string, run func(*State, []uint64) error, params ...byte) Function {
		return Function{Name: name, Params: params, Results: []byte{i}, run: run}
	}
	return []Function{
		f("args_get", func(s *State, a []uint64) error { return s.putStrings(s.Args, a[0], a[1]) }, i, i),
		f("args_sizes_get", func(s *State, a []uint64) error { return s.putSizes(s.Args, a[0], a[1]) }, i, i),
		f("environ_get", func(s *State, a []uint64) error { return s.putStrings(s.Env, a[0], a[1]) }, i, i),
		f("environ_sizes_get", func(s *State, a []uint64) error { return s.putSizes(s.Env, a[0], a[1]) }, i, i),
		f("clock_res_get", (*State).clockResolution, i, i),
		f("clock_time_get", (*State).clockTime, i, l, i),
		f("poll_oneoff", (*State).poll, i, i, i, i),
		f("random_get", (*State).random, i, i),
		f("sched_yield", func(*State, []uint64) error { return nil }),
		f("proc_raise", func(*State, []uint64) error { return errNotSupported }, i),
		{Name: "proc_exit", Params: []byte{i}, run: func(_ *State, a []uint64) error { return Exit(a[0]) }},

		f("fd_read", (*State).read, i, i, i, i),
		f("fd_write", (*State).write, i, i, i, i),
		f("fd_close", (*State).close, i),
		f("fd_fdstat_get", (*State).describe, i, i),
		f("fd_fdstat_set_flags", (*State).setFlags, i, i),
		f("fd_filestat_get", (*State).stat, i, i),

		f("fd_prestat_get", refuse(errBadDescriptor), i, i),
		f("fd_prestat_dir_name", refuse(errBadDescriptor), i, i, i),
		f("fd_advise", refuse(errSeekPipe), i, l, l, i),
		f("fd_allocate", refuse(errSeekPipe), i, l, l),
		f("fd_pread", refuse(errSeekPipe), i, i, i, l, i),
		f("fd_pwrite", refuse(errSeekPipe), i, i, i, l, i),
		f("fd_seek", refuse(errSeekPipe), i, l, i, i),
		f("fd_tell", refuse(errSeekPipe), i, i),
		f("fd_datasync", refuse(errInvalid), i),
		f("fd_sync", refuse(errInvalid), i),
		f("fd_filestat_set_size", refuse(errInvalid), i, l),
		f("fd_filestat_set_times", refuse(errNotSupported), i, l, l, i),
		f("fd_fdstat_set_rights", refuse(errNotSupported), i, l, l),
		f("fd_renumber", refuse(errNotSupported), i, i),
		f("fd_readdir", refuse(errNotDirectory), i, i, i, l, i),
		f("path_create_directory", refuse(errNotDirectory), i, i, i),
		f("path_filestat_get", refuse(errNotDirectory), i, i, i, i, i),
		f("path_filestat_set_times", refuse(errNotDirectory), i, i, i, i, l, l, i),
		f("path_link", refuse(errNotDirectory), i, i, i, i, i, i, i),
		f("path_open", refuse(errNotDirectory), i, i, i, i, i, l, l, i, i),
		f("path_readlink", refuse(errNotDirectory), i, i, i, i, i, i),
		f("path_remove_directory", refuse(errNotDirectory), i, i, i),
		f("path_rename", refuse(errNotDirectory), i, i, i, i, i, i),
		f("path_symlink", func(s *State, a []uint64) error { return refuse(errNotDirectory)(s, a[2:]) }, i, i, i, i, i),
		f("path_unlink_file", refuse(errNotDirectory), i, i, i),
		f("sock_accept", refuse(errNotSocket), i, i, i),
		f("sock_recv", refuse(errNotSocket), i, i, i, i, i, i),
		f("sock_send", refuse(errNotSocket), i, i, i, i, i),
		f("sock_shutdown", refuse(errNotSocket), i, i),
	}
}

// refuse is an operation that no stream supports. Its first argument is a descriptor.
func refuse(code errno) func(*State, []uint64) error {
	return func(s *State, args []uint64) error {
		if !s.isOpen(args[0]) {
			return errBadDescriptor
		}
		return code
	}
}

// span returns size bytes of the guest's memory. Both numbers are far below 2^63.
func (s *State) span(at, size uint64) ([]byte, error) {
	memory := s.Guest.Memory()
	if at+size > uint64(len(memory)) {
		return nil, errFault
	}
	return memory[at : at+size : at+size], nil
}

func (s *State) put32(at uint64, v int) error {
	b, err := s.span(at, 4)
	if err == nil {
		binary.LittleEndian.PutUint32(b, uint32(v))
	}
	return err
}

func (s *State) put64(at uint64, v int64) error {
	b, err := s.span(at, 8)
	if err == nil {
		binary.LittleEndian.PutUint64(b, uint64(v))
	}
	return err
}
