package auth

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Sessions keeps a session's secret in a cookie. Its zero value is ready to use. Clients that are not
// browsers may send the secret as a bearer token instead.
type Sessions struct {
	// Cookie is the cookie's name, "session" by default.
	Cookie string
	// Idle and TTL are those of [NewSession].
	Idle, TTL time.Duration
	// Unauthorized answers for [Sessions.Require] when there is no valid session. The default is a 401.
	Unauthorized http.Handler
}

type (
	sessionKey struct{}
	keyKey     struct{}
)

// SessionFrom returns the session that [Sessions.Require] or [Sessions.Optional] found.
func SessionFrom(ctx context.Context) (session Session, ok bool) {
	session, ok = ctx.Value(sessionKey{}).(Session)
	return session, ok
}

// KeyFrom returns the key that [RequireKey] found.
func KeyFrom(ctx context.Context) (key Key, ok bool) {
	key, ok = ctx.Value(keyKey{}).(Key)
	return key, ok
}

// Login starts a session and sets its cookie: HttpOnly, SameSite=Lax, and Secure if the client used HTTPS.
// Cookies work only under the plugin's own host name.
func (s Sessions) Login(w http.ResponseWriter, r *http.Request, subject string, data []byte) (Session, error) {
	secret, session, err := CreateSession(r.Context(), NewSession{Subject: subject, Data: data, Idle: s.Idle, TTL: s.TTL})
	if err == nil {
		s.setCookie(w, r, secret, int(min(session.ExpiresAt.Sub(session.CreatedAt), 400*24*time.Hour)/time.Second))
	}
	return session, err
}

// Logout ends the request's session, if it has one, and removes the cookie.
func (s Sessions) Logout(w http.ResponseWriter, r *http.Request) error {
	if secret, _ := s.secret(r); secret != "" {
		if _, err := RevokeSession(r.Context(), secret); err != nil {
			return err
		}
	}
	s.setCookie(w, r, "", -1)
	return nil
}

func (s Sessions) name() string { return cmp.Or(s.Cookie, "session") }

func (s Sessions) setCookie(w http.ResponseWriter, r *http.Request, secret string, maxAge int) {
	w.Header().Set("Cache-Control", "no-store")
	http.SetCookie(w, &http.Cookie{
		Name: s.name(), Value: secret, MaxAge: maxAge, Path: cmp.Or(r.Header.Get("X-Forwarded-Prefix"), "/"),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (s Sessions) secret(r *http.Request) (secret string, inCookie bool) {
	if cookie, err := r.Cookie(s.name()); err == nil && bearer(r) == "" {
		return cookie.Value, true
	}
	return bearer(r), false
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// Optional gives next the request's session, if it has a valid one. A browser's request from another
// origin that has the cookie is refused with 403, unless its method is GET, HEAD or OPTIONS.
func (s Sessions) Optional(next http.Handler) http.Handler { return s.guard(next, next) }

// Require is [Sessions.Optional], but lets only requests with a valid session reach next.
func (s Sessions) Require(next http.Handler) http.Handler {
	if s.Unauthorized != nil {
		return s.guard(next, s.Unauthorized)
	}
	return s.guard(next, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { unauthorized(w, "log in first") }))
}

func (s Sessions) guard(next, without http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret, inCookie := s.secret(r)
		if secret == "" {
			without.ServeHTTP(w, r)
			return
		}
		if inCookie && origins.Check(r) != nil {
			http.Error(w, "a page of another origin may not use this session", http.StatusForbidden)
			return
		}
		switch session, valid, err := ValidateSession(r.Context(), secret); {
		case err != nil:
			undecided(w, r, err)
		case !valid:
			without.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, session)))
		}
	})
}

// RequireKey lets a request reach next only with a valid API key that has all the scopes, sent as a
// bearer token or in X-API-Key. It answers 401 without a valid key, and 403 without a scope.
func RequireKey(next http.Handler, scopes ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret := cmp.Or(r.Header.Get("X-API-Key"), bearer(r))
		if secret == "" {
			unauthorized(w, `send an API key as "Authorization: Bearer …"`)
			return
		}
		key, valid, err := VerifyKey(r.Context(), secret)
		switch missing := slices.IndexFunc(scopes, func(scope string) bool { return !slices.Contains(key.Scopes, scope) }); {
		case err != nil:
			undecided(w, r, err)
		case !valid:
			unauthorized(w, "the API key is wrong, revoked or expired")
		case missing >= 0:
			http.Error(w, "the API key lacks the scope "+scopes[missing], http.StatusForbidden)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), keyKey{}, key)))
		}
	})
}

func unauthorized(w http.ResponseWriter, text string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	http.Error(w, text, http.StatusUnauthorized)
}

// undecided never answers 401, which would make a client drop a credential that may be good.
func undecided(w http.ResponseWriter, r *http.Request, err error) {
	slog.ErrorContext(r.Context(), "a credential could not be checked", "error", err)
	status := http.StatusInternalServerError
	if failure, ok := errors.AsType[*raw.Error](err); ok && failure.Retryable {
		w.Header().Set("Retry-After", "1")
		status = http.StatusServiceUnavailable
	}
	http.Error(w, "the credential could not be checked; try again later", status)
}
