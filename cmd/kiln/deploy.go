package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/cmd/kiln/internal/build"
	"github.com/kilnhost/kiln/plugins"
)

func (c *cli) deployCommand() *cobra.Command {
	var inactive, noBuild bool
	cmd := c.verb("deploy [DIR]", "Build a plugin, upload it, and wait until it serves", func(in *invocation) error {
		// Asking first reports a missing host before a long build does its work for nothing.
		host, err := in.host.Host(in.ctx)
		if err != nil {
			return err
		}
		upload, err := build.Plugin(in.ctx, cmp.Or(in.arg(0), "."), !noBuild, os.Stderr)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Uploading and compiling %s\n", upload.Manifest.Name)
		send := in.tenant.Deploy
		if inactive {
			send = in.tenant.Upload
		}
		version, err := withProgress("Compiling", func() (plugins.Version, error) { return send(in.ctx, upload) })
		if err != nil {
			return err
		}
		if inactive {
			return in.say(version, "Stored %s version %d. Try it with `kiln plugin call %[1]s %[2]d`, and switch with `kiln plugin activate %[1]s %[2]d`.",
				version.Plugin, version.Number)
		}
		return in.say(version, "Deployed %s version %d%s", version.Plugin, version.Number,
			triggers(version.Manifest, host.GatewayURL, in.tenantName))
	})
	cmd.Flags().BoolVar(&inactive, "inactive", false, "store the version without switching to it")
	cmd.Flags().BoolVar(&noBuild, "no-build", false, "upload the module as it is, without running the manifest's build command")
	return cmd
}

func triggers(manifest *plugins.Manifest, gatewayURL, tenant string) (lines string) {
	for _, route := range manifest.HTTP {
		lines += "\n  http   " + gatewayURL + "/" + tenant + "/" + manifest.Name + route.Path
		if port, local := strings.CutPrefix(gatewayURL, "http://127.0.0.1:"); local {
			lines += fmt.Sprintf("\n         http://%s.%s.localhost:%s%s", manifest.Name, tenant, port, route.Path)
		}
	}
	for _, job := range manifest.Jobs {
		lines += "\n  queue  " + job.Queue
	}
	for _, trigger := range manifest.Streams {
		lines += "\n  stream " + trigger.Name + ", as group " + trigger.Group
	}
	for _, trigger := range manifest.Subscriptions {
		lines += "\n  topic  " + trigger.Topic
	}
	for _, schedule := range manifest.Schedules {
		lines += "\n  cron   " + schedule.Cron + ", into queue " + schedule.Queue
	}
	if lines == "" {
		return "\n  Nothing calls it: kiln.toml has no trigger, such as [[http]] or [[job]]."
	}
	return lines
}
