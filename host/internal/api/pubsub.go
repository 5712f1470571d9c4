package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/kilnhost/kiln/host/internal/sse"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

func (a *api) pubsubRoutes() {
	type handle = *pubsub.Handle
	of := (*primitives.Tenant).PubSub
	data(a, of, "pubsub/publish", roleData, "Send a message to whoever listens now", action(handle.Publish))
	data(a, of, "pubsub/invalidate", roleData, "Announce that tags or keys have changed", action(handle.Invalidate))
	data(a, of, "pubsub/presign", roleData, "Make a URL at which a browser can subscribe", handle.Presign)

	type input struct {
		OfTenant
		Body pubsub.SubscribeRequest
	}
	subscribe := a.operation(route{id: "pubsub-subscribe", method: http.MethodPost, path: tenantPath + "/pubsub/subscribe",
		role: roleRead, summary: "Receive messages as server-sent events"})
	subscribe.Responses["200"] = &huma.Response{Description: "Each event's data is a message.", Content: map[string]*huma.MediaType{
		"text/event-stream": {Schema: a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[pubsub.Message](), true, "")},
	}}
	huma.Register(a.huma, subscribe, func(ctx context.Context, in *input) (*huma.StreamResponse, error) {
		meterOf(ctx).decoded()
		subscription, err := of(a.Backend.Tenant(in.Tenant)).Subscribe(ctx, in.Body)
		if err != nil {
			return nil, a.failure(subscribe.OperationID, err)
		}
		return &huma.StreamResponse{Body: func(stream huma.Context) {
			sse.Serve(ctx, humaecho.UnwrapV4(stream).Response(), subscription, a.Draining)
		}}, nil
	})
}
