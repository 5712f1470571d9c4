package main

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/plugins"
)

func (c *cli) pluginCommand() *cobra.Command {
	return noun("plugin", "List, switch, test and delete plugins",
		c.verb("list", "List plugins", func(in *invocation) error {
			return list(in, 0, func(cursor string) ([]plugins.Plugin, string, error) {
				page, err := in.tenant.Plugins(in.ctx, cursor)
				return page.Plugins, page.Cursor, err
			}, "NAME ACTIVE LATEST UPDATED", func(p plugins.Plugin) []any { return []any{p.Name, p.ActiveVersion, p.LatestVersion, p.UpdatedAt} })
		}),
		c.verb("versions PLUGIN", "List a plugin's versions", func(in *invocation) error {
			return list(in, 0, func(cursor string) ([]plugins.Version, string, error) {
				page, err := in.tenant.Versions(in.ctx, in.args[0], cursor)
				return page.Versions, page.Cursor, err
			}, "VERSION ACTIVE CANARY CREATED MODULE", func(v plugins.Version) []any {
				return []any{v.Number, v.Active, either(v.CanaryPercent > 0, fmt.Sprint(v.CanaryPercent, "%"), ""), v.CreatedAt, fmt.Sprintf("%.12s", v.Code().Digest)}
			})
		}),
		c.verb("activate PLUGIN VERSION", "Switch to a stored version, newer or older", func(in *invocation) error {
			number, err := versionNumber(in.args[1])
			if err != nil {
				return err
			}
			return in.serves(in.tenant.Activate(in.ctx, in.args[0], number))
		}),
		c.verb("rollback PLUGIN", "End the canary or, without one, switch to the version that served before", func(in *invocation) error {
			return in.serves(in.tenant.Rollback(in.ctx, in.args[0]))
		}),
		c.verb("canary PLUGIN VERSION PERCENT", "Give a stored version a share of the calls, until the next switch", func(in *invocation) error {
			number, err := versionNumber(in.args[1])
			if err != nil {
				return err
			}
			percent, err := strconv.Atoi(strings.TrimSuffix(in.args[2], "%"))
			if err != nil {
				return fmt.Errorf("percent %q is not a whole number", in.args[2])
			}
			return in.serves(in.tenant.Canary(in.ctx, in.args[0], number, percent))
		}),
		c.verb("delete PLUGIN", "Delete a plugin and its versions; data and queued jobs stay", func(in *invocation) error {
			return in.confirm(in.tenant.DeletePlugin(in.ctx, in.args[0]), "Deleted.")
		}),
		c.pluginCall(),
	)
}

func (in *invocation) serves(version plugins.Version, err error) error {
	if err != nil {
		return err
	}
	return in.say(version, "%s version %d serves%s.", version.Plugin, version.Number, either(version.Active, "", fmt.Sprintf(" %d%% of the calls", version.CanaryPercent)))
}

func versionNumber(arg string) (int, error) {
	number, err := strconv.Atoi(arg)
	if err != nil {
		return 0, fmt.Errorf("version %q is not a number; `kiln plugin versions` lists them", arg)
	}
	return number, nil
}

func (c *cli) pluginCall() *cobra.Command {
	var request plugins.TrialHTTP
	var job plugins.TrialJob
	var file string
	var headers []string
	cmd := c.verb("call PLUGIN VERSION [BODY]", "Call a version, active or not, as a test, and print what it returns", func(in *invocation) error {
		number, err := versionNumber(in.args[1])
		if err != nil {
			return err
		}
		if request.Body, err = in.value(2, file); err != nil {
			return err
		}
		job.Payload, request.Header = request.Body, http.Header{}
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ":")
			request.Header.Add(name, strings.TrimSpace(value))
		}
		trial := plugins.TrialRequest{HTTP: &request}
		if job.Queue != "" {
			trial = plugins.TrialRequest{Job: &job}
		}
		result, err := in.tenant.Call(in.ctx, in.args[0], number, trial)
		if err != nil {
			return err
		}
		if result.Status != 0 && !in.json {
			fmt.Fprintln(os.Stderr, result.Status, http.StatusText(result.Status))
		}
		if err := in.emit(result, result.Body); err != nil || result.Error == "" {
			return err
		}
		return fmt.Errorf("call %s failed: %s", result.Call, result.Error)
	})
	cmd.Flags().StringVar(&request.Method, "method", "GET", "the request's method")
	cmd.Flags().StringVar(&request.Target, "path", "/", "the request's path and query")
	cmd.Flags().StringArrayVar(&headers, "header", nil, `a request header, as "Name: value"`)
	cmd.Flags().StringVar(&job.Queue, "queue", "", "call this queue's handler, with BODY as the payload")
	cmd.Flags().StringVar(&job.Kind, "kind", "", "the job's kind")
	fileFlag(cmd, &file, "BODY")
	return cmd
}
