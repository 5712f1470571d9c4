package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/internal/backup"
	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) archiveCommands() []*cobra.Command {
	return []*cobra.Command{c.exportCommand(), c.importCommand(), c.backupCommand(), restoreCommand()}
}

func withoutFlag(cmd *cobra.Command) {
	cmd.Flags().StringSlice("without", nil, "leave out any of settings, secrets and sql")
}

func (in *invocation) without() (parts []tenants.Part) {
	names, _ := in.cmd.Flags().GetStringSlice("without")
	for _, name := range names {
		parts = append(parts, tenants.Part(name))
	}
	return parts
}

func (c *cli) exportCommand() *cobra.Command {
	cmd := c.verb("export FILE", `Write all that a tenant has to an archive, or with "-" to standard output`, func(in *invocation) error {
		var report tenants.ArchiveReport
		err := download(in.args[0], "Exporting", func(to io.Writer) (err error) {
			report, err = in.host.ExportTenant(in.ctx, in.tenantName, to, tenants.ExportOptions{Without: in.without()})
			return err
		})
		if err != nil {
			return err
		}
		return in.report("Exported", report, in.args[0] == "-")
	})
	withoutFlag(cmd)
	return cmd
}

func (c *cli) importCommand() *cobra.Command {
	var options tenants.ImportOptions
	var keyFile string
	cmd := c.verb("import FILE", `Make a tenant of an archive, or with "-" of standard input`, func(in *invocation) error {
		options.Name, options.Without = c.tenantName, in.without()
		if options.DatabaseURL == "" {
			options.DatabaseURL = os.Getenv("KILN_DATABASE")
		}
		if keyFile != "" {
			keys, err := readText(keyFile, maxValueBytes)
			if err != nil {
				return fmt.Errorf("--secret-key-file: %w", err)
			}
			options.SecretKeys = string(keys)
		}
		var report tenants.ArchiveReport
		err := upload(in.args[0], "Importing", func(from io.Reader) (err error) {
			report, err = in.host.ImportTenant(in.ctx, from, options)
			return err
		})
		if err != nil {
			return err
		}
		return in.report("Imported", report, false)
	})
	cmd.Long = cmd.Short + ".\n\nThe tenant has the name that it had, unless --tenant gives another."
	withoutFlag(cmd)
	cmd.Flags().StringVar(&options.DatabaseURL, "database", "", "an empty PostgreSQL database for the tenant's own tables; $KILN_DATABASE keeps it out of process lists")
	cmd.Flags().StringVar(&keyFile, "secret-key-file", "", "the exporting host's keys of secrets, if this host's differ")
	cmd.Flags().BoolVar(&options.Suspended, "suspended", false, "leave the tenant suspended")
	return cmd
}

// report goes to standard error if the archive has gone to standard output.
func (in *invocation) report(done string, report tenants.ArchiveReport, aside bool) error {
	if in.json && !aside {
		return printJSON(report)
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(report.Counts)) {
		if !slices.Contains([]string{"tenant", "settings", "bytes", "partition", "database"}, kind) {
			counts = append(counts, fmt.Sprint(kind, " ", report.Counts[kind]))
		}
	}
	text := fmt.Sprintf("%s tenant %s: %s.\n", done, report.Name, either(len(counts) > 0, strings.Join(counts, ", "), "no data"))
	for _, note := range report.Notes {
		text += "Note: " + cell(note) + "\n"
	}
	out := os.Stdout
	if aside {
		out = os.Stderr
	}
	_, err := fmt.Fprint(out, text)
	return err
}

func (c *cli) backupCommand() *cobra.Command {
	return c.verb("backup FILE", "Save a running host's SQLite store and its tenants' databases", func(in *invocation) error {
		err := download(in.args[0], "Saving", func(to io.Writer) error { return in.host.Backup(in.ctx, to) })
		if in.args[0] == "-" {
			return err
		}
		return in.confirm(err, "Saved. Keep the key of secrets apart from it, and save any blobs, Redis and Kafka outside the store as well.")
	})
}

func restoreCommand() *cobra.Command {
	var store, folder string
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Make a SQLite store of a backup; it needs no host", Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := readEnvironment(cmd.LocalFlags()); err != nil {
				return err
			}
			path, isFile := strings.CutPrefix(store, "sqlite:")
			if !isFile || path == "" {
				return errors.New("--store must be sqlite:PATH; for PostgreSQL use pg_restore, or `kiln export` and `kiln import`")
			}
			if folder == "" {
				folder = path + ".tenants"
			}
			if err := upload(args[0], "Restoring", func(from io.Reader) error { return backup.Restore(from, path, filepath.Clean(folder)) }); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Restored. Put the key of secrets in %s.key before a host starts.\n", path)
			return nil
		},
	}
	cmd.Flags().StringVar(&store, "store", "sqlite:"+filepath.Join(stateFolder, "kiln.db"), "the store to make")
	cmd.Flags().StringVar(&folder, "sql-dir", "", "the folder for tenants' SQLite files (default the store's path with .tenants added)")
	return cmd
}
