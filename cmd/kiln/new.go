package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/cmd/kiln/internal/scaffold"
)

func newCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use: "new DIR", Short: "Write a new plugin, named after its folder", Args: arguments,
		RunE: func(_ *cobra.Command, args []string) error {
			name, err := scaffold.Write(args[0], language)
			if err != nil {
				return err
			}
			fmt.Printf("Wrote plugin %s. With `kiln serve` running, deploy it:\n\n  kiln deploy %s\n", name, args[0])
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "the plugin's language: "+scaffold.Languages())
	return cmd
}
