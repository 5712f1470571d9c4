package config

import (
	"cmp"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Adopt checks a setting from an archive of the tenant from, and returns it as the group would store it. A
// secret is opened by this host's keys or by moreKeys, and sealed again. It is for Kiln's own host, and no
// part of the compatible API.
func (s *Service) Adopt(group driver.SettingGroup, setting driver.Setting, from, moreKeys string) (_ driver.Setting, err error) {
	size := len(setting.Value)
	switch group.Kind {
	case driver.FlagSetting:
		if _, err := decodeFlag(setting); err != nil {
			return setting, fault.New(fault.Invalid, "flag %.80q is malformed: %.200v", setting.Name, err)
		}
	case driver.SecretSetting:
		var more keyring
		if moreKeys != "" {
			more, err = parseKeys("--secret-key-file", moreKeys)
		}
		if err := cmp.Or(err, s.keys.check()); err != nil {
			return setting, err
		}
		value, err := slices.Concat(s.keys, more).open(driver.SealedSecret{Key: driver.Key{Tenant: from, Name: setting.Name}, Value: setting.Value, KeyID: setting.KeyID})
		if err != nil {
			return setting, fault.New(fault.Precondition, "secret %.80q cannot be opened: it needs the exporting host's key %.32s. "+
				"Give that with --secret-key-file, or import --without secrets", setting.Name, setting.KeyID)
		}
		sealed := s.keys.seal(driver.Key{Tenant: group.Tenant, Name: setting.Name}, value)
		size, setting.Value, setting.KeyID = len(value), sealed.Value, sealed.KeyID
	}
	return setting, cmp.Or(checkName(group.Kind, setting.Name), scope.Size("the value", size, s.limits.ValueBytes))
}
