package bindings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/runtime"
)

// maxHandlers bounds a guest's report, and maxHandlerName each name in it.
const (
	maxHandlers    = 1000
	maxHandlerName = 1024
)

// Handlers is what a guest says that it can handle.
type Handlers struct {
	HTTP bool `json:"http,omitempty"`
	// The lists are sorted.
	Queues  []string `json:"queues,omitempty"`
	Topics  []string `json:"topics,omitempty"`
	Streams []string `json:"streams,omitempty"`
}

// Init is for [runtime.Source.Init]. It checks the guest's exports, has it warm up, and returns its
// [Handlers] as JSON.
func Init(in *runtime.Instance) ([]byte, error) { return InitWith(in, nil) }

// InitWith is [Init] for a guest that takes input, such as an interpreter's program. The same bytes
// must be in [runtime.Source.Input].
func InitWith(in *runtime.Instance, input []byte) ([]byte, error) {
	if err := checkExports(in); err != nil {
		return nil, err
	}
	result, err := callLifecycleInit(in, input)
	if err != nil {
		return nil, err
	}
	if result.Failed {
		return nil, failureOf(result.Err)
	}
	if len(result.Value) > maxHandlers {
		return nil, fmt.Errorf("it reports %d handlers, and the limit is %d", len(result.Value), maxHandlers)
	}
	var handlers Handlers
	for _, handler := range result.Value {
		if err := handlers.add(in, handler); err != nil {
			return nil, err
		}
	}
	for _, names := range []*[]string{&handlers.Queues, &handlers.Topics, &handlers.Streams} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return json.Marshal(handlers)
}

func (h *Handlers) add(in *runtime.Instance, handler lifecycleHandler) error {
	if len(handler.Name) > maxHandlerName {
		return fmt.Errorf("the name of the handler %.64q is over %d bytes", handler.Name, maxHandlerName)
	}
	var export string
	switch handler.Trigger {
	case "http":
		export, h.HTTP = httpHandlerHandleExport, true
	case "job":
		export, h.Queues = jobHandlerHandleExport, append(h.Queues, handler.Name)
	case "message":
		export, h.Topics = messageHandlerHandleExport, append(h.Topics, handler.Name)
	case "stream":
		export, h.Streams = streamHandlerHandleExport, append(h.Streams, handler.Name)
	default:
		return fmt.Errorf("it has a handler for %.64q, which this host does not know; build with the SDK of this host's version", handler.Trigger)
	}
	if !in.HasExport(export) {
		return fmt.Errorf("it reports a handler for %q, so it must export %q", handler.Trigger, export)
	}
	return nil
}

// UsesSDK reports whether a module has the export through which an SDK reports its handlers.
func UsesSDK(program *runtime.Program) bool { return program.HasExport(lifecycleInitExport) }

func checkExports(in *runtime.Instance) error {
	if !in.HasExport(lifecycleInitExport) {
		return fmt.Errorf("it exports neither %q nor _start; build it with a Kiln SDK and register a handler, or build it as a WASI command", lifecycleInitExport)
	}
	for _, want := range exports() {
		params, results, ok := in.ExportType(want.Name)
		if ok && (!slices.Equal(params, want.Params) || !slices.Equal(results, want.Results)) {
			return fmt.Errorf("it exports %q with the signature %s, which must be %s; correct the declaration, or build with the SDK of this host's version",
				want.Name, signature(params, results), signature(want.Params, want.Results))
		}
	}
	return nil
}

func signature(params, results []api.ValueType) string {
	return fmt.Sprintf("(%s) -> (%s)", strings.Join(each(params, api.ValueTypeName), ", "), strings.Join(each(results, api.ValueTypeName), ", "))
}
