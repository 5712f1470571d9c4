//go:build !wasip1

package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/kilnhost/kiln/plugins/extension"
	"github.com/kilnhost/kiln/primitives/fault"
)

const maxRecipients, maxSubject = 50, 900

// letter is the payload of the operation "send".
type letter struct {
	To      []string `json:"to"`
	Cc      []string `json:"cc"`
	Bcc     []string `json:"bcc"`
	ReplyTo string   `json:"reply_to"`
	Subject string   `json:"subject"`
	Text    string   `json:"text"`
	HTML    string   `json:"html"`
}

type receipt struct {
	MessageID string `json:"message_id"`
}

func (m *mailer) sender(tenant string) string { return strings.ReplaceAll(m.from, "{tenant}", tenant) }

func (l letter) compose(from string) (*mail.Msg, error) {
	switch count := len(l.To) + len(l.Cc) + len(l.Bcc); {
	case count == 0:
		return nil, fault.New(fault.Invalid, "the mail has no recipient")
	case count > maxRecipients || len(l.Subject) > maxSubject:
		return nil, fault.New(fault.Limit, "a mail may have %d recipients, and a subject of %d bytes", maxRecipients, maxSubject)
	case strings.ContainsAny(l.Subject, "\r\n"):
		return nil, fault.New(fault.Invalid, "the subject has a line break")
	}
	message := mail.NewMsg()
	err := cmp.Or(message.From(from), message.To(l.To...), message.Cc(l.Cc...), message.Bcc(l.Bcc...))
	if err == nil && l.ReplyTo != "" {
		err = message.ReplyTo(l.ReplyTo)
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "%.300v", err)
	}
	message.Subject(l.Subject)
	message.SetMessageID()
	if l.Text != "" || l.HTML == "" {
		message.AddAlternativeString(mail.TypeTextPlain, l.Text)
	}
	if l.HTML != "" {
		message.AddAlternativeString(mail.TypeTextHTML, l.HTML)
	}
	return message, nil
}

func (m *mailer) send(ctx context.Context, caller extension.Caller, l letter) (receipt, error) {
	message, err := l.compose(m.sender(caller.Tenant))
	if err != nil {
		return receipt{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	client, err := m.client(ctx)
	if err != nil {
		return receipt{}, err
	}
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		log.Printf("a mail of tenant %s was not sent: %v", caller.Tenant, err)
		return receipt{}, explain(err)
	}
	return receipt{message.GetMessageID()}, nil
}

// explain tells a guest whether to try again, and nothing about the operator's server.
func explain(err error) error {
	refusal, refused := errors.AsType[*mail.SendError](err)
	switch {
	case refused && refusal.ErrorCode() >= 500:
		return fault.New(fault.Precondition, "the mail server refused the mail or a recipient, with code %d", refusal.ErrorCode())
	case refused && refusal.ErrorCode() == 0 && refusal.Reason == mail.ErrSMTPDataClose:
		return fault.New(fault.Uncertain, "the mail server did not say whether it took the mail")
	}
	return fault.New(fault.Unavailable, "the mail server cannot take the mail now")
}
