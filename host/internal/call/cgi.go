package call

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/host/internal/bindings"
)

// maxCGIHeadBytes bounds the header block that a CGI program prints.
const maxCGIHeadBytes = 64 << 10

// cgiEnvironment returns the meta-variables of RFC 3875, and REQUEST_URI with the target as sent.
func cgiEnvironment(r *Request, bodyLength int64) []string {
	rawPath, query, _ := strings.Cut(r.Target, "?")
	path, _ := url.PathUnescape(rawPath)
	server := url.URL{Host: r.Host}
	port := server.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[r.Scheme]
	}
	client, _, _ := net.SplitHostPort(r.RemoteAddr)
	env := []string{
		"GATEWAY_INTERFACE=CGI/1.1",
		"SERVER_SOFTWARE=kiln",
		"SERVER_PROTOCOL=" + r.Proto,
		"SERVER_NAME=" + server.Hostname(),
		"SERVER_PORT=" + port,
		"REQUEST_METHOD=" + r.Method,
		"REQUEST_URI=" + r.Prefix + r.Target,
		"SCRIPT_NAME=" + r.Prefix,
		// A variable cannot hold NUL.
		"PATH_INFO=" + strings.ReplaceAll(path, "\x00", "%00"),
		"QUERY_STRING=" + query,
		"REMOTE_ADDR=" + client,
		"REMOTE_HOST=" + client,
		"HTTP_HOST=" + r.Host,
	}
	if r.Scheme == "https" {
		env = append(env, "HTTPS=on")
	}
	if bodyLength > 0 {
		env = append(env, "CONTENT_LENGTH="+strconv.FormatInt(bodyLength, 10))
	}
	for name, values := range r.Header {
		separator := ", "
		switch {
		case name == "Content-Type":
			env = append(env, "CONTENT_TYPE="+values[0])
			continue
		case name == "Cookie":
			separator = "; "
		// HTTP_PROXY configures HTTP clients, and X_User would pass for X-User.
		case name == "Content-Length", name == "Proxy", strings.Contains(name, "_"):
			continue
		}
		env = append(env, "HTTP_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"="+strings.Join(values, separator))
	}
	return env
}

// cgiOutput is a CGI program's stdout. It turns the header block into the response's head, and
// passes the rest on as it is printed.
type cgiOutput struct {
	exchange bindings.Exchange
	// stop ends the call: a program may well ignore a failed write.
	stop      func(error)
	head      []byte
	lineStart int
	inBody    bool
}

func (o *cgiOutput) Write(p []byte) (int, error) {
	if err := o.write(p); err != nil {
		o.stop(err)
		return 0, err
	}
	return len(p), nil
}

func (o *cgiOutput) write(p []byte) error {
	for !o.inBody {
		line, rest, ended := bytes.Cut(p, []byte{'\n'})
		if len(o.head)+len(line) >= maxCGIHeadBytes {
			return fmt.Errorf("the CGI header block is longer than %d bytes; end it with an empty line", maxCGIHeadBytes)
		}
		if o.head = append(o.head, line...); !ended {
			return nil
		}
		empty := len(bytes.TrimSuffix(o.head[o.lineStart:], []byte{'\r'})) == 0
		o.head, p = append(o.head, '\n'), rest
		o.lineStart = len(o.head)
		if empty {
			o.inBody = true
			if err := o.respond(); err != nil {
				return err
			}
		}
	}
	if len(p) == 0 {
		return nil
	}
	if _, err := o.exchange.Write(p); err != nil {
		return err
	}
	return o.exchange.Flush()
}

func (o *cgiOutput) respond() error {
	fields, err := textproto.NewReader(bufio.NewReader(bytes.NewReader(o.head))).ReadMIMEHeader()
	if err != nil {
		return fmt.Errorf("the output is not CGI (%.200s); print headers such as Content-Type, an empty line, then the body", err.Error())
	}
	header, status := http.Header(fields), http.StatusOK
	if text := header.Get("Status"); text != "" {
		code, _, _ := strings.Cut(text, " ")
		if status, err = strconv.Atoi(code); err != nil {
			return fmt.Errorf("the CGI Status header %.40q does not start with a number", text)
		}
		header.Del("Status")
	} else if header.Get("Location") != "" {
		status = http.StatusFound
	}
	return o.exchange.Respond(status, header)
}

// finish ends the response of a program that exited with 0.
func (o *cgiOutput) finish() error {
	if !o.inBody {
		return errors.New("the program exited without a CGI response; print headers such as Content-Type, an empty line, then the body")
	}
	return o.exchange.Finish()
}
