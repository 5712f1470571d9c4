package stall_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/stall"
)

func TestASilentClientIsCutOff(t *testing.T) {
	ended := make(chan error, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, stall.Reader(w, r.Body, 10*time.Millisecond))
		for out := stall.Writer(w, 10*time.Millisecond); err == nil; {
			_, err = out.Write(make([]byte, 1<<20))
		}
		ended <- err
	}))
	defer server.Close()
	silent, unblock := io.Pipe()
	defer unblock.Close()
	for _, body := range []io.Reader{silent, http.NoBody} {
		go func() {
			if response, err := http.Post(server.URL, "", body); err == nil {
				<-t.Context().Done()
				_ = response.Body.Close()
			}
		}()
		if err := <-ended; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
}
