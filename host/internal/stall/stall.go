// Package stall ends a transfer whose client has gone silent, however long a live one may take.
package stall

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// Reader returns a request's body, each read of which may wait for patience.
func Reader(w http.ResponseWriter, body io.Reader, patience time.Duration) io.Reader {
	return transfer{body.Read, http.NewResponseController(w).SetReadDeadline, patience}
}

// Writer returns a response's body, each write of which may wait for patience.
func Writer(w http.ResponseWriter, patience time.Duration) io.Writer {
	return transfer{w.Write, http.NewResponseController(w).SetWriteDeadline, patience}
}

// Interrupt makes a read or a write that waits for the client fail in a moment. Any goroutine may call it while the
// handler runs. The connection must not be used for another request.
func Interrupt(w http.ResponseWriter) {
	const moment = 100 * time.Millisecond
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(time.Now()) // Every connection of net/http has deadlines.
	_ = controller.SetWriteDeadline(time.Now().Add(moment))
}

type transfer struct {
	move        func([]byte) (int, error)
	setDeadline func(time.Time) error
	patience    time.Duration
}

func (t transfer) Write(p []byte) (int, error) { return t.Read(p) }

// Read leaves a deadline that has struck in place, so that the server does not wait for the rest either.
func (t transfer) Read(p []byte) (int, error) {
	_ = t.setDeadline(time.Now().Add(t.patience)) // Every connection of net/http has deadlines.
	n, err := t.move(p)
	if err == nil || errors.Is(err, io.EOF) {
		_ = t.setDeadline(time.Time{})
	}
	return n, err
}
