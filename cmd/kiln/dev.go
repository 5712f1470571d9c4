package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/cmd/kiln/internal/build"
	"github.com/kilnhost/kiln/cmd/kiln/internal/watch"
	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/tenants"
)

func devCommand() *cobra.Command {
	o := newServeOptions()
	o.logLevel, o.config.Drain = slog.LevelWarn, time.Second
	o.config.Observe = func(_ string, entry plugins.LogEntry) { fmt.Println(printable(devLine(entry))) }
	cmd := &cobra.Command{
		Use: "dev [DIR]", Short: "Run a host, and deploy a plugin to it on every save", Args: arguments,
		Long: `Run a host, build and deploy the plugin in DIR, and do so again on every save.
Requests, jobs and guests' logs are printed as they happen. It takes the flags of serve.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := cmp.Or(append(args, ".")...)
			if _, err := fs.Stat(os.DirFS(folder), plugins.ManifestName); err != nil {
				return fmt.Errorf("there is no %s in %s; name a plugin's folder, or make one with `kiln new`", plugins.ManifestName, folder)
			}
			return o.serve(cmd, func(ctx context.Context, h *host.Host, token string) {
				fmt.Println("The console is at", h.ConsoleURL())
				keepDeploying(ctx, folder, client.New(client.Config{URL: h.AdminURL(), Token: token}).Tenant(tenants.Default), h.GatewayURL())
			})
		},
	}
	o.addFlags(cmd)
	return cmd
}

func keepDeploying(ctx context.Context, folder string, tenant *client.Tenant, gatewayURL string) {
	var output string
	sources := watch.Folder{Files: os.DirFS(folder), Skip: func(name string) bool { return name == output }}
	if source, err := fs.ReadFile(sources.Files, plugins.ManifestName); err == nil {
		if manifest, err := plugins.ParseManifest(source); err == nil && manifest.Build != "" {
			output = manifest.Module
		}
	}
	sources.Scan()
	for serving := 0; ctx.Err() == nil; sources.Wait(ctx) {
		began := time.Now()
		var version plugins.Version
		upload, err := withProgress("Building", func() (*plugins.Upload, error) { return build.Plugin(ctx, folder, true, os.Stderr) })
		if err == nil {
			if output = ""; upload.Manifest.Build != "" {
				output = upload.Manifest.Module
			}
			version, err = withProgress("Compiling", func() (plugins.Version, error) { return tenant.Deploy(ctx, upload) })
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			fmt.Printf("%s\n%s Save to try again.\n", printable(err.Error()), either(serving > 0, fmt.Sprintf("Version %d still serves.", serving), "Nothing new serves."))
		default:
			fmt.Printf("Version %d serves, after %s%s\n", version.Number, time.Since(began).Round(time.Millisecond),
				either(serving == 0, printable(triggers(version.Manifest, gatewayURL, tenants.Default)), ""))
			serving = version.Number
		}
	}
}

// withProgress says every two seconds that a step is still going on.
func withProgress[T any](doing string, step func() (T, error)) (T, error) {
	var reporting sync.WaitGroup
	done, began := make(chan struct{}), time.Now()
	defer reporting.Wait()
	defer close(done)
	reporting.Go(func() {
		for ticks := time.Tick(2 * time.Second); ; {
			select {
			case <-ticks:
				fmt.Fprintf(os.Stderr, "%s… %s\n", doing, time.Since(began).Round(time.Second))
			case <-done:
				return
			}
		}
	})
	return step()
}

func devLine(entry plugins.LogEntry) string {
	return entry.Time.Format("15:04:05.000 ") + either(entry.Level == host.CallLevel, "", "  "+entry.Level+" ") + logText(entry)
}
