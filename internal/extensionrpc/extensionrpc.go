// Package extensionrpc is the protocol between a host and a native extension: one gRPC method, over
// go-plugin. Its messages are google.protobuf.BytesValue, so no language needs generated code.
package extensionrpc

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	service, method = "kiln.extension.v1.Extension", "Call"
	// The request's metadata says who calls what. A failure that a tenant may see has a code in its trailer.
	tenantKey, pluginKey, operationKey = "kiln-tenant", "kiln-plugin", "kiln-operation"
	codeKey, retryKey                  = "kiln-code", "kiln-retry-after"

	// MaxPayload bounds a payload and an answer, and MaxMessage the message that holds one.
	MaxPayload = 4 << 20
	MaxMessage = MaxPayload + 16
	// Name is the extension's in go-plugin's set.
	Name = "extension"
)

// Handshake tells an extension that a host has started it. It is no secret.
var Handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "KILN_EXTENSION", MagicCookieValue: "kiln.extension.v1"}

// Call is one request.
type Call struct {
	Tenant, Plugin, Operation string
	Payload                   []byte
}

// Plugin is both ends of the protocol, as go-plugin wants them. The host's end has no Answer.
type Plugin struct {
	plugin.NetRPCUnsupportedPlugin
	Answer func(context.Context, Call) ([]byte, error)
}

// GRPCServer implements [plugin.GRPCPlugin].
func (p *Plugin) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: service, HandlerType: (*any)(nil), Methods: []grpc.MethodDesc{{MethodName: method, Handler: p.serve}},
	}, p)
	return nil
}

func (p *Plugin) serve(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
	var payload wrapperspb.BytesValue
	if err := decode(&payload); err != nil {
		return nil, err
	}
	value := func(key string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, key), "") }
	answer, err := p.Answer(ctx, Call{value(tenantKey), value(pluginKey), value(operationKey), payload.Value})
	if err == nil && len(answer) > MaxPayload {
		err = fault.New(fault.Limit, "the operation's answer is %d bytes; the limit is %d", len(answer), MaxPayload)
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		_ = grpc.SetTrailer(ctx, metadata.Pairs(codeKey, string(known.Code), retryKey, known.RetryAfter.String()))
		return nil, status.Error(codes.Unknown, known.Message)
	} else if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return wrapperspb.Bytes(answer), nil
}

// Client is the host's end of one process.
type Client struct {
	Conn *grpc.ClientConn
	// Exited is closed when the process has ended.
	Exited <-chan struct{}
}

// GRPCClient implements [plugin.GRPCPlugin].
func (*Plugin) GRPCClient(process context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return &Client{Conn: conn, Exited: process.Done()}, nil
}

// Call sends a request. The message of its error is safe to show a tenant.
func (c *Client) Call(ctx context.Context, call Call) ([]byte, error) {
	var (
		answer  wrapperspb.BytesValue
		trailer metadata.MD
		reached peer.Peer
	)
	ctx = metadata.NewOutgoingContext(ctx, metadata.Pairs(tenantKey, call.Tenant, pluginKey, call.Plugin, operationKey, call.Operation))
	err := c.Conn.Invoke(ctx, "/"+service+"/"+method, wrapperspb.Bytes(call.Payload), &answer,
		grpc.Trailer(&trailer), grpc.Peer(&reached), grpc.MaxCallRecvMsgSize(MaxMessage))
	switch code := status.Code(err); {
	case err == nil:
		return answer.Value, nil
	case len(trailer[codeKey]) > 0:
		failure := fault.New(fault.Code(trailer[codeKey][0]), "%.4096s", strings.ToValidUTF8(status.Convert(err).Message(), "\uFFFD"))
		failure.RetryAfter, _ = time.ParseDuration(strings.Join(trailer[retryKey], ""))
		return nil, failure
	case reached.Addr == nil:
		return nil, fault.Wrap(fault.Unavailable, err, "the extension could not be reached; try again")
	case code == codes.DeadlineExceeded || ctx.Err() != nil:
		return nil, fault.New(fault.Uncertain, "the operation did not finish in time, and may or may not have taken effect")
	case code == codes.Unavailable || code == codes.Canceled:
		return nil, fault.Wrap(fault.Uncertain, err, "the extension stopped during the operation, which may or may not have taken effect")
	}
	return nil, fault.Wrap(fault.Internal, err, "the extension failed; the host's log has the details")
}
