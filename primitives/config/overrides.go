package config

import (
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// readOverrides finds the overrides among variables. The tenant ends at the first double underscore,
// and may be written in capitals with _ for -. The name that follows is taken as it is.
func readOverrides(environment []string) (map[driver.SettingGroup]map[string]string, error) {
	overrides := map[driver.SettingGroup]map[string]string{}
	for prefix, kind := range map[string]driver.SettingKind{"KILN_CONFIG_": driver.ConfigSetting, "KILN_FLAG_": driver.FlagSetting} {
		for _, assignment := range environment {
			variable, value, _ := strings.Cut(assignment, "=")
			rest, ok := strings.CutPrefix(variable, prefix)
			if !ok {
				continue
			}
			tenant, name, _ := strings.Cut(rest, "__")
			group := driver.SettingGroup{Tenant: strings.ToLower(strings.ReplaceAll(tenant, "_", "-")), Kind: kind}
			if tenants.CheckName("tenant", group.Tenant) != nil || checkName(kind, name) != nil {
				return nil, fault.New(fault.Invalid, "the variable %q must name a tenant and, after two underscores, what it overrides, as in %sDEFAULT__name", variable, prefix)
			}
			if overrides[group] == nil {
				overrides[group] = map[string]string{}
			}
			overrides[group][name] = value
		}
	}
	return overrides, nil
}
