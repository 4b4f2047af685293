//go:build !linux

package harness

// GoOffline does nothing here: only Linux has network namespaces.
func GoOffline() error { return nil }
