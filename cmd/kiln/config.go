package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/primitives/config"
)

func (c *cli) configCommands() []*cobra.Command {
	return []*cobra.Command{c.flagCommand(), c.secretCommand(), noun("config", "Read and write settings",
		c.verb("get KEY", "Print a key's value; exit with 1 if there is none", func(in *invocation) error {
			entry, err := in.tenant.Config().Get(in.ctx, in.args[0])
			if err == nil && entry.Found {
				return in.emit(entry, entry.Value)
			}
			return in.ifFound(entry, false, err, "")
		}),
		c.verb("get-many KEY...", "Read keys", func(in *invocation) error {
			return list(in, 0, func(string) ([]config.Entry, string, error) {
				result, err := in.tenant.Config().GetMany(in.ctx, in.args)
				return result.Entries, "", err
			}, configHeading, configRow)
		}),
		c.configSet(),
		settingsList(c, "List entries", configHeading, configRow, func(in *invocation, request config.ListRequest) ([]config.Entry, string, error) {
			page, err := in.tenant.Config().List(in.ctx, request)
			return page.Entries, page.Cursor, err
		}),
		c.verb("delete KEY", "Remove a key", func(in *invocation) error {
			result, err := in.tenant.Config().Delete(in.ctx, in.args[0])
			return in.deleted(result, result.Deleted, err, "key")
		}),
		c.verb("import FILE", `Store all of a .env file, or none of it; "-" is standard input`, func(in *invocation) error {
			return importDotenv(in, in.tenant.Config().SetMany, func(key, value string) config.SetRequest {
				return config.SetRequest{Key: key, Value: []byte(value)}
			})
		}),
	)}
}

const configHeading = "KEY SOURCE VALUE"

func configRow(e config.Entry) []any {
	return []any{e.Key, either(e.Overridden, "environment", either(e.Found, "store", "none")), string(e.Value)}
}

// settingsList makes the list command of config entries, flags or secrets.
func settingsList[Item any](c *cli, short, heading string, row func(Item) []any,
	page func(*invocation, config.ListRequest) ([]Item, string, error),
) *cobra.Command {
	var limit int
	cmd := c.verb("list [PREFIX]", short, func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]Item, string, error) {
			return page(in, config.ListRequest{Prefix: in.arg(0), Limit: 1000, Cursor: cursor})
		}, heading, row)
	})
	limitFlag(cmd, &limit)
	return cmd
}

func (c *cli) configSet() *cobra.Command {
	var file string
	cmd := c.verb("set KEY [VALUE]", "Store a value", func(in *invocation) error {
		if len(in.args) == 1 && file == "" {
			return errors.New(`give a VALUE, or --file; "" is the empty value`)
		}
		value, err := in.value(1, file)
		if err == nil {
			err = in.tenant.Config().Set(in.ctx, config.SetRequest{Key: in.args[0], Value: value})
		}
		if err != nil {
			return err
		}
		if entry, _ := in.tenant.Config().Get(in.ctx, in.args[0]); entry.Overridden {
			fmt.Fprintln(os.Stderr, "kiln: the host's environment overrides this key, so reads do not see the stored value")
		}
		return in.confirm(nil, "Stored.")
	})
	fileFlag(cmd, &file, "VALUE")
	return cmd
}

// configFlags adds to the flags of `kiln serve`. What it returns runs once they are parsed and the host's
// folder exists.
func (o *serveOptions) configFlags(cmd *cobra.Command) func(*host.Config) error {
	keyFile := cmd.Flags().String("secret-key-file", "", "a file with the keys of secrets, if KILN_SECRET_KEY does not hold them (default PATH.key for sqlite:PATH)")
	return func(c *host.Config) error {
		c.Backend.Config = config.Options{SecretKeys: os.Getenv("KILN_SECRET_KEY"), SecretKeyFile: *keyFile, Environment: os.Environ()}
		return nil
	}
}
