package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/doctor"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// examiner returns a page of findings.
type examiner func(context.Context, tenants.DoctorRequest) (tenants.Diagnosis, error)

func (c *cli) doctorCommand() *cobra.Command {
	var request tenants.DoctorRequest
	o := newServeOptions()
	cmd := &cobra.Command{
		Use: "doctor", Short: "Find what is wrong or stuck, and say how to fix it", Args: arguments,
		Long: `Check the store, the other backends and every tenant. With --tenant, or a
tenant's token, check only that tenant. The exit code is 1 if anything fails.

It asks the running host. With --store it needs none, takes the other backends'
flags and variables as serve does, and changes nothing.`,
	}
	cmd.Flags().SortFlags = false
	durationFlag(cmd, &request.Patience, "patience", "how long a job, an occurrence or a transaction may wait before that is a finding (default 1m)")
	cmd.Flags().StringVar(&o.config.Backend.Store, "store", "", "examine sqlite:PATH or postgres://… without a host")
	cmd.Flags().StringVar(&o.config.Backend.ListenURL, "store-listen", "", `a direct PostgreSQL URL for LISTEN when --store is a pooler, or "off"`)
	o.finishers = []func(*host.Config) error{o.blobFlags(cmd), o.streamFlags(cmd), o.sqlFlags(cmd)}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		examine, err := c.examiner(cmd, o)
		if err != nil {
			return err
		}
		return c.diagnose(cmd.Context(), examine, request)
	}
	return cmd
}

func (c *cli) examiner(cmd *cobra.Command, o *serveOptions) (examiner, error) {
	const alone = "; `kiln doctor --store URL` needs no host"
	chosen := c.tenantName != "" || os.Getenv("KILN_TENANT") != ""
	if !cmd.Flags().Changed("store") {
		if o.config.Backend.ListenURL+o.config.Backend.Blobs.URL+o.config.Backend.Streams.Redis+o.config.Backend.SQL.Folder != "" || len(o.config.Backend.Streams.Kafka.Brokers) > 0 {
			return nil, errors.New("the flags of backends need --store; a running host examines its own")
		}
		config, err := findHost()
		if err != nil {
			return nil, fmt.Errorf("%w"+alone, err)
		}
		h := client.New(config)
		examine := h.Doctor
		if ofToken, _ := tenants.ParseSecret(config.Token); chosen || ofToken != "" {
			examine = h.Tenant(c.tenant(config.Token)).Doctor
		}
		return func(ctx context.Context, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
			page, err := examine(ctx, request)
			if errors.Is(err, fault.Unavailable) {
				err = fmt.Errorf("%w"+alone, err)
			}
			return page, err
		}, nil
	}
	err := readEnvironment(cmd.LocalFlags())
	for _, finish := range o.finishers {
		err = errors.Join(err, finish(&o.config))
	}
	d := doctor.Doctor{Config: o.config.Backend}
	if !chosen {
		return d.Examine, err
	}
	return func(ctx context.Context, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
		page, err := d.ExamineTenant(ctx, c.tenant(""), request)
		if f := fault.From(err); f != nil && f.Cause != nil {
			err = fmt.Errorf("the store cannot be read, and the doctor says why without --tenant: %w", f.Cause)
		}
		return page, err
	}, err
}

// diagnose prints each page as it comes.
func (c *cli) diagnose(ctx context.Context, examine examiner, request tenants.DoctorRequest) error {
	counts := map[tenants.Severity]int{}
	for more := true; more; more = request.Cursor != "" {
		page, err := examine(ctx, request)
		if err != nil {
			return err
		}
		for _, f := range page.Findings {
			counts[f.Severity]++
			if err := c.printFinding(f); err != nil {
				return err
			}
		}
		request.Cursor = page.Cursor
	}
	if !c.json {
		fmt.Printf("Failures: %d. Warnings: %d.\n", counts[tenants.SeverityFailure], counts[tenants.SeverityWarning])
	}
	if counts[tenants.SeverityFailure] > 0 {
		return exitCode(1)
	}
	return nil
}

func (c *cli) printFinding(f tenants.Finding) error {
	if c.json {
		return printJSON(f)
	}
	text := fmt.Sprintf("%-7s  %-11s  %s%s\n", f.Severity, f.Check, either(f.Tenant != "", f.Tenant+": ", ""), cell(f.Message))
	if f.Fix != "" {
		text += strings.Repeat(" ", 22) + "Fix: " + cell(f.Fix) + "\n"
	}
	_, err := fmt.Print(text)
	return err
}
