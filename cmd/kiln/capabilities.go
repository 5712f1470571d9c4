package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/capability"
)

func (c *cli) capabilitiesCommand() *cobra.Command {
	return c.verb("capabilities", "Say what each primitive promises on this host, and how its clock compares with the store's", func(in *invocation) error {
		reports, err := in.host.Capabilities(in.ctx)
		if err != nil {
			return err
		}
		if in.json {
			return printJSON(reports)
		}
		err = list(in, 0, func(string) ([]capability.Report, string, error) { return reports.Primitives, "", nil },
			"PRIMITIVE BACKEND DURABLE SHARED NOTIFIES STREAMS RANGES PRESIGNS LIMITATIONS", func(r capability.Report) []any {
				return []any{r.Primitive, r.Backend, r.Durable, r.Shared, r.Notifications, r.Streaming, r.Ranges, r.NativePresign, strings.Join(r.Limitations, " ")}
			})
		if clock := reports.Clock; clock != nil {
			fmt.Printf("\nThe host's clock is %s ahead of the store's, give or take %s.\n", clock.Skew, clock.Uncertainty)
		} else {
			fmt.Println("\nThe store does not answer.")
		}
		return err
	})
}
