package testenv

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"sync"
	"testing"
	"time"
)

// SMTP is a mail server without TLS that keeps what it is sent. It refuses the recipient "unknown@…" for
// good and "busy@…" for now.
type SMTP struct {
	Address  string
	received chan Mail
}

// Mail is a message with its envelope.
type Mail struct {
	// Login is the user and password of AUTH PLAIN, each after a NUL.
	Login, From string
	To          []string
	Header      mail.Header
	// Text is the body, decoded if it has one part.
	Text string
}

// NewSMTP starts a server on the loopback interface. It stops when the test ends.
func NewSMTP(t testing.TB) *SMTP {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &SMTP{Address: listener.Addr().String(), received: make(chan Mail, 100)}
	var sessions sync.WaitGroup
	sessions.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			sessions.Go(func() { s.converse(textproto.NewConn(conn)) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		sessions.Wait()
	})
	return s
}

// Next waits for a message.
func (s *SMTP) Next(t testing.TB) (m Mail) {
	t.Helper()
	select {
	case m = <-s.received:
	case <-time.After(2 * time.Minute):
		t.Fatal("gave up waiting for a mail")
	}
	return m
}

func (s *SMTP) converse(conn *textproto.Conn) {
	defer conn.Close()
	var m Mail
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		verb, argument, _ := strings.Cut(line, " ")
		_, address, _ := strings.Cut(argument, "<")
		address, _, _ = strings.Cut(address, ">")
		switch reply = "250 ok"; {
		case verb == "EHLO":
			reply = "250-localhost\r\n250 AUTH PLAIN"
		case verb == "AUTH":
			login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(argument, "PLAIN "))
			m.Login, reply = string(login), "235 welcome"
		case verb == "MAIL":
			m.From, m.To = address, nil
		case verb == "RCPT" && strings.HasPrefix(address, "unknown@"):
			reply = "550 no such user"
		case verb == "RCPT" && strings.HasPrefix(address, "busy@"):
			reply = "451 try later"
		case verb == "RCPT":
			m.To = append(m.To, address)
		case verb == "DATA":
			if m.read(conn) != nil {
				return
			}
			s.received <- m
		case verb == "QUIT":
			reply = "221 bye"
		}
	}
}

func (m *Mail) read(conn *textproto.Conn) error {
	if err := conn.PrintfLine("354 go on"); err != nil {
		return err
	}
	data, err := conn.ReadDotBytes()
	if err != nil {
		return err
	}
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return err
	}
	if message.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
		message.Body = quotedprintable.NewReader(message.Body)
	}
	text, err := io.ReadAll(message.Body)
	m.Header, m.Text = message.Header, string(text)
	return err
}
