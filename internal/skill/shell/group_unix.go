//go:build unix

package shell

import (
	"os/exec"
	"syscall"
)

// runWithChildren runs cmd in a session of its own, where it has no terminal
// to prompt on, and then ends whatever it started.
func runWithChildren(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // Usually nothing is left.
	return err
}
