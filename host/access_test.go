package host_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/host/internal/api"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

// routeTable has every operation of the API under the least role that may use it.
var routeTable = map[tenants.Role]string{
	tenants.RoleOperator: `
		host-maintain host-advance-clock secret-rotate audit-list-all usage-read-all token-create-operator token-list-operator token-revoke-operator
		tenant-create tenant-list tenant-update tenant-suspend tenant-resume tenant-delete
		doctor-examine-all tenant-export tenant-import host-backup
		stream-bind sql-attach sql-detach outbox-attach outbox-detach`,
	tenants.RoleAdmin: `
		token-create token-list token-revoke audit-list
		flag-set flag-delete secret-set secret-set-many secret-delete
		queue-configure queue-pause queue-resume queue-redrive queue-purge
		stream-create stream-delete stream-delete-group stream-reset stream-pause stream-resume`,
	tenants.RoleDeploy: `plugin-deploy plugin-delete plugin-activate plugin-canary plugin-rollback plugin-call`,
	tenants.RoleData: `
		kv-set kv-compare-and-swap kv-increment kv-expire kv-persist kv-delete
		queue-enqueue queue-enqueue-many queue-dequeue queue-heartbeat queue-heartbeat-many
		queue-ack queue-nack queue-snooze queue-release queue-settle queue-cancel queue-retry
		blob-put blob-upload blob-copy blob-delete blob-presign-download blob-presign-upload blob-complete-upload
		auth-hash-password auth-verify-password auth-create-session auth-validate-session auth-revoke-session auth-revoke-sessions
		auth-create-key auth-verify-key auth-revoke-key auth-create-token auth-consume-token
		ratelimit-check ratelimit-take ratelimit-refund ratelimit-reset
		schedule-set schedule-pause schedule-resume schedule-run schedule-delete
		pubsub-publish pubsub-invalidate pubsub-presign config-set config-set-many config-delete
		stream-append stream-create-group stream-read-group stream-claim stream-touch stream-ack stream-trim
		stream-poll stream-join stream-commit stream-leave inbox-record inbox-forget
		sql-execute sql-execute-returning sql-execute-script outbox-requeue outbox-discard outbox-prune`,
	tenants.RoleRead: `
		host-show host-capabilities token-show tenant-show plugin-list plugin-versions logs-read usage-read activity-read
		kv-get kv-get-many kv-exists kv-scan queue-status queue-wait queue-list queue-stats queue-queues
		blob-head blob-get blob-list blob-download auth-list-keys ratelimit-peek
		schedule-status schedule-list schedule-diagnostics schedule-preview pubsub-subscribe
		config-get config-get-many config-list flag-evaluate flag-evaluate-all flag-get flag-list ofrep-evaluate ofrep-evaluate-all secret-list
		stream-list stream-depth stream-read stream-lag stream-pending inbox-seen
		doctor-examine
		sql-describe sql-query outbox-status outbox-sources`,
}

// openRoutes need no token.
var openRoutes = []string{"/", "/console", "/console/*", "/healthz", "/readyz", "/metrics", "/openapi.json", "/openapi.yaml", "/openapi-3.0.json", "/openapi-3.0.yaml"}

// mayUse says which of a tenant's roles may use the routes of each role.
var mayUse = map[tenants.Role][]tenants.Role{
	tenants.RoleAdmin:  {tenants.RoleAdmin},
	tenants.RoleDeploy: {tenants.RoleAdmin, tenants.RoleDeploy},
	tenants.RoleData:   {tenants.RoleAdmin, tenants.RoleData},
	tenants.RoleRead:   {tenants.RoleAdmin, tenants.RoleDeploy, tenants.RoleData, tenants.RoleRead},
}

type operation struct {
	ID           string       `json:"operationId"`
	Role         tenants.Role `json:"x-role"`
	Summary      string
	Description  string
	RequestBody  documentedBody
	Responses    map[string]documentedBody
	method, path string
}

type documentedBody struct {
	Content map[string]struct{ Example any }
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// operations returns what the OpenAPI document has, and fails if the router has more.
func operations(t *testing.T, h *Host) (all []operation) {
	var document struct {
		Paths map[string]map[string]operation
	}
	if err := json.Unmarshal([]byte(Get(t, h.AdminURL+"/openapi.json").Body), &document); err != nil {
		t.Fatal(err)
	}
	documented := map[string]bool{}
	for path, methods := range document.Paths {
		for method, o := range methods {
			o.method, o.path = strings.ToUpper(method), path
			all, documented[o.method+" "+pathParameter.ReplaceAllString(path, ":$1")] = append(all, o), true
		}
	}
	backend := Must(primitives.Open(t.Context(), primitives.Config{Store: "memory:"}))
	defer backend.Close()
	for _, r := range api.New(api.Config{Backend: backend}).(*echo.Echo).Routes() {
		if !documented[r.Method+" "+r.Path] && !slices.Contains(openRoutes, r.Path) {
			t.Errorf("%s %s has no role; register it through Huma, or add it to openRoutes", r.Method, r.Path)
		}
	}
	return all
}

func TestEveryRouteAcrossTenantsAndRoles(t *testing.T) {
	h := Start(t, host.Config{})
	own, other, suspended := h.NewTenant(t), h.NewTenant(t), h.NewTenant(t)
	secrets := map[tenants.Role]string{}
	for _, role := range mayUse[tenants.RoleRead] {
		secrets[role] = own.NewToken(role).Secret
	}
	revoked, ofSuspended := own.NewToken(tenants.RoleAdmin), suspended.NewToken(tenants.RoleAdmin).Secret
	Must(own.Tokens().Revoke(t.Context(), revoked.ID))
	Must(h.SuspendTenant(t.Context(), suspended.Name))
	operator := Must(h.OperatorTokens().Create(t.Context(), tenants.TokenRequest{Name: "second", Role: tenants.RoleOperator})).Secret
	renamed := strings.Replace(secrets[tenants.RoleAdmin], "_"+own.Name+"_", "_"+other.Name+"_", 1)
	promoted := strings.Replace(secrets[tenants.RoleAdmin], "_"+own.Name+"_", "_", 1)

	roles := map[string]tenants.Role{}
	for role, ids := range routeTable {
		for id := range strings.FieldsSeq(ids) {
			roles[id] = role
		}
	}
	for _, o := range operations(t, h) {
		role := roles[o.ID]
		delete(roles, o.ID)
		t.Run(o.ID, func(t *testing.T) {
			if o.Role != role || o.Summary == "" {
				t.Fatalf("it has the role %q and the summary %q, and routeTable says %q", o.Role, o.Summary, role)
			}
			try := func(authorization, tenant string) Response {
				path := pathParameter.ReplaceAllString(strings.Replace(o.path, "{tenant}", tenant, 1), "1")
				return Do(t, o.method, h.AdminURL+path, "{}", "Authorization", authorization, "Content-Type", "application/json")
			}
			admitted := func(who string, got Response) {
				t.Helper()
				if got.Status == http.StatusUnauthorized || got.Status == http.StatusForbidden || got.Status == http.StatusInternalServerError {
					t.Errorf("%s got %d %s", who, got.Status, got.Body)
				}
			}
			for _, wrong := range []string{"", "Bearer ", "Bearer " + Token + "x", "Basic " + Token, "Bearer " + revoked.Secret, "Bearer " + renamed, "Bearer " + promoted} {
				expect(t, try(wrong, other.Name), 401, "missing, wrong, expired or revoked")
			}
			expect(t, try("Bearer "+ofSuspended, suspended.Name), 403, "is suspended")
			admitted("an operator", try("Bearer "+operator, h.NewTenant(t).Name))
			for has, secret := range secrets {
				if got := try("Bearer "+secret, own.Name); slices.Contains(mayUse[role], has) {
					admitted(string(has), got)
				} else {
					expect(t, got, 403, "needs a token with the role "+string(role))
				}
				if !strings.Contains(o.path, "{tenant}") {
					continue
				}
				refusal := try("Bearer "+secret, other.Name)
				expect(t, refusal, 403, "and no other")
				for _, name := range []string{"nobody", suspended.Name, "No_Name", "%00"} {
					expect(t, try("Bearer "+secret, name), refusal.Status, refusal.Body)
				}
			}
		})
	}
	for id := range roles {
		t.Errorf("routeTable has %s, and the API does not", id)
	}
}

func TestWhatOneTenantWasGivenIsNoUseToAnother(t *testing.T) {
	ctx, h := t.Context(), Start(t, host.Config{})
	owner, stranger := h.NewTenant(t), h.NewTenant(t)
	for _, tenant := range []*Tenant{owner, stranger} {
		tenant.Enqueue(job("", tenant.Name))
		putBlob(t, tenant, "file", "", "of "+tenant.Name)
		for range 101 {
			tenant.NewToken(tenants.RoleRead)
		}
		for _, key := range []string{"a", "b"} {
			Must(tenant.KV().Set(ctx, kv.SetRequest{Key: key}))
		}
	}
	refused := func(what string, code fault.Code, err error) {
		t.Helper()
		if !errors.Is(err, code) {
			t.Errorf("%s: %v", what, err)
		}
	}

	ack := queue.AckRequest{Receipt: Must(owner.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "work"})).Jobs[0].Receipt}
	stolen, guessed := stranger.Queue().Ack(ctx, ack), stranger.Queue().Ack(ctx, queue.AckRequest{Receipt: strings.Repeat("7", len(ack.Receipt))})
	if refused("a receipt", fault.Precondition, stolen); stolen.Error() != guessed.Error() {
		t.Errorf("another's receipt gets %q, and a guess %q", stolen, guessed)
	}
	if err := owner.Queue().Ack(ctx, ack); err != nil {
		t.Errorf("the owner lost its lease: %v", err)
	}

	tokens := Must(owner.Tokens().List(ctx, ""))
	_, err := stranger.KV().Scan(ctx, kv.ScanRequest{Cursor: Must(owner.KV().Scan(ctx, kv.ScanRequest{Limit: 1})).Cursor})
	refused("a cursor of keys", fault.Invalid, err)
	_, err = stranger.Tokens().List(ctx, tokens.Cursor)
	refused("a cursor of tokens", fault.Invalid, err)
	_, err = stranger.Audit(ctx, Must(owner.Audit(ctx, "")).Cursor)
	refused("a cursor of the audit log", fault.Invalid, err)
	_, err = stranger.Tokens().Revoke(ctx, tokens.Tokens[0].ID)
	refused("a token's id", fault.NotFound, err)

	// The two URLs differ in their tenant, so this gives one's claims the other's signature.
	splice := func(claims, signature string) string {
		return claims[:strings.LastIndex(claims, ".")] + signature[strings.LastIndex(signature, "."):]
	}
	events := func(tenant *Tenant) string {
		return Must(tenant.PubSub().Presign(ctx, pubsub.PresignRequest{Topics: []string{"news"}})).URL
	}
	expect(t, Get(t, downloadURL(t, stranger, "file")), 200, "of "+stranger.Name)
	expect(t, Get(t, splice(downloadURL(t, owner, "file"), downloadURL(t, stranger, "file"))), 403, "signature is wrong")
	expect(t, Get(t, splice(events(owner), events(stranger))), 403, "signature is wrong")
}
