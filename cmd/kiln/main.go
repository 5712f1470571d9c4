// Kiln runs WebAssembly as jobs and HTTP functions. The one binary is both the host and its client.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() { os.Exit(run()) }

// exitCode ends the program with a code and no message.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.

	err := rootCommand().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "kiln:", printable(err.Error()))
		return 1
	}
	return 0
}

// flagError adds the fix to what pflag says of a flag.
func flagError(cmd *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err)
	switch {
	case isUnknown && unknown.GetSpecifiedShortnames() != "":
		err = fmt.Errorf("%w; if it is no flag, put -- before it", err)
	case isInvalid && errors.Is(err, strconv.ErrSyntax):
		flag := invalid.GetFlag()
		if want, ok := map[string]string{"int": "a whole number", "int64": "a whole number", "float64": "a number", "bool": "true or false"}[flag.Value.Type()]; ok {
			err = fmt.Errorf("--%s is %q, and must be %s", flag.Name, invalid.GetValue(), want)
		}
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// cli holds the flags that every command takes.
type cli struct {
	tenantName string
	json       bool
}

func rootCommand() *cobra.Command {
	c := &cli{}
	root := &cobra.Command{
		Use:   "kiln",
		Short: "Run WebAssembly as jobs, HTTP functions and stream consumers",
		Long: `Kiln runs WebAssembly as jobs and HTTP functions, and gives it a backend.

Commands that talk to a host read KILN_URL, KILN_TOKEN and KILN_TENANT. Without
them they use the host that was started in this folder or one above it.`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	root.PersistentFlags().StringVar(&c.tenantName, "tenant", "", `the tenant to act on (default $KILN_TENANT, the token's own, or "default")`)
	cobra.CheckErr(root.RegisterFlagCompletionFunc("tenant", c.completeTenant))
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print results as JSON")
	root.AddCommand(
		serveCommand(), devCommand(), compileCommand(), runCommand(), newCommand(),
		c.versionCommand(), c.deployCommand(), c.pluginCommand(), c.logsCommand(), c.usageCommand(),
		c.tenantCommand(), c.tokenCommand(), c.auditCommand(), c.maintainCommand(), c.capabilitiesCommand(),
		c.doctorCommand(),
		c.jobCommand(), c.queueCommand(), c.kvCommand(), c.streamCommand(), c.inboxCommand(),
	)
	root.AddCommand(slices.Concat(
		c.blobCommands(), c.authCommands(), c.ratelimitCommands(), c.scheduleCommands(), c.pubsubCommands(), c.configCommands(),
		c.sqlCommands(), c.archiveCommands(),
	)...)
	return root
}
