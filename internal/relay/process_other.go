//go:build !linux

package relay

// Only Linux has a watcher to ask.

func identity(string) string { return "" }

func stdoutIsTerminal() bool { return false }
