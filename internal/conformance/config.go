package conformance

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Config checks the promises of package config.
func Config(t *testing.T, store Store) { store.run(t, configEntries(), configFlags(), configSecrets()) }

func (t *trial) setConfig(host int, key, value string) {
	check(t.on(host).Config().Set(t.ctx, config.SetRequest{Key: key, Value: []byte(value)}))
}

func (t *trial) configured(host int, key string) string {
	return string(must(t.on(host).Config().Get(t.ctx, key)).Value)
}

// until waits for what another host will learn.
func (t *trial) until(holds func() bool) {
	for !holds() {
		check(t.ctx.Err())
		time.Sleep(time.Millisecond)
	}
}

// trusting moves the case to hosts that believe their caches for an hour.
func (t *trial) trusting(options config.Options) {
	t.hosts = t.store.open(t.T, primitives.Config{Config: options, Limits: primitives.Limits{Config: config.Limits{CacheTTL: time.Hour}}})
	t.listening()
}

func (t *trial) settings(kind driver.SettingKind) driver.SettingGroup {
	return driver.SettingGroup{Tenant: t.tenant, Kind: kind}
}

func configEntries() map[string]func(*trial) {
	return map[string]func(*trial){
		"a write shows at once on its host, and is announced to the others": func(t *trial) {
			t.trusting(config.Options{})
			for _, value := range []string{"one", "\x00\xff", "two"} {
				t.configured(1, "a key")
				t.setConfig(0, "a key", value)
				equal(t, "on its host", t.configured(0, "a key"), value)
				t.until(func() bool { return t.configured(1, "a key") == value })
			}
			equal(t, "deleted", must(t.on(0).Config().Delete(t.ctx, "a key")).Deleted, true)
			t.until(func() bool { return !must(t.on(1).Config().Get(t.ctx, "a key")).Found })
			equal(t, "deleted again", must(t.on(0).Config().Delete(t.ctx, "a key")).Deleted, false)
		},
		"reads are cached, and the TTL covers a missed announcement": func(t *trial) {
			unannounced := func() {
				t.setConfig(1, "k", "old")
				t.configured(1, "k")
				check(t.hosts[0].Store().PutSettings(t.ctx, t.settings(driver.ConfigSetting), []driver.Setting{{Name: "k", Value: []byte("new")}}, 1))
			}
			t.trusting(config.Options{})
			unannounced()
			equal(t, "within the TTL", t.configured(1, "k"), "old")
			t.alone(primitives.Limits{Config: config.Limits{CacheTTL: moment.Std()}})
			unannounced()
			t.outlast(2 * moment)
			equal(t, "after it", t.configured(1, "k"), "new")
		},
		"a read that races a write leaves nothing old in the cache": func(t *trial) {
			t.trusting(config.Options{})
			for round := range 30 {
				t.race(6, func(racer int) bool {
					if t.configured(0, "k"); racer < 2 {
						t.setConfig(0, "k", fmt.Sprint(round, racer))
					}
					return t.configured(0, "k") != ""
				})
				equal(t, "cached", t.configured(0, "k"), string(must(t.on(0).Config().List(t.ctx, config.ListRequest{})).Entries[0].Value))
			}
		},
		"keys mean only themselves, and belong to one tenant and kind": func(t *trial) {
			for _, name := range awkwardNames() {
				t.setConfig(0, name, name)
			}
			t.setConfig(0, "b", "")
			equal(t, "keys", t.configKeys("", 4), awkwardNames())
			equal(t, "with a prefix", t.configKeys("a", 2), []string{"a", "a%", "a/b", "a_", "ab", "a\U0010FFFF"})
			entries := must(t.on(1).Config().GetMany(t.ctx, []string{"b", "none", "%", "%"})).Entries
			equal(t, "entries", []any{entries[0].Found, entries[0].Value, entries[1], entries[3].Value},
				[]any{true, wire.Bytes{}, config.Entry{Key: "none"}, wire.Bytes("%")})
			equal(t, "a stranger", must(t.stranger().Config().Get(t.ctx, "a")).Found, false)
			t.refused(failure(t.on(0).Config().Flag(t.ctx, "a")), fault.NotFound, "no flag")
		},
		"the environment overrides one tenant's keys and flags": func(t *trial) {
			t.tenant = "acme-eu"
			t.trusting(config.Options{Environment: []string{
				"PATH=/bin", "KILN_CONFIG_ACME_EU__b=x=y", "KILN_CONFIG_ACME_EU__c__d=", "KILN_FLAG_ACME_EU__beta=on", "KILN_FLAG_acme-eu__colour=red",
			}})
			for _, key := range []string{"a", "b", "e"} {
				t.setConfig(0, key, "stored")
			}
			equal(t, "entry", must(t.on(1).Config().Get(t.ctx, "b")), config.Entry{Key: "b", Found: true, Value: []byte("x=y"), Overridden: true})
			equal(t, "keys", t.configKeys("", 1), []string{"a", "b", "c__d", "e"})
			equal(t, "a stranger", must(t.stranger().Config().Get(t.ctx, "b")).Found, false)
			must(t.on(0).Config().SetFlag(t.ctx, config.Flag{Name: "colour", Variants: colours(0, 0, 0)}))
			equal(t, "flags", must(t.on(1).Config().EvaluateAll(t.ctx, config.EvaluateAllRequest{})).Evaluations, []config.Evaluation{
				{Name: "beta", On: true, Variant: "on", Value: []byte("true"), Reason: config.ReasonOverride},
				{Name: "colour", On: true, Variant: "red", Value: []byte(`"#f00"`), Reason: config.ReasonOverride},
			})
			t.refused(failure(primitives.Open(t.ctx, primitives.Config{Store: "memory:", Config: config.Options{Environment: []string{"KILN_CONFIG_URL=x"}}})),
				fault.Invalid, "KILN_CONFIG_URL")
		},
		"a batch past a limit stores nothing": func(t *trial) {
			t.alone(primitives.Limits{Config: config.Limits{Entries: 2}})
			settings := t.on(0).Config()
			t.refused(settings.SetMany(t.ctx, []config.SetRequest{{Key: "a"}, {Key: "b"}, {Key: "c"}}), fault.Limit, "the limit is 2")
			t.refused(settings.SetMany(t.ctx, []config.SetRequest{{Key: "a"}, {Key: "a"}}), fault.Invalid, "twice")
			t.refused(settings.SetMany(t.ctx, []config.SetRequest{{Key: "a"}, {Key: "b", Value: make([]byte, 64<<10+1)}}), fault.Limit, "65536")
			t.refused(settings.Set(t.ctx, config.SetRequest{Key: strings.Repeat("x", 257)}), fault.Limit, "key is 257 bytes; the limit is 256")
			t.refused(failure(settings.Get(t.ctx, "")), fault.Invalid, "key is empty")
			t.refused(failure(settings.GetMany(t.ctx, make([]string, 257))), fault.Limit, "the number of keys")
			equal(t, "keys", t.configKeys("", 0), nil)
			check(settings.SetMany(t.ctx, []config.SetRequest{{Key: "a"}, {Key: "b"}}))
			t.setConfig(1, "a", "a full tenant can still replace")
		},
	}
}

func (t *trial) configKeys(prefix string, limit int) (keys []string) {
	for request, more := (config.ListRequest{Prefix: prefix, Limit: limit}), true; more; more = request.Cursor != "" {
		page := must(t.on(1).Config().List(t.ctx, request))
		for _, entry := range page.Entries {
			keys = append(keys, entry.Key)
		}
		request.Cursor = page.Cursor
	}
	return keys
}

func colours(grey, red, blue int) []config.Variant {
	return []config.Variant{
		{Name: "grey", Value: []byte(`"#888"`), Weight: grey}, {Name: "red", Value: []byte(`"#f00"`), Weight: red}, {Name: "blue", Value: []byte(`"#00f"`), Weight: blue},
	}
}

func (t *trial) evaluate(host int, name, subject string) config.Evaluation {
	return must(t.on(host).Config().Evaluate(t.ctx, config.EvaluateRequest{Name: name, Subject: subject}))
}

func configFlags() map[string]func(*trial) {
	return map[string]func(*trial){
		"each answer has its reason": func(t *trial) {
			equal(t, "no flag", t.evaluate(0, "f", "ann"), config.Evaluation{Name: "f", Reason: config.ReasonMissing})
			for _, c := range []struct {
				flag          config.Flag
				subject, want string
			}{
				{config.Flag{Enabled: true}, "", "true on true static"},
				{config.Flag{Allow: []string{"ann"}}, "ann", "false off false disabled"},
				{config.Flag{Enabled: true, Allow: []string{"zoe", "ann"}}, "ann", "true on true allowed"},
				{config.Flag{Enabled: true, Allow: []string{"ann"}}, "Ann", "false off false excluded"},
				{config.Flag{Enabled: true, Percent: new(50.0)}, "", "false off false no-subject"},
				{config.Flag{Enabled: true, Percent: new(99.9999)}, "ann", "true on true split"},
				{config.Flag{Enabled: true, Percent: new(0.0001)}, "ann", "false off false split"},
				{config.Flag{Variants: colours(0, 0, 0), OffVariant: "blue"}, "ann", `false blue "#00f" disabled`},
				{config.Flag{Enabled: true, Variants: colours(0, 5, 0)}, "", `true red "#f00" static`},
			} {
				c.flag.Name = "f"
				equal(t, "stored", must(t.on(0).Config().SetFlag(t.ctx, c.flag)), must(t.on(1).Config().Flag(t.ctx, "f")))
				e := t.evaluate(0, "f", c.subject)
				equal(t, "answer", fmt.Sprintf("%v %s %s %s", e.On, e.Variant, e.Value, e.Reason), c.want)
			}
			must(t.on(0).Config().DeleteFlag(t.ctx, "f"))
			equal(t, "deleted", t.evaluate(0, "f", "ann").Reason, config.ReasonMissing)
		},
		"raising a percentage only adds subjects, alike on every host": func(t *trial) {
			const subjects = 2000
			t.trusting(config.Options{})
			had, red := map[string]string{}, 0
			for _, percent := range []float64{10, 10.5, 60, 100} {
				must(t.on(0).Config().SetFlag(t.ctx, config.Flag{Name: "f", Enabled: true, Percent: &percent, Variants: colours(0, 3, 1)}))
				for i := range subjects {
					subject := fmt.Sprint("user-", i)
					e := t.evaluate(0, "f", subject)
					t.until(func() bool { return t.evaluate(1, "f", subject).Variant == e.Variant })
					if before, was := had[subject]; was {
						equal(t, subject, e.Variant, before)
					} else if e.On {
						if had[subject] = e.Variant; e.Variant == "red" {
							red++
						}
					}
				}
				if share := 100 * float64(len(had)) / subjects; math.Abs(share-percent) > 3 {
					t.Errorf("at %v%%, %v%% are in", percent, share)
				}
			}
			equal(t, "red, which no release may change", red, 1495)
		},
		"a flag that makes no sense is refused": func(t *trial) {
			pair := func(a, b string) []config.Variant {
				return []config.Variant{{Name: "a", Value: []byte(a)}, {Name: "b", Value: []byte(b)}}
			}
			for words, flag := range map[string]config.Flag{
				"0 to 100": {Percent: new(101.0)}, "percent is NaN": {Percent: new(math.NaN())}, "at least two": {Variants: colours(0, 0, 0)[:1]},
				"one type": {Variants: pair("1", `"1"`)}, "must be JSON": {Variants: pair("{", "{}")}, "a number or an object": {Variants: pair("null", "null")},
				"twice": {Variants: append(colours(0, 0, 0), colours(0, 0, 0)...)}, "off_variant": {OffVariant: "none"},
				"negative": {Variants: colours(0, -1, 1)}, "allow is empty": {Allow: []string{""}},
			} {
				flag.Name = "f"
				t.refused(failure(t.on(0).Config().SetFlag(t.ctx, flag)), fault.Invalid, words)
			}
			t.refused(failure(t.on(0).Config().SetFlag(t.ctx, config.Flag{Name: "f", Allow: make([]string, 30_000)})), fault.Limit, "65536")
			equal(t, "flags", must(t.on(0).Config().Flags(t.ctx, config.ListRequest{})).Flags, []config.Flag{})
		},
	}
}

func configSecrets() map[string]func(*trial) {
	value := []byte("correct horse\x00\xff")
	return map[string]func(*trial){
		"a secret is sealed in the store, and opens only in its own row": func(t *trial) {
			t.trusting(config.Options{SecretKeys: config.NewSecretKey()})
			check(t.on(0).Config().SetSecrets(t.ctx, []config.SetSecretRequest{{Name: "s", Value: value}, {Name: "empty"}}))
			equal(t, "secret", must(t.on(1).Config().Secret(t.ctx, "s")), config.Secret{Found: true, Value: value})
			equal(t, "empty", must(t.on(1).Config().Secret(t.ctx, "empty")), config.Secret{Found: true, Value: []byte{}})
			equal(t, "as config", must(t.on(1).Config().Get(t.ctx, "s")).Found, false)
			store := t.hosts[0].Store()
			stored := must(store.ReadSettings(t.ctx, t.settings(driver.SecretSetting), []string{"s"}))
			equal(t, "in the clear", bytes.Contains(stored[0].Value, value[:7]), false)
			check(store.PutSettings(t.ctx, driver.SettingGroup{Tenant: t.stranger().Name(), Kind: driver.SecretSetting}, stored, 1))
			t.refused(failure(t.stranger().Config().Secret(t.ctx, "s")), fault.Precondition, "altered")
			must(t.on(0).Config().DeleteSecret(t.ctx, "s"))
			t.until(func() bool { return !must(t.on(1).Config().Secret(t.ctx, "s")).Found })
		},
		"after a rotation the old key can go": func(t *trial) {
			url := t.store.NewURL(t.T)
			if url == "memory:" {
				t.Skip("a memory store does not outlive its keys")
			}
			restart := func(keys string) *config.Handle {
				if t.hosts[1] == nil {
					check(t.hosts[0].Close())
				}
				backend := must(primitives.Open(t.ctx, primitives.Config{Store: url, Config: config.Options{SecretKeys: keys}}))
				t.Cleanup(func() { check(backend.Close()) })
				t.hosts = [2]*primitives.Backend{backend}
				return t.on(0).Config()
			}
			lost, old, fresh := config.NewSecretKey(), config.NewSecretKey(), config.NewSecretKey()
			check(restart(lost).SetSecret(t.ctx, config.SetSecretRequest{Name: "lost", Value: value}))
			var many []config.SetSecretRequest
			for i := range 120 {
				many = append(many, config.SetSecretRequest{Name: fmt.Sprint(i), Value: value})
			}
			check(restart(old).SetSecrets(t.ctx, many))
			check(t.stranger().Config().SetSecret(t.ctx, many[0]))
			t.refused(failure(restart(fresh).Secret(t.ctx, "0")), fault.NotConfigured, "which this host lacks")
			equal(t, "with both", must(restart(fresh+", "+old).Secret(t.ctx, "0")).Value, value)
			rotation := must(t.hosts[0].Services().Config.RotateSecrets(t.ctx))
			equal(t, "rotation", []int{rotation.Resealed, rotation.Unreadable}, []int{121, 1})
			equal(t, "with the new", must(restart(fresh).Secret(t.ctx, "119")).Value, value)
			equal(t, "another tenant's", must(t.stranger().Config().Secret(t.ctx, "0")).Value, value)
			equal(t, "key", must(t.on(0).Config().Secrets(t.ctx, config.ListRequest{Limit: 1})).Secrets[0].KeyID, rotation.KeyID)
		},
		"an embedded store makes its own key, and a shared one asks for it": func(t *trial) {
			err := t.on(0).Config().SetSecret(t.ctx, config.SetSecretRequest{Name: "s", Value: value})
			if t.store.Shared {
				t.refused(err, fault.NotConfigured, "KILN_SECRET_KEY")
				return
			}
			check(err)
			equal(t, "secret", must(t.on(0).Config().Secret(t.ctx, "s")).Value, value)
		},
	}
}
