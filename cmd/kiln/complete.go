package main

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

// completionTimeout keeps a host that is away from holding up the shell.
const completionTimeout = 2 * time.Second

// plainWord matches what means nothing special to any shell. Other names are not offered.
var plainWord = regexp.MustCompile(`^[\w.:/-]+$`)

// completeArgument completes the next argument by its name in the command's usage line.
func (c *cli) completeArgument(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := strings.Fields(cmd.Use)[1:]
	if len(args) >= len(names) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	switch name := strings.Trim(names[len(args)], "[]."); {
	case name == "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case name == "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case name == "NAME" && cmd.Parent().Name() == "tenant" && cmd.Name() != "create":
		return c.offer(cmd, "TENANT")
	default:
		return c.offer(cmd, name)
	}
}

func (c *cli) completeTenant(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, "TENANT")
}

// offer asks the host for the first page of a kind of thing. A failure offers nothing.
func (c *cli) offer(cmd *cobra.Command, kind string) (names []string, _ cobra.ShellCompDirective) {
	in, err := c.invoke(cmd, nil)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(in.ctx, completionTimeout)
	defer cancel()
	switch kind {
	case "TENANT":
		page, _ := in.host.Tenants(ctx, "")
		for _, t := range page.Tenants {
			names = append(names, t.Name)
		}
	case "PLUGIN":
		page, _ := in.tenant.Plugins(ctx, "")
		for _, p := range page.Plugins {
			names = append(names, p.Name)
		}
	case "QUEUE":
		page, _ := in.tenant.Queue().Queues(ctx, queue.QueuesRequest{})
		for _, q := range page.Queues {
			names = append(names, q.Name)
		}
	case "STREAM":
		page, _ := in.tenant.Stream().List(ctx, stream.ListRequest{})
		for _, s := range page.Streams {
			names = append(names, s.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !plainWord.MatchString(name) }), cobra.ShellCompDirectiveNoFileComp
}
