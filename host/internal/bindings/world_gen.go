// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"slices"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// Imports returns every host function that a guest may import.
func Imports() []runtime.Import {
	return slices.Concat(
		logImports(),
		kvImports(),
		queueImports(),
		blobImports(),
		authImports(),
		ratelimitImports(),
		scheduleImports(),
		pubsubImports(),
		configImports(),
		featureFlagsImports(),
		secretsImports(),
		streamsImports(),
		inboxImports(),
		sqlImports(),
		fetchImports(),
		extensionImports(),
		telemetryImports(),
		jobImports(),
		httpImports(),
	)
}

// exports returns every export that the host may call.
func exports() []abi.Export {
	return slices.Concat(
		abi.Allocators(),
		lifecycleExports(),
		httpHandlerExports(),
		jobHandlerExports(),
		messageHandlerExports(),
		streamHandlerExports(),
	)
}
