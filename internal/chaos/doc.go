// Package chaos tries Kiln's promises against real hosts under load and faults. It has only tests, which
// docs/reliability.md describes.
package chaos
