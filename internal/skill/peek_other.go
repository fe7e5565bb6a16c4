//go:build !unix

package skill

// peek leaves every file to be read whole.
func peek(string) []byte { return nil }
