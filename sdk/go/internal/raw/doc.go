// Package raw is the contract in wit/ as Go functions and types, with nothing added. The files named
// *_gen.go are generated; the others are what that code stands on.
package raw
