package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/auth"
)

func (c *cli) authCommands() []*cobra.Command {
	return []*cobra.Command{noun("auth", "Manage the credentials of a tenant's own users; passwords and secrets come on standard input",
		c.secretVerb("hash-password", "Print the hash of a password", func(in *invocation, password string) error {
			result, err := in.tenant.Auth().HashPassword(in.ctx, password)
			return in.minted(result, result.Hash, err)
		}),
		c.secretVerb("verify-password HASH", "Check a password; exit with 1 if it is wrong", func(in *invocation, password string) error {
			result, err := in.tenant.Auth().VerifyPassword(in.ctx, auth.VerifyPasswordRequest{Password: password, Hash: in.args[0]})
			return in.ifValid(result, result.Valid, err, "the password is wrong", "valid", true, "needs rehash", result.NeedsRehash)
		}),
		c.authCreateSession(),
		c.secretVerb("validate-session", "Describe a session; exit with 1 if it is not valid", func(in *invocation, secret string) error {
			result, err := in.tenant.Auth().ValidateSession(in.ctx, secret)
			s := result.Session
			return in.ifValid(result, result.Valid, err, "the session is wrong, revoked or expired",
				"id", s.ID, "subject", s.Subject, "data", string(s.Data), "created", s.CreatedAt, "idle until", s.IdleExpiresAt, "expires", s.ExpiresAt)
		}),
		c.secretVerb("revoke-session", "End a session", func(in *invocation, secret string) error {
			return in.revoked(in.tenant.Auth().RevokeSession(in.ctx, secret))
		}),
		c.verb("revoke-sessions SUBJECT", "End all of a subject's sessions", func(in *invocation) error {
			return in.revoked(in.tenant.Auth().RevokeSessions(in.ctx, in.args[0]))
		}),
		c.authCreateKey(), c.authListKeys(),
		c.secretVerb("verify-key", "Describe an API key; exit with 1 if it is not valid", func(in *invocation, secret string) error {
			result, err := in.tenant.Auth().VerifyKey(in.ctx, secret)
			k := result.Key
			return in.ifValid(result, result.Valid, err, "the key is wrong, revoked or expired",
				"id", k.ID, "subject", k.Subject, "name", k.Name, "scopes", strings.Join(k.Scopes, " "), "created", k.CreatedAt, "expires", k.ExpiresAt)
		}),
		c.verb("revoke-key ID", "End an API key; exit with 1 if there is none", func(in *invocation) error {
			result, err := in.tenant.Auth().RevokeKey(in.ctx, auth.RevokeKeyRequest{ID: in.args[0]})
			return in.ifFound(result, result.Revoked > 0, err, "Revoked.")
		}),
		c.authCreateToken(),
		c.secretVerb("consume-token PURPOSE", "Consume a one-time token and print its payload; exit with 1 if it is not valid", func(in *invocation, secret string) error {
			result, err := in.tenant.Auth().ConsumeToken(in.ctx, auth.ConsumeTokenRequest{Purpose: in.args[0], Secret: secret})
			if err == nil && result.Consumed {
				return in.emit(result, result.Payload)
			}
			return in.ifValid(result, false, err, "the token is wrong, used, expired or for another purpose")
		}),
	)}
}

// secretVerb makes a command that reads one line from standard input, so that it is in no process list.
func (c *cli) secretVerb(use, short string, do func(in *invocation, secret string) error) *cobra.Command {
	return c.verb(use, short, func(in *invocation) error {
		if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 && !isNull(info) {
			fmt.Fprintln(os.Stderr, "Type it, then Enter and Ctrl-D. It is shown as you type.")
		}
		content, err := io.ReadAll(io.LimitReader(text(os.Stdin), 64<<10))
		if err != nil {
			return err
		}
		line := strings.Trim(string(content), "\r\n")
		if line == "" || strings.Contains(line, "\n") {
			return fmt.Errorf("%s reads exactly one line from standard input", in.cmd.CommandPath())
		}
		return do(in, line)
	})
}

// minted prints a new secret alone, for a script to take.
func (in *invocation) minted(result any, secret string, err error) error {
	if err != nil {
		return err
	}
	return in.say(result, "%s", secret)
}

func (in *invocation) ifValid(result any, valid bool, err error, otherwise string, namesAndValues ...any) error {
	switch {
	case err != nil:
		return err
	case !valid:
		return in.fail(result, "%s", otherwise)
	}
	return in.describe(result, namesAndValues...)
}

func (in *invocation) revoked(result auth.RevokeResult, err error) error {
	if err != nil {
		return err
	}
	return in.say(result, "Revoked %d.", result.Revoked)
}

func (c *cli) authCreateSession() *cobra.Command {
	var request auth.CreateSessionRequest
	cmd := c.verb("create-session SUBJECT [DATA]", "Start a session and print its secret", func(in *invocation) error {
		request.Subject, request.Data = in.args[0], []byte(in.arg(1))
		result, err := in.tenant.Auth().CreateSession(in.ctx, request)
		return in.minted(result, result.Secret, err)
	})
	lifetimeFlag(cmd, &request.Idle, "idle", "how long it lasts unused (default 30m)")
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long it lasts at most (default 12h)")
	return cmd
}

func (c *cli) authCreateKey() *cobra.Command {
	var request auth.CreateKeyRequest
	cmd := c.verb("create-key SUBJECT", "Make an API key and print its secret", func(in *invocation) error {
		request.Subject = in.args[0]
		result, err := in.tenant.Auth().CreateKey(in.ctx, request)
		return in.minted(result, result.Secret, err)
	})
	cmd.Flags().StringVar(&request.Name, "name", "", "a name by which its owner knows it")
	cmd.Flags().StringArrayVar(&request.Scopes, "scope", nil, "a scope; may be repeated")
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long it lasts (default until it is revoked)")
	return cmd
}

func (c *cli) authListKeys() *cobra.Command {
	var limit int
	cmd := c.verb("list-keys [SUBJECT]", "List API keys", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]auth.Key, string, error) {
			page, err := in.tenant.Auth().ListKeys(in.ctx, auth.ListKeysRequest{Subject: in.arg(0), Limit: 1000, Cursor: cursor})
			return page.Keys, page.Cursor, err
		}, "ID SUBJECT NAME SCOPES USED EXPIRES", func(k auth.Key) []any {
			return []any{k.ID, k.Subject, k.Name, strings.Join(k.Scopes, " "), k.UsedAt, k.ExpiresAt}
		})
	})
	limitFlag(cmd, &limit)
	return cmd
}

func (c *cli) authCreateToken() *cobra.Command {
	var request auth.CreateTokenRequest
	cmd := c.verb("create-token PURPOSE [PAYLOAD]", "Make a one-time token and print its secret", func(in *invocation) error {
		request.Purpose, request.Payload = in.args[0], []byte(in.arg(1))
		result, err := in.tenant.Auth().CreateToken(in.ctx, request)
		return in.minted(result, result.Secret, err)
	})
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long it lasts (default 15m)")
	return cmd
}
