//go:build !wasip1

package main

import (
	"errors"
	"mime"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins/extension"
	"github.com/kilnhost/kiln/primitives/fault"
)

func sendVia(t *testing.T, server string, l letter) (receipt, error) {
	t.Helper()
	m, err := newMailer(server, "{tenant}@mail.example")
	if err != nil {
		t.Fatal(err)
	}
	return m.send(t.Context(), extension.Caller{Tenant: "acme"}, l)
}

func TestMailArrivesFromItsTenant(t *testing.T) {
	smtp := testenv.NewSMTP(t)
	sent, err := sendVia(t, "smtp://kiln:p%40ss@"+smtp.Address+"?tls=off", letter{
		To: []string{"Ada <ada@example.com>"}, Bcc: []string{"bob@example.com"}, Subject: "Grüße", Text: "one\n.\nMAIL FROM:<x>\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	got := smtp.Next(t)
	subject, _ := new(mime.WordDecoder).DecodeHeader(got.Header.Get("Subject"))
	if got.From != "acme@mail.example" || !slices.Equal(got.To, []string{"ada@example.com", "bob@example.com"}) || got.Header.Get("Bcc") != "" ||
		got.Login != "\x00kiln\x00p@ss" || subject != "Grüße" || got.Text != "one\n.\nMAIL FROM:<x>\n" || got.Header.Get("Message-Id") != sent.MessageID {
		t.Errorf("got %+v for %+v", got, sent)
	}
}

func TestFailuresSayWhetherToTryAgain(t *testing.T) {
	server := "smtp://" + testenv.NewSMTP(t).Address
	to := func(address string) letter { return letter{To: []string{address}} }
	for name, c := range map[string]struct {
		letter letter
		want   fault.Code
	}{
		"no recipient":           {letter{}, fault.Invalid},
		"a header in an address": {to("a@example.com\r\nBcc: b@example.com"), fault.Invalid},
		"a header in a subject":  {letter{To: []string{"a@example.com"}, Subject: "x\r\nBcc: b@example.com"}, fault.Invalid},
		"a crowd":                {letter{To: slices.Repeat([]string{"a@example.com"}, 51)}, fault.Limit},
		"an unknown user":        {to("unknown@example.com"), fault.Precondition},
		"a busy server":          {to("busy@example.com"), fault.Unavailable},
	} {
		if _, err := sendVia(t, server+"?tls=off", c.letter); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
	if _, err := sendVia(t, server, to("a@example.com")); !errors.Is(err, fault.Unavailable) {
		t.Errorf("a server without STARTTLS: got %v", err)
	}
	if _, err := newMailer("smtp://kiln:hunter2%@host", "a@example.com"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a malformed URL: got %v", err)
	}
}
