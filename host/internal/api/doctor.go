package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Patient is embedded in the input of the doctor's routes.
type Patient struct {
	Patience string `query:"patience" doc:"How long a job, an occurrence or a transaction may wait before that is a finding; 1m unless given." example:"5m"`
}

func (p Patient) request(cursor string) (tenants.DoctorRequest, error) {
	request := tenants.DoctorRequest{Cursor: cursor}
	if p.Patience != "" && request.Patience.UnmarshalText([]byte(p.Patience)) != nil {
		return request, fault.New(fault.Invalid, `patience is %.40q, which is not a duration such as "30s"`, p.Patience)
	}
	return request, nil
}

func (a *api) doctorRoutes() {
	register(a, route{id: "doctor-examine-all", method: http.MethodGet, path: "/v1/doctor", role: roleOperator,
		summary: "Check the store, the other backends and every tenant, and give each finding's fix"},
		func(ctx context.Context, in *struct {
			Patient
			Paged
		}) (tenants.Diagnosis, error) {
			request, err := in.request(in.Cursor)
			if err != nil {
				return tenants.Diagnosis{}, err
			}
			return a.Doctor.Examine(ctx, request)
		})

	register(a, route{id: "doctor-examine", method: http.MethodGet, path: tenantPath + "/doctor", role: roleRead,
		summary: "List what is wrong or stuck in a tenant, and each finding's fix"},
		func(ctx context.Context, in *struct {
			OfTenant
			Patient
		}) (tenants.Diagnosis, error) {
			request, err := in.request("")
			if err != nil {
				return tenants.Diagnosis{}, err
			}
			return a.Doctor.ExamineTenant(ctx, in.Tenant, request)
		})
}
