package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/kv"
)

var errWrongLogin = refusal{http.StatusUnauthorized, "the address or the password is wrong"}

func logIn(w http.ResponseWriter, r *http.Request) error {
	ctx, password := r.Context(), r.PostForm.Get("password")
	email, err := emailOf(r)
	if err != nil {
		return err
	}
	if len(password) > maxPassword {
		return errWrongLogin
	}
	if err := admit(r, guesses, email); err != nil {
		return err
	}
	// An unknown address has the empty hash, which takes as long to check as any other.
	stored, _, err := kv.GetEntry(ctx, passwordKey(email))
	if err != nil {
		return err
	}
	verdict, err := auth.VerifyPassword(ctx, password, string(stored.Value))
	if err != nil {
		return err
	}
	if !verdict.Valid {
		return errWrongLogin
	}
	if verdict.NeedsRehash {
		rehash(ctx, stored, password)
	}
	return welcome(w, r, email)
}

// rehash leaves a password that has changed meanwhile alone. If it fails, the next login tries again.
func rehash(ctx context.Context, stored kv.Entry, password string) {
	hash, err := auth.HashPassword(ctx, password)
	if err == nil {
		_, _, err = kv.CompareAndSwap(ctx, stored.Key, stored.Version, []byte(hash))
	}
	if err != nil {
		slog.Warn("a password keeps its old hash", "error", err)
	}
}

func welcome(w http.ResponseWriter, r *http.Request, email string) error {
	if err := guesses.Reset(r.Context(), email); err != nil {
		return err
	}
	if _, err := sessions.Login(w, r, email, nil); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, "Logged in as", email)
	return err
}

func showSession(w http.ResponseWriter, r *http.Request) error {
	session, _ := auth.SessionFrom(r.Context())
	_, err := fmt.Fprintln(w, session.Subject)
	return err
}
