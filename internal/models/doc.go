// Package models holds the primitives against simple models of their promises. It has only tests, which
// docs/reliability.md describes.
package models
