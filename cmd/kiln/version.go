package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
)

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print this program's version", Args: arguments,
		RunE: func(*cobra.Command, []string) error {
			version, platform := host.Version(), runtime.GOOS+"/"+runtime.GOARCH
			result := map[string]string{"version": version, "go": runtime.Version(), "platform": platform}
			return (&invocation{json: c.json}).say(result, "kiln %s (%s, %s)", version, runtime.Version(), platform)
		},
	}
}
