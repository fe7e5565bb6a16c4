package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestOfficialMCPClient has the TypeScript client drive 'skillz mcp', in both eras of the protocol.
func TestOfficialMCPClient(t *testing.T) {
	dir := filepath.Join("testdata", "mcp-client")
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		t.Skipf("run 'npm ci' in %s", dir)
	}
	// Reading the script here makes 'go test' notice when it changes.
	script, err := os.ReadFile(filepath.Join(dir, "drive.js"))
	if err != nil {
		t.Fatal(err)
	}
	for _, protocol := range []string{"legacy", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", string(script))
			cmd.Dir = dir
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "PROJECT=" + t.TempDir(), "PROTOCOL=" + protocol}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
