package main

import (
	"github.com/spf13/cobra"
)

func (c *cli) authCommands() []*cobra.Command { return nil }
