//go:build !wasip1

// Command mailer is a native extension that sends guests' mail through the operator's SMTP server.
package main

import (
	"log"
	"os"

	"github.com/kilnhost/kiln/plugins/extension"
)

func main() {
	m, err := newMailer(os.Getenv("SMTP_URL"), os.Getenv("MAIL_FROM"))
	if err != nil {
		log.Fatal(err)
	}
	extension.Serve(map[string]extension.Operation{"send": extension.JSON(m.send)})
}
