package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/kilnhost/kiln/plugins"
)

func httpRows() []row {
	const requests = 40_000
	goHello := connections(32, goServer)
	return []row{
		{name: "http-workerd", work: "hello from Go, 32 connections", beside: "workerd", count: requests, unit: "requests", target: target{Faster: 1.2},
			setUp: pair(goHello, connections(32, workerdServer))},
		{name: "http-echo", work: "hello from Go, 32 connections", beside: "bare Echo", count: requests, unit: "requests", target: target{Faster: 0.5},
			setUp: pair(goHello, connections(32, echoServer))},
		{name: "http-typescript", work: "hello from TypeScript, 32 connections", beside: "workerd", count: requests / 2, unit: "requests",
			setUp: pair(connections(32, scriptServer), connections(32, workerdServer))},
		{name: "http-10x", work: "hello from Go, 320 connections", beside: "32", count: requests, unit: "requests", setUp: pair(connections(320, goServer), goHello)},
	}
}

// helloScript runs on Kiln and on workerd.
const helloScript = `export default { fetch() { return new Response("hello") } }`

func script(name, source string) *plugins.Upload {
	manifest := fmt.Sprintf("name = %q\nmodule = \"index.ts\"\n[[http]]\npath = \"/\"\n", name)
	return &plugins.Upload{Source: []byte(manifest), Files: map[string][]byte{"index.ts": []byte(source)}}
}

func goServer(f *fixture) (string, error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return "", err
	}
	h, t, err := deployedOn(f, db.url)
	if err != nil {
		return "", err
	}
	return h.url(t)
}

func scriptServer(f *fixture) (string, error) {
	hosts, err := startCluster(f, 1)
	if err != nil {
		return "", err
	}
	t, err := hosts[0].emptyTenant(benchTenant, aboveTheLoad...)
	if err == nil {
		_, err = t.Deploy(f.ctx, script("app", helloScript))
	}
	if err != nil {
		return "", err
	}
	return hosts[0].url(t)
}

// connections keeps one request under way on each of so many. It shares the cores with the server, so it
// does little more than write and read.
func connections(count int, server func(*fixture) (string, error)) func(*fixture) (side, error) {
	return func(f *fixture) (side, error) {
		address, err := server(f)
		target, parseErr := url.Parse(address)
		if err = errors.Join(err, parseErr); err != nil {
			return nil, err
		}
		request := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", target.Path, target.Host)
		return warmed(f, func(n int) (took time.Duration, err error) {
			err = f.within(func(f *fixture) (err error) {
				conns, buffers := make([]net.Conn, count), make([][1024]byte, count)
				for i := range conns {
					if conns[i], err = new(net.Dialer).DialContext(f.ctx, "tcp", target.Host); err != nil {
						return err
					}
					f.onClose(conns[i].Close)
					_ = conns[i].SetDeadline(time.Now().Add(patience))
				}
				took, err = together(count, func(caller, _ int) error { return exchange(conns[caller], request, buffers[caller][:]) })(n)
				return err
			})
			return took, err
		})
	}
}

func exchange(conn net.Conn, request, buffer []byte) error {
	_, err := conn.Write(request)
	for filled := 0; err == nil; {
		var n int
		n, err = conn.Read(buffer[filled:])
		filled += n
		head, body, whole := bytes.Cut(buffer[:filled], []byte("\r\n\r\n"))
		switch ok := bytes.HasPrefix(head, []byte("HTTP/1.1 200 ")); {
		case ok && string(body) == "hello":
			return nil
		case filled == len(buffer), whole && (!ok || len(body) >= len("hello")):
			return fmt.Errorf("the answer was %q", buffer[:filled])
		}
	}
	return err
}
