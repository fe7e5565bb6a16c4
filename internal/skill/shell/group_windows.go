package shell

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// runWithChildren runs cmd in a job, and then ends whatever it started.
func runWithChildren(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job)
	cmd.Cancel = func() error {
		_ = windows.TerminateJobObject(job, 1) // The process may not have joined it.
		return cmd.Process.Kill()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process)) // It may have ended already.
	})
	err = cmd.Wait()
	_ = cmd.Cancel() // Usually nothing is left.
	return err
}
