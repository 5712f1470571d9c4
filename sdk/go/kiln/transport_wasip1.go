package kiln

// Any mention of http.DefaultTransport links TLS and HTTP/2, which make a plugin over a third larger and
// slower to compile. So the only mention is in a RoundTrip method, which the linker keeps only if the
// program calls RoundTrip on some interface, as every http.Client does. Nothing here may make such a call.
//
// The unsafe code relies on the layouts of an interface, its table and a func value.

import (
	"crypto/tls"
	"net/http"
	"runtime"
	"unsafe"
)

type installer struct{}

// methodTable is the runtime's table for an interface of one method.
type methodTable struct {
	_, _   unsafe.Pointer // The types of the interface and of the value.
	_      uint32         // A hash.
	method uintptr
}

var installerIfLinked http.RoundTripper = (*installer)(nil)

func init() {
	code := &(*(**methodTable)(unsafe.Pointer(&installerIfLinked))).method
	if linked := runtime.FuncForPC(*code); linked != nil && linked.Name() != "runtime.unreachableMethod" {
		install := *(*func(*installer, *http.Request) (*http.Response, error))(unsafe.Pointer(&code))
		_, _ = install(nil, nil) //nolint:bodyclose // There is no response.
	}
}

// RoundTrip makes the default transport hand every request to the host. That keeps its type, which
// libraries assert.
func (*installer) RoundTrip(*http.Request) (*http.Response, error) {
	if standard, ok := http.DefaultTransport.(*http.Transport); ok {
		standard.TLSNextProto = map[string]func(string, *tls.Conn) http.RoundTripper{} // HTTP/2 would register "https" too.
		standard.RegisterProtocol("http", Transport)
		standard.RegisterProtocol("https", Transport)
		standard.DialContext, standard.DialTLSContext = dialBridge("http"), dialBridge("https")
	}
	return nil, nil
}
