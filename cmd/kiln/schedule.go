package main

import (
	"github.com/spf13/cobra"
)

func (c *cli) scheduleCommands() []*cobra.Command { return nil }
