package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/config"
)

func (c *cli) secretCommand() *cobra.Command {
	return noun("secret", "Store secrets that only guests can read",
		c.secretSet(),
		settingsList(c, "List secrets, without their values", "NAME UPDATED KEY",
			func(s config.SecretInfo) []any { return []any{s.Name, s.UpdatedAt, s.KeyID} },
			func(in *invocation, request config.ListRequest) ([]config.SecretInfo, string, error) {
				page, err := in.tenant.Config().Secrets(in.ctx, request)
				return page.Secrets, page.Cursor, err
			}),
		c.verb("delete NAME", "Remove a secret", func(in *invocation) error {
			result, err := in.tenant.Config().DeleteSecret(in.ctx, in.args[0])
			return in.deleted(result, result.Deleted, err, "secret")
		}),
		c.verb("import FILE", `Store all of a .env file as secrets, or none of it; "-" is standard input`, func(in *invocation) error {
			return importDotenv(in, in.tenant.Config().SetSecrets, func(name, value string) config.SetSecretRequest {
				return config.SetSecretRequest{Name: name, Value: []byte(value)}
			})
		}),
		c.verb("rotate", "Seal every tenant's secrets with the host's first key", func(in *invocation) error {
			r, err := in.host.RotateSecrets(in.ctx)
			switch {
			case err != nil:
				return err
			case r.Unreadable > 0:
				return in.fail(r, "resealed %d, but none of the host's keys opens %d more: add their key, or set them again", r.Resealed, r.Unreadable)
			}
			return in.say(r, "Resealed %d. Key %s now seals every secret.", r.Resealed, r.KeyID)
		}),
		&cobra.Command{Use: "keygen", Short: "Print a new key for KILN_SECRET_KEY; needs no host", Args: arguments,
			Run: func(*cobra.Command, []string) { fmt.Println(config.NewSecretKey()) }},
	)
}

func (c *cli) secretSet() *cobra.Command {
	var raw bool
	cmd := c.verb("set NAME", "Store the secret on standard input, less its last line break", func(in *invocation) error {
		if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			fmt.Fprintln(os.Stderr, "Reading the secret from standard input, up to its end.")
		}
		read := readText
		if raw {
			read = readBounded
		}
		value, err := read("-", maxValueBytes)
		if err != nil {
			return err
		}
		if !raw {
			if line, ok := bytes.CutSuffix(value, []byte("\n")); ok {
				value = bytes.TrimSuffix(line, []byte("\r"))
			}
			if len(value) == 0 {
				return errors.New("standard input is empty; pipe the secret in, or use --raw to store an empty one")
			}
		}
		return in.confirm(in.tenant.Config().SetSecret(in.ctx, config.SetSecretRequest{Name: in.args[0], Value: value}), "Stored.")
	})
	cmd.Flags().BoolVar(&raw, "raw", false, "store the bytes exactly as they are")
	return cmd
}
