module github.com/kilnhost/kiln/bench

go 1.26.0

require (
	github.com/kilnhost/kiln v0.0.0
	github.com/tetratelabs/wazero v1.12.0
)

require golang.org/x/sys v0.50.0 // indirect

replace github.com/kilnhost/kiln => ../
