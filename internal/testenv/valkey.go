package testenv

import (
	"net"
	"strconv"
	"testing"
)

// ValkeyServer is a Valkey that keeps nothing on disk unless its flags say so, and stops when its test ends.
type ValkeyServer struct {
	t       testing.TB
	w       *workspace
	address *net.TCPAddr
	flags   []string
	process *process
}

// Valkey starts a server.
func Valkey(t testing.TB, flags ...string) *ValkeyServer {
	t.Helper()
	Need(t, "valkey-server")
	address, err := freeAddress()
	if err != nil {
		t.Fatal(err)
	}
	w, err := newWorkspace()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.remover.stop)
	s := &ValkeyServer{t: t, w: w, address: address, flags: flags}
	s.Start()
	t.Cleanup(s.Stop)
	return s
}

// URL is for --redis.
func (s *ValkeyServer) URL() string { return "redis://" + s.address.String() }

// Stop ends the server.
func (s *ValkeyServer) Stop() { s.process.stop() }

// Start starts it again at the same address.
func (s *ValkeyServer) Start() {
	var err error
	s.process, err = s.w.serve("TERM", func() error {
		conn, err := net.DialTCP("tcp", nil, s.address)
		if err == nil {
			err = conn.Close()
		}
		return err
	}, append([]string{Need(s.t, "valkey-server"), "--bind", "127.0.0.1", "--port", strconv.Itoa(s.address.Port), "--save", ""}, s.flags...)...)
	if err != nil {
		s.t.Fatal(err)
	}
}
