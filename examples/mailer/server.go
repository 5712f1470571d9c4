//go:build !wasip1

package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/wneessen/go-mail"
)

// mailer holds the operator's settings. A guest chooses neither the server nor the sender.
type mailer struct {
	server *url.URL
	// from may have {tenant} in it.
	from string
}

func newMailer(server, from string) (*mailer, error) {
	parsed, err := url.Parse(server) // Its error would show the password.
	if err != nil || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" || parsed.Hostname() == "" || parsed.RawQuery != "" && parsed.RawQuery != "tls=off" {
		return nil, errors.New("SMTP_URL must be smtp://USER:PASSWORD@HOST:PORT, with ?tls=off for a server without STARTTLS, or smtps://…")
	}
	m := &mailer{server: parsed, from: from}
	if err := mail.NewMsg().From(m.sender("tenant")); err != nil {
		return nil, fmt.Errorf("MAIL_FROM must be an address, such as {tenant}@example.com: %w", err)
	}
	return m, nil
}

// client connects for as long as ctx lasts, so that a deadline ends a conversation at any step.
func (m *mailer) client(ctx context.Context) (*mail.Client, error) {
	var dialer interface {
		DialContext(context.Context, string, string) (net.Conn, error)
	} = &net.Dialer{}
	port, policy, login := "587", mail.TLSMandatory, mail.SMTPAuthAutoDiscover
	if m.server.Scheme == "smtps" {
		dialer, port, policy = &tls.Dialer{}, "465", mail.NoTLS
	} else if m.server.RawQuery != "" {
		port, policy = "25", mail.NoTLS
	}
	if policy == mail.NoTLS {
		login = mail.SMTPAuthPlain // It refuses a connection that is neither encrypted nor to localhost.
	}
	options := []mail.Option{mail.WithTLSPolicy(policy), mail.WithDialContextFunc(func(dialing context.Context, network, _ string) (net.Conn, error) {
		conn, err := dialer.DialContext(dialing, network, net.JoinHostPort(m.server.Hostname(), cmp.Or(m.server.Port(), port)))
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	})}
	if password, ok := m.server.User.Password(); ok {
		options = append(options, mail.WithSMTPAuth(login), mail.WithUsername(m.server.User.Username()), mail.WithPassword(password))
	}
	return mail.NewClient(m.server.Hostname(), options...)
}
