package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/control"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// admits reports whether a host takes a secret.
func admits(t *testing.T, h *Host, secret string) bool {
	t.Helper()
	_, err := h.With(secret).Token(t.Context())
	if err != nil && !errors.Is(err, fault.Denied) {
		t.Fatal(err)
	}
	return err == nil
}

func TestTokensEndWhenTheyExpireOrAreRevoked(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		tenant := h.NewTenant(t)
		brief := Must(tenant.Tokens().Create(ctx, tenants.TokenRequest{Name: "brief", Role: tenants.RoleRead, TTL: wire.Duration(300 * time.Millisecond)}))
		lasting := Must(tenant.Tokens().Create(ctx, tenants.TokenRequest{Name: "lasting", Role: tenants.RoleRead, TTL: wire.Duration(time.Hour)}))
		if lasting.ExpiresAt.Sub(lasting.CreatedAt) != time.Hour || lasting.CreatedBy != tenants.EnvironmentToken || !admits(t, h, lasting.Secret) {
			t.Errorf("got %+v", lasting)
		}
		admits(t, h, brief.Secret) // The host now remembers it.
		time.Sleep(time.Until(brief.ExpiresAt) + time.Millisecond)
		if admits(t, h, brief.Secret) {
			t.Error("a token works after it has expired")
		}
		if listed := Must(tenant.Tokens().List(ctx, "")).Tokens; len(listed) != 1 || listed[0].ID != lasting.ID {
			t.Errorf("got %+v", listed)
		}
		if Must(tenant.Tokens().Revoke(ctx, lasting.ID)); admits(t, h, lasting.Secret) {
			t.Error("a token works after it was revoked")
		}
	})
}

func TestRevocationReachesEveryHostAndEndsSubscriptions(t *testing.T) {
	for _, listen := range []string{"", "off"} {
		ctx, config := t.Context(), on(testenv.Postgres(t))
		config.Backend.ListenURL = listen
		here, there := Start(t, config), Start(t, config)
		tenant := here.NewTenant(t)
		token := tenant.NewToken(tenants.RoleRead)
		heard := 0
		for _, err := range there.With(token.Secret).Tenant(tenant.Name).PubSub().Subscribe(ctx, pubsub.SubscribeRequest{Topics: []string{"news"}}) {
			if errors.Is(err, fault.Denied) {
				break
			}
			if heard++; heard == 1 {
				Must(tenant.Tokens().Revoke(ctx, token.ID))
			}
		}
		if heard == 0 || admits(t, there, token.Secret) {
			t.Errorf("the other host sent %d messages, or still takes the token", heard)
		}
	}
}

func TestAnOutageIsNotAWrongToken(t *testing.T) {
	ctx, server := t.Context(), testenv.NewPostgres(t)
	h := Start(t, on(server.URL()))
	tenant := h.NewTenant(t)
	used, unused := tenant.NewToken(tenants.RoleRead).Secret, tenant.NewToken(tenants.RoleRead).Secret
	admits(t, h, used)
	server.Stop()
	for _, secret := range []string{used, unused} {
		Eventually(t, "the outage to be reported", func() bool {
			_, err := h.With(secret).Token(ctx)
			if err != nil && !errors.Is(err, fault.Unavailable) {
				t.Fatal(err)
			}
			return err != nil
		})
	}
	if !admits(t, h, Token) || admits(t, h, "guess") {
		t.Error("the host's own token, and what is no token, must need no store")
	}
	server.Start()
	Eventually(t, "the token to work again", func() bool {
		_, err := h.With(used).Token(ctx)
		return err == nil
	})
}

func TestAuditLogHasNamesAndNoValues(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		ctx, settings := t.Context(), on(store)
		settings.Backend.Config.SecretKeys = config.NewSecretKey()
		h := Start(t, settings)
		tenant, other := h.NewTenant(t), h.NewTenant(t)
		token := tenant.NewToken(tenants.RoleAdmin)
		admin := h.With(token.Secret).Tenant(tenant.Name)

		Must(h.UpdateTenant(ctx, tenant.Name, tenants.Patch{"quota": map[string]any{"plugins": 7}}))
		Must(admin.KV().Set(ctx, kv.SetRequest{Key: "data"}))
		if err := admin.Config().SetSecrets(ctx, []config.SetSecretRequest{{Name: "A", Value: []byte("hunter2")}, {Name: "B", Value: []byte("hunter2")}}); err != nil {
			t.Fatal(err)
		}
		_ = admin.DeletePlugin(ctx, "absent")
		expect(t, Do(t, http.MethodPost, h.AdminURL+"/v1/tenants/"+tenant.Name+"/secret/set", `{"hunter2":1}`, "Authorization", "Bearer "+token.Secret), 400, "invalid")
		_, _ = h.With(token.Secret).Tenant(other.Name).KV().Get(ctx, "data")

		var got []string
		for _, e := range Must(admin.Audit(ctx, "")).Entries {
			if got = append(got, fmt.Sprint(e.TokenName, " ", e.Operation, " ", e.Target, " ", e.Outcome)); time.Since(e.At).Abs() > time.Hour || e.Tenant != tenant.Name {
				t.Errorf("got %+v", e)
			}
		}
		want := `admin kv-get map[tenant:` + other.Name + `] denied
admin secret-set map[] invalid
admin plugin-delete map[plugin:absent] not-found
admin secret-set-many map[name:A,B] ok
KILN_ADMIN_TOKEN tenant-update map[settings:quota.plugins] ok
KILN_ADMIN_TOKEN token-create map[id:` + token.ID + ` name:admin role:admin] ok
KILN_ADMIN_TOKEN tenant-create map[] ok`
		if strings.Join(got, "\n") != want {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
		}
		if theirs := Must(other.Audit(ctx, "")).Entries; len(theirs) != 1 {
			t.Errorf("the other tenant sees %+v", theirs)
		}

		for range 100 {
			_ = admin.Queue().Pause(ctx, "work")
		}
		first := Must(h.Audit(ctx, "", ""))
		second := Must(h.Audit(ctx, "", first.Cursor))
		text := string(Must(json.Marshal(second)))
		if len(first.Entries) != 100 || len(second.Entries) != 8 || second.Cursor != "" || strings.Contains(text, "hunter2") || strings.Contains(text, token.Secret) {
			t.Errorf("%d entries, and then %s", len(first.Entries), text)
		}
	})
}

func TestNoTokenCanFloodTheAuditLog(t *testing.T) {
	ctx, h := t.Context(), Start(t, host.Config{})
	tenant := h.NewTenant(t)
	deployer, admin := h.With(tenant.NewToken(tenants.RoleDeploy).Secret).Tenant(tenant.Name), h.With(tenant.NewToken(tenants.RoleAdmin).Secret).Tenant(tenant.Name)
	for range 300 {
		_ = deployer.Queue().Pause(ctx, "work")
	}
	first := Must(admin.Audit(ctx, ""))
	if second := Must(admin.Audit(ctx, first.Cursor)); second.Cursor != "" {
		t.Error("over 200 of 300 refusals were recorded")
	}
	for made := 0; !errors.Is(deployer.DeletePlugin(ctx, "absent"), fault.Throttled); made++ {
		if made > 5000 {
			t.Fatal("changes are not throttled")
		}
	}
	if err := admin.Queue().Pause(ctx, "work"); err != nil {
		t.Errorf("a lower role held the admin up: %v", err)
	}
}

func TestOldAuditEntriesAndExpiredTokensAreReclaimed(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		ctx, backend := t.Context(), Must(primitives.Open(t.Context(), primitives.Config{Store: url}))
		defer backend.Close()
		store := backend.Store()
		plane := control.New(store.(control.Store))
		for _, ttl := range []time.Duration{0, time.Hour, time.Millisecond} {
			Must(plane.CreateToken(ctx, "default", "", tenants.TokenRequest{Name: "n", Role: tenants.RoleRead, TTL: wire.Duration(ttl)}))
		}
		if err := plane.Record(ctx, &control.StoredAudit{}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Millisecond)
		swept := 0
		for _, sweep := range plane.AccessSweeps() {
			swept += Must(sweep.Run(ctx, 10))
		}
		if old := Must(store.(control.AuditStore).SweepAudit(ctx, time.Millisecond, 10)); swept != 1 || old != 1 {
			t.Errorf("swept %d, and %d old entries", swept, old)
		}
	})
}
