// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings
