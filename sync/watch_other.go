//go:build !linux

package indexsync

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
)

// Watch refuses: only Linux reports changes in order, and before the call that made them returns.
func (x *Index) Watch(context.Context, func(files int)) error {
	return fmt.Errorf("%w: %s does not report changes in order", ErrCannotWatch, runtime.GOOS)
}

func dialWatcher(string) (*net.UnixConn, error) { return nil, errors.ErrUnsupported }

func onSharedDisk(string) bool { return false }
