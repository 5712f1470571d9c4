package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/config"
)

func (c *cli) flagCommand() *cobra.Command {
	switches := func(enabled bool) func(*invocation) error {
		return func(in *invocation) error {
			flag, err := in.tenant.Config().Flag(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			flag.Enabled = enabled
			return in.showFlag(in.tenant.Config().SetFlag(in.ctx, flag))
		}
	}
	return noun("flag", "Switch features on for some subjects or all",
		c.flagSet(),
		c.verb("on NAME", "Enable a flag, with the rule that it has", switches(true)),
		c.verb("off NAME", "Switch a flag off for everyone, and keep its rule", switches(false)),
		c.verb("show NAME", "Show a flag", func(in *invocation) error {
			return in.showFlag(in.tenant.Config().Flag(in.ctx, in.args[0]))
		}),
		settingsList(c, "List flags", "NAME ENABLED PERCENT ALLOWED VARIANTS",
			func(f config.Flag) []any { return []any{f.Name, f.Enabled, *f.Percent, len(f.Allow), len(f.Variants)} },
			func(in *invocation, request config.ListRequest) ([]config.Flag, string, error) {
				page, err := in.tenant.Config().Flags(in.ctx, request)
				return page.Flags, page.Cursor, err
			}),
		c.verb("evaluate NAME [SUBJECT]", "Ask a flag about a subject; exit with 1 if there is no such flag", func(in *invocation) error {
			e, err := in.tenant.Config().Evaluate(in.ctx, config.EvaluateRequest{Name: in.args[0], Subject: in.arg(1)})
			switch {
			case err != nil:
				return err
			case e.Reason == config.ReasonMissing:
				return in.fail(e, "there is no flag %q", e.Name)
			}
			return in.describe(e, "on", e.On, "variant", e.Variant, "value", string(e.Value), "reason", e.Reason)
		}),
		c.verb("delete NAME", "Remove a flag", func(in *invocation) error {
			result, err := in.tenant.Config().DeleteFlag(in.ctx, in.args[0])
			return in.deleted(result, result.Deleted, err, "flag")
		}),
	)
}

func (in *invocation) showFlag(f config.Flag, err error) error {
	if err != nil {
		return err
	}
	lines := []any{"name", f.Name, "enabled", f.Enabled, "percent", *f.Percent, "allow", strings.Join(f.Allow, ", "), "off variant", f.OffVariant}
	for _, v := range f.Variants {
		lines = append(lines, "variant", fmt.Sprintf("%s = %s, weight %d", v.Name, v.Value, v.Weight))
	}
	return in.describe(f, lines...)
}

func (c *cli) flagSet() *cobra.Command {
	var flag config.Flag
	var off bool
	var percent float64
	var variants []string
	var weights map[string]int
	cmd := c.verb("set NAME", "Make or replace a flag; without options it is on for everyone", func(in *invocation) error {
		flag.Name, flag.Enabled = in.args[0], !off
		if in.cmd.Flags().Changed("percent") {
			flag.Percent = &percent
		}
		for _, variant := range variants {
			name, value, ok := strings.Cut(variant, "=")
			if !ok {
				value = name
			}
			encoded := []byte(value)
			if !json.Valid(encoded) {
				if strings.HasPrefix(value, "{") || strings.HasPrefix(value, `"`) {
					return fmt.Errorf("the value of variant %q is not valid JSON", name)
				}
				encoded, _ = json.Marshal(value) // Strings always encode.
			}
			flag.Variants = append(flag.Variants, config.Variant{Name: name, Value: encoded, Weight: weights[name]})
		}
		for name := range weights {
			if !slices.ContainsFunc(flag.Variants, func(v config.Variant) bool { return v.Name == name }) {
				return fmt.Errorf("--weight names %q, and no --variant does", name)
			}
		}
		return in.showFlag(in.tenant.Config().SetFlag(in.ctx, flag))
	})
	flags := cmd.Flags()
	flags.BoolVar(&off, "off", false, "keep it off for everyone until 'kiln flag on'")
	flags.Float64Var(&percent, "percent", 0, "the share of subjects that it is on for (default 100, or 0 with --allow)")
	flags.StringArrayVar(&flag.Allow, "allow", nil, "a subject that it is on for; may be repeated")
	flags.StringArrayVar(&variants, "variant", nil, "NAME=VALUE, where a value that is not JSON is a string; may be repeated")
	flags.StringToIntVar(&weights, "weight", nil, "NAME=N, a variant's share of the subjects that it is on for")
	flags.StringVar(&flag.OffVariant, "off-variant", "", "what other subjects get (default the first variant)")
	return cmd
}
