package kiln

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

type metadataKey struct{}

// RequestMetadata returns what the host says about a request beyond its headers, such as its trace
// context. Unlike a header, a client cannot set it. It may be nil.
func RequestMetadata(r *http.Request) map[string]string {
	pairs, _ := r.Context().Value(metadataKey{}).([]raw.TypesPair)
	return raw.Metadata(pairs)
}

// newRequest fills in a request as net/http's server does.
func newRequest(ctx context.Context, from raw.HTTPHandlerRequest) (*http.Request, error) {
	r := http.Request{
		Method:        from.Method,
		RequestURI:    string(from.Target),
		Host:          from.Host,
		RemoteAddr:    from.RemoteAddr,
		Proto:         from.Proto,
		ContentLength: from.ContentLength,
		Header:        headerOf(from.Headers),
		Body:          http.NoBody,
	}
	var err error
	if r.URL, err = url.ParseRequestURI(r.RequestURI); err != nil {
		return nil, err
	}
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(r.Proto)
	if r.ContentLength != 0 {
		r.Body = &requestBody{ctx: ctx}
	}
	if r.ContentLength < 0 && r.ProtoMajor == 1 {
		r.TransferEncoding = []string{"chunked"}
	}
	if from.Scheme == "https" {
		r.TLS = &tls.ConnectionState{HandshakeComplete: true}
	}
	if len(from.Metadata) > 0 {
		ctx = context.WithValue(ctx, metadataKey{}, from.Metadata)
	}
	return r.WithContext(ctx), nil
}

func headerOf(fields []raw.HTTPField) http.Header {
	header := make(http.Header, len(fields))
	for _, field := range fields {
		header.Add(field.Name, string(field.Value))
	}
	return header
}

// readAhead is the least that a read asks of the host, so that small reads share a crossing.
const readAhead = 4 << 10

type requestBody struct {
	// ctx ends with the call. A goroutine that outlives it must not read the next call's body.
	ctx      context.Context
	buffered []byte
	// err follows the buffered bytes.
	err error
}

func (b *requestBody) Read(p []byte) (int, error) {
	if len(b.buffered) == 0 && b.err == nil && len(p) > 0 {
		b.fill(max(len(p), readAhead))
	}
	n := copy(p, b.buffered)
	if b.buffered = b.buffered[n:]; len(b.buffered) > 0 {
		return n, nil
	}
	return n, b.err
}

func (b *requestBody) fill(size int) {
	if b.err = b.ctx.Err(); b.err != nil {
		return
	}
	chunk, err := raw.HTTPRead(uint32(size))
	if b.buffered, b.err = chunk.Data, err; chunk.End {
		b.err = io.EOF
	}
}

func (b *requestBody) Close() error {
	b.buffered, b.err = nil, http.ErrBodyReadAfterClose
	return nil
}
