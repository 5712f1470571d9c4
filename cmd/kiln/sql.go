package main

import (
	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
)

func (c *cli) sqlCommands() []*cobra.Command { return nil }

// sqlFlags adds to the flags of `kiln serve`. What it returns runs once they are parsed and the host's
// folder exists.
func (o *serveOptions) sqlFlags(cmd *cobra.Command) func(*host.Config) error {
	return func(*host.Config) error { return nil }
}
