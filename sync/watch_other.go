//go:build !linux

package indexsync

import (
	"context"
	"fmt"
	"runtime"
)

// Watch refuses: only Linux reports changes in order, and before the call that made them returns.
func (x *Index) Watch(context.Context, Attendant) error {
	return fmt.Errorf("%w: %s does not report changes in order", ErrCannotWatch, runtime.GOOS)
}

func onSharedDisk(string) bool { return false }
