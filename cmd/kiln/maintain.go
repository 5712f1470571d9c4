package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) maintainCommand() *cobra.Command {
	return c.verb("maintain", "Reclaim expired state now, as hosts do by themselves", func(in *invocation) error {
		report, err := in.host.Maintain(in.ctx)
		if err != nil {
			return err
		}
		err = list(in, 0, func(string) ([]tenants.Sweep, string, error) { return report.Sweeps, "", nil },
			"SWEEP RECLAIMED ERROR", func(s tenants.Sweep) []any { return []any{s.Name, s.Reclaimed, s.Error} })
		if slices.ContainsFunc(report.Sweeps, func(s tenants.Sweep) bool { return s.Error != nil }) {
			return errors.New("a sweep failed")
		}
		return err
	})
}
