package kiln

import (
	"bufio"
	"context"
	"net"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
)

// bridge is a connection to nowhere, which passes one request on to [Transport]. It serves the clones of
// the default transport, which keep its dialers and lose its protocols.
type bridge struct {
	net.Conn
	cancel context.CancelFunc
	err    error
}

func dialBridge(scheme string) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		near, far := net.Pipe()
		ctx, cancel := context.WithCancel(guest.Current())
		b := &bridge{Conn: near, cancel: cancel}
		go func() {
			defer far.Close()
			b.err = relay(ctx, far, scheme, address)
		}()
		return b, nil
	}
}

func relay(ctx context.Context, conn net.Conn, scheme, address string) error {
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return err
	}
	request.URL.Scheme, request.URL.Host = scheme, address
	response, err := Transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.ProtoMajor, response.ProtoMinor, response.Close = 1, 1, true; response.ContentLength < 0 {
		response.TransferEncoding = []string{"chunked"}
	}
	return response.Write(conn)
}

// Read ends with the reason that the request failed.
func (b *bridge) Read(p []byte) (int, error) {
	n, err := b.Conn.Read(p)
	if err != nil && b.err != nil {
		err = b.err
	}
	return n, err
}

func (b *bridge) Close() error {
	b.cancel()
	return b.Conn.Close()
}
