package main

import (
	"github.com/spf13/cobra"
)

func (c *cli) pubsubCommands() []*cobra.Command { return nil }
