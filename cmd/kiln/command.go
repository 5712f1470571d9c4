package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/primitives/wire"
)

// noun groups the verbs of one kind of thing.
func noun(name, short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: knownVerb, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(verbs...)
	return cmd
}

// knownVerb refuses what follows a noun and is none of its verbs.
func knownVerb(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var verbs []string
	for _, verb := range cmd.Commands() {
		verbs = append(verbs, verb.Name())
	}
	return fmt.Errorf("`%s` has no command %q; use one of %s", cmd.CommandPath(), args[0], strings.Join(verbs, ", "))
}

// arguments checks the number of arguments against the command's usage line, in which optional ones
// are in brackets and "..." allows any number.
func arguments(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	required := len(names) - strings.Count(cmd.Use, "[")
	if len(args) < required || (len(args) > len(names) && !strings.Contains(cmd.Use, "...")) {
		return fmt.Errorf("usage: %s\n%s", cmd.UseLine(), cmd.Short)
	}
	return nil
}

// invocation is one run of a command that talks to a host.
type invocation struct {
	ctx    context.Context
	cmd    *cobra.Command
	args   []string
	host   *client.Client
	tenant *client.Tenant
	// tenantName is what tenant acts on.
	tenantName string
	json       bool
}

// arg returns an optional argument, or "".
func (in *invocation) arg(i int) string {
	if i < len(in.args) {
		return in.args[i]
	}
	return ""
}

// verb makes a command that talks to a host.
func (c *cli) verb(use, short string, do func(*invocation) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: arguments, ValidArgsFunction: c.completeArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := c.invoke(cmd, args)
			if err != nil {
				return err
			}
			return do(in)
		},
	}
}

func (c *cli) invoke(cmd *cobra.Command, args []string) (*invocation, error) {
	config, err := findHost()
	if err != nil {
		return nil, err
	}
	in := &invocation{ctx: cmd.Context(), cmd: cmd, args: args, host: client.New(config), tenantName: c.tenant(config.Token), json: c.json}
	in.tenant = in.host.Tenant(in.tenantName)
	return in, nil
}

// durationFlag adds a flag for a field of a request.
func durationFlag(cmd *cobra.Command, field *wire.Duration, name, usage string) {
	cmd.Flags().Var(textFlag{field, "duration"}, name, usage)
	if *field == 0 {
		cmd.Flags().Lookup(name).DefValue = "0" // Which the help leaves out, unlike "0s".
	}
}

// lifetimeFlag is durationFlag for a length of time whose zero would be taken for the default.
func lifetimeFlag(cmd *cobra.Command, field *wire.Duration, name, usage string) {
	durationFlag(cmd, field, name, usage)
	cmd.Flags().Lookup(name).Value = textFlag{lifetime{field}, "duration"}
}

type lifetime struct{ *wire.Duration }

func (l lifetime) UnmarshalText(text []byte) error {
	err := l.Duration.UnmarshalText(text)
	if err == nil && *l.Duration == 0 {
		return errors.New("it must be more than zero, or left out")
	}
	return err
}

// fileFlag adds --file, for [invocation.value].
func fileFlag(cmd *cobra.Command, path *string, what string) {
	cmd.Flags().StringVar(path, "file", "", "read "+what+` from a file, or "-" for standard input`)
}

// limitFlag adds --limit, for [list].
func limitFlag(cmd *cobra.Command, limit *int) {
	cmd.Flags().IntVar(limit, "limit", 1000, "the most rows to print; 0 for all")
}
