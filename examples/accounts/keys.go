package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/flags"
)

const (
	keysFlag     = "api-keys"
	profileScope = "profile"
)

func createKey(w http.ResponseWriter, r *http.Request) error {
	session, _ := auth.SessionFrom(r.Context())
	enabled, err := flags.Enabled(r.Context(), keysFlag, session.Subject)
	if err != nil {
		return err
	}
	if !enabled {
		return refusal{http.StatusForbidden, "API keys are not open to this account yet"}
	}
	secret, _, err := auth.CreateKey(r.Context(), auth.NewKey{Subject: session.Subject, Scopes: []string{profileScope}, TTL: 90 * 24 * time.Hour})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, secret)
	return err
}

func showKey(w http.ResponseWriter, r *http.Request) error {
	key, _ := auth.KeyFrom(r.Context())
	_, err := fmt.Fprintln(w, key.Subject)
	return err
}
