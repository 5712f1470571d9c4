package main

import (
	"github.com/spf13/cobra"
)

func (c *cli) ratelimitCommands() []*cobra.Command { return nil }
