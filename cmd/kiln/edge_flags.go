package main

import (
	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
)

func (o *serveOptions) edgeFlags(cmd *cobra.Command) func(*host.Config) error {
	return func(*host.Config) error { return nil }
}
